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

// CHECK-LABEL: @read_moves_if_in_bounds_or_sure_to_run(
// CHECK: tensor.extract %arg0[%c3]
// CHECK-NEXT: affine.for
// CHECK-NEXT: tensor.extract %arg0[%arg1]
// CHECK-NEXT: }
// CHECK-NEXT: tensor.extract %arg0[%arg1]
// CHECK-NEXT: affine.for
func.func @read_moves_if_in_bounds_or_sure_to_run(%t: tensor<4xi8>, %n: index) {
  %last = arith.constant 3 : index
  affine.for %i = 0 to %n {
    %unknown = tensor.extract %t[%n] : tensor<4xi8>
    %within = tensor.extract %t[%last] : tensor<4xi8>
  }
  affine.for %i = 0 to 2 {
    %unknown = tensor.extract %t[%n] : tensor<4xi8>
  }
  return
}

// CHECK-LABEL: @sizes_and_promises_hold_only_in_the_loop(
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: affine.for
// CHECK-NEXT: linalg.add
// CHECK-NEXT: tensor.cast
// CHECK-NEXT: memref.assume_alignment
func.func @sizes_and_promises_hold_only_in_the_loop(%a: tensor<?xi8>, %b: tensor<?xi8>, %x: i8, %m: memref<?xi8>, %n: index) {
  affine.for %i = 0 to %n {
    %sum = linalg.add ins(%a, %b : tensor<?xi8>, tensor<?xi8>) outs(%a : tensor<?xi8>) -> tensor<?xi8>
    %four = tensor.cast %a : tensor<?xi8> to tensor<4xi8>
    %aligned = memref.assume_alignment %m, 64 : memref<?xi8>
    %filled = linalg.fill ins(%x : i8) outs(%a : tensor<?xi8>) -> tensor<?xi8>
  }
  return
}
