// RUN: not pyopt-run %s --checked -e beyond 2>&1 | filecheck %s --check-prefix=BEYOND
// RUN: not pyopt-run %s --checked -e by_zero 2>&1 | filecheck %s --check-prefix=ZERO
// RUN: not pyopt-run %s --checked -e jutting_view 2>&1 | filecheck %s --check-prefix=VIEW

func.func @beyond() -> i32 {
  %four = arith.constant 4 : index
  %buffer = memref.alloca() : memref<4xi32>
  // BEYOND: checked.mlir:9:8: error: index 4 is out of bounds for dimension 0, of size 4
  %0 = memref.load %buffer[%four] : memref<4xi32>
  return %0 : i32
}

func.func @by_zero() -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  // ZERO: checked.mlir:17:8: error: division by zero
  %0 = index.remu %one, %zero
  return %0 : index
}

func.func @jutting_view() {
  %buffer = memref.alloca() : memref<6xi32>
  affine.for %i = 0 to 6 step 4 {
    // VIEW: checked.mlir:25:10: error: subview runs out-of-bounds along dimension 0
    %0 = memref.subview %buffer[%i] [4] [1] : memref<6xi32> to memref<4xi32, strided<[1], offset: ?>>
  }
  return
}
