// RUN: pyopt-run %s -O0 | filecheck %s

func.func @divide(%n: index, %m: index) {
  %up = index.ceildivs %n, %m
  %down = index.floordivs %n, %m
  %both = vector.from_elements %up, %down : vector<2xindex>
  %signed = arith.index_cast %both : vector<2xindex> to vector<2xi64>
  vector.print %signed : vector<2xi64>
  return
}

func.func @division_at_the_ends_of_the_range() {
  %least = index.constant -9223372036854775808
  %most = index.constant 9223372036854775807
  %three = index.constant 3
  %minus_one = index.constant -1
  // CHECK: ( -3074457345618258602, -3074457345618258603 )
  call @divide(%least, %three) : (index, index) -> ()
  // CHECK-NEXT: ( 3074457345618258603, 3074457345618258602 )
  call @divide(%most, %three) : (index, index) -> ()
  // CHECK-NEXT: ( -9223372036854775807, -9223372036854775807 )
  call @divide(%most, %minus_one) : (index, index) -> ()
  return
}

func.func @round(%v: vector<7xf32>) {
  %even = arith.truncf %v to_nearest_even : vector<7xf32> to vector<7xf16>
  %away = arith.truncf %v to_nearest_away : vector<7xf32> to vector<7xf16>
  %up = arith.truncf %v upward : vector<7xf32> to vector<7xf16>
  %down = arith.truncf %v downward : vector<7xf32> to vector<7xf16>
  %cut = arith.truncf %v toward_zero : vector<7xf32> to vector<7xf16>
  // CHECK-NEXT: ( 2048, -2048, 2052, 2050, inf, -0, 0 )
  vector.print %even : vector<7xf16>
  // CHECK-NEXT: ( 2050, -2050, 2052, 2050, inf, -0, 0 )
  vector.print %away : vector<7xf16>
  // CHECK-NEXT: ( 2050, -2048, 2052, 2050, inf, -0, 0 )
  vector.print %up : vector<7xf16>
  // CHECK-NEXT: ( 2048, -2050, 2050, 2050, 65504, -5.96046e-08, 0 )
  vector.print %down : vector<7xf16>
  // CHECK-NEXT: ( 2048, -2048, 2050, 2050, 65504, -0, 0 )
  vector.print %cut : vector<7xf16>
  return
}

func.func @truncation_in_each_mode() {
  %v = arith.constant dense<[2049.0, -2049.0, 2051.5, 2050.0, 1.0e6, -1.0e-20, 0.0]> : vector<7xf32>
  call @round(%v) : (vector<7xf32>) -> ()
  return
}

func.func @bits_take_a_byte_each() {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %false = arith.constant false
  %flags = memref.alloca() : memref<4xi1>
  %pattern = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  vector.store %pattern, %flags[%zero] : memref<4xi1>, vector<4xi1>
  %third = memref.load %flags[%two] : memref<4xi1>
  // CHECK-NEXT: 1
  vector.print %third : i1
  memref.store %false, %flags[%two] : memref<4xi1>
  %loaded = vector.maskedload %flags[%zero], %pattern, %pattern : memref<4xi1>, vector<4xi1>, vector<4xi1> into vector<4xi1>
  // CHECK-NEXT: ( 1, 0, 0, 1 )
  vector.print %loaded : vector<4xi1>
  return
}

func.func private @aligned() -> memref<4xf32> attributes {llvm.bareptr} {
  %buffer = memref.alloc() {alignment = 4096} : memref<4xf32>
  return %buffer : memref<4xf32>
}

func.func @bare_result_can_be_freed() {
  %buffer = call @aligned() : () -> memref<4xf32>
  memref.dealloc %buffer : memref<4xf32>
  // CHECK-NEXT: freed
  vector.print str "freed\n"
  return
}

func.func @main() {
  call @division_at_the_ends_of_the_range() : () -> ()
  call @truncation_in_each_mode() : () -> ()
  call @bits_take_a_byte_each() : () -> ()
  call @bare_result_can_be_freed() : () -> ()
  return
}
