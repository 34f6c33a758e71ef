// RUN: pyopt %s --loop-invariant-code-motion | filecheck %s

// CHECK-LABEL: @each_op_leaves_the_loops_it_does_not_depend_on(
// CHECK-NEXT: arith.muli
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.subi
func.func @each_op_leaves_the_loops_it_does_not_depend_on(%grid: memref<4x4xindex>, %n: index) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %square = arith.muli %n, %n : index
      %row = arith.addi %square, %i : index
      %cell = arith.subi %row, %j : index
      affine.store %cell, %grid[%i, %j] : memref<4x4xindex>
    }
  }
  return
}

// The loop may not run at all.
// CHECK-LABEL: @division_moves_only_if_it_cannot_trap(
// CHECK: arith.divui
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: arith.floordivsi
func.func @division_moves_only_if_it_cannot_trap(%from: index, %to: index, %by: index, %a: i32, %b: i32) {
  %minus_one = arith.constant -1 : i32
  scf.for %i = %from to %to step %by {
    %safe = arith.divui %a, %minus_one : i32
    %may_overflow = arith.divsi %a, %minus_one : i32
    %may_be_by_zero = arith.floordivsi %a, %b : i32
  }
  return
}

// CHECK-LABEL: @load_stays(
// CHECK-NEXT: affine.for
// CHECK-NEXT: memref.load
func.func @load_stays(%cell: memref<i32>) {
  affine.for %i = 0 to 4 {
    %old = memref.load %cell[] : memref<i32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %cell[] : memref<i32>
  }
  return
}
