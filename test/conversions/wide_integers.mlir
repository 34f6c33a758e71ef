// RUN: pyopt %s --arith-emulate-wide-int | filecheck %s --check-prefix=ARITH
// RUN: pyopt %s --memref-emulate-wide-int | filecheck %s --check-prefix=MEMREF
// RUN: not pyopt %s --arith-emulate-wide-int=widest-int-supported=16 2>&1 | filecheck %s --check-prefix=QUARTERS
// RUN: not pyopt %s --arith-emulate-wide-int=widest-int-supported=24 2>&1 | filecheck %s --check-prefix=ODD

// QUARTERS: error: failed to legalize operation 'func.func'
// ODD: error: widest-int-supported must be a power of two

// ARITH-LABEL: @sums(%arg0: vector<3x2xi32>, %arg1: i32)
// ARITH: arith.addui_extended %{{.*}} : vector<3x1xi32>, vector<3x1xi1>
// ARITH: arith.addi %arg1, %arg1 : i32
func.func @sums(%wide: vector<3xi64>, %narrow: i32) -> (vector<3xi64>, i32) {
  %0 = arith.addi %wide, %wide : vector<3xi64>
  %1 = arith.addi %narrow, %narrow : i32
  return %0, %1 : vector<3xi64>, i32
}

// ARITH-LABEL: @stored(
// ARITH: memref.alloca() : memref<i64>
// MEMREF-LABEL: @stored(
// MEMREF-NEXT: %[[HALVES:.*]] = arith.constant dense<[2, 1]> : vector<2xi32>
// MEMREF-NEXT: %[[SLOT:.*]] = memref.alloca() : memref<vector<2xi32>>
// MEMREF-NEXT: memref.store %[[HALVES]], %[[SLOT]][]
func.func @stored() {
  %number = arith.constant 0x100000002 : i64
  %slot = memref.alloca() : memref<i64>
  memref.store %number, %slot[] : memref<i64>
  return
}
