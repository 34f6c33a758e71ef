// RUN: pyopt %s --convert-math-to-llvm | filecheck %s --check-prefix=POWER
// RUN: pyopt %s --convert-arith-to-llvm 2>&1 | filecheck %s --check-prefix=NARROW
// RUN: pyopt %s --convert-math-to-llvm --convert-arith-to-llvm | pyopt-run -O0 | filecheck %s
// RUN: pyopt-run %s | filecheck %s

// LLVM's intrinsic takes an i32 or a constant.
// POWER-LABEL: @power
// POWER-NOT:   powi
// POWER-LABEL: @cube
// POWER:       llvm.intr.powi
func.func @power(%x: f64, %n: i64) -> f64 {
  %0 = math.fpowi %x, %n : f64, i64
  return %0 : f64
}
func.func @cube(%x: f64) -> f64 {
  %three = arith.constant 3 : i64
  %0 = math.fpowi %x, %three : f64, i64
  return %0 : f64
}
func.func @lowered_by_another(%x: f64, %n: i64) -> f64 {
  %0 = llvm.intr.powi(%x, %n) : (f64, i64) -> f64
  return %0 : f64
}

// NARROW: warning: 'arith.truncf' is not lowered, since LLVM has no type for 'f8E4M3FN'
func.func @coarse(%x: f64) -> f64 {
  %small = arith.truncf %x : f64 to f8E4M3FN
  %0 = arith.extf %small : f8E4M3FN to f64
  return %0 : f64
}

func.func @length(%buffer: memref<8xi32>) -> index {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %buffer
      : memref<8xi32> -> memref<i32>, index, index, index
  return %size : index
}

// CHECK:      0.04
// CHECK-NEXT: 125
// CHECK-NEXT: 0.04
// CHECK-NEXT: 128
// CHECK-NEXT: 8
func.func @main() {
  %five = arith.constant 5.0 : f64
  %minus_two = arith.constant -2 : i64
  %0 = call @power(%five, %minus_two) : (f64, i64) -> f64
  vector.print %0 : f64
  %1 = call @cube(%five) : (f64) -> f64
  vector.print %1 : f64
  %2 = call @lowered_by_another(%five, %minus_two) : (f64, i64) -> f64
  vector.print %2 : f64
  %3 = call @coarse(%1) : (f64) -> f64
  vector.print %3 : f64
  %buffer = memref.alloca() : memref<8xi32>
  %4 = call @length(%buffer) : (memref<8xi32>) -> index
  vector.print %4 : index
  return
}
