// RUN: pyopt %s --convert-std-to-llvm | pyopt-run -O0 | filecheck %s

func.func private @printF64(f64)
func.func private @printI64(i64)
func.func private @printNewline()

func.func @powers(%base: i64, %exponent: i64) {
  %power = math.ipowi %base, %exponent : i64
  call @printI64(%power) : (i64) -> ()
  call @printNewline() : () -> ()
  %x = arith.sitofp %base : i64 to f64
  %real = math.fpowi %x, %exponent : f64, i64
  call @printF64(%real) : (f64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @library_function_on_a_matrix(%m: vector<2x2xf64>) {
  %roots = math.cbrt %m : vector<2x2xf64>
  %last = vector.extract %roots[1, 1] : f64 from vector<2x2xf64>
  call @printF64(%last) : (f64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @rounded_divisions(%n: index, %m: index) {
  %up = index.ceildivs %n, %m
  %down = index.floordivs %n, %m
  %ten = index.constant 10
  %tens = index.mul %up, %ten
  %both = index.add %tens, %down
  %r = index.casts %both : index to i64
  call @printI64(%r) : (i64) -> ()
  return
}

func.func @main() {
  %two = arith.constant 2 : i64
  %five = arith.constant 5 : i64
  %minus_one = arith.constant -1 : i64
  // CHECK: {{^}}32{{$}}
  // CHECK-NEXT: {{^}}32{{$}}
  call @powers(%two, %five) : (i64, i64) -> ()
  // CHECK-NEXT: {{^}}0{{$}}
  // CHECK-NEXT: 0.5
  call @powers(%two, %minus_one) : (i64, i64) -> ()
  // CHECK-NEXT: -1
  // CHECK-NEXT: -1
  call @powers(%minus_one, %minus_one) : (i64, i64) -> ()
  // CHECK-NEXT: {{^}}4{{$}}
  %cubes = arith.constant dense<[[1.0, 8.0], [27.0, 64.0]]> : vector<2x2xf64>
  call @library_function_on_a_matrix(%cubes) : (vector<2x2xf64>) -> ()
  // CHECK-NEXT: -34
  %n = index.constant -7
  %m = index.constant 2
  call @rounded_divisions(%n, %m) : (index, index) -> ()
  return
}
