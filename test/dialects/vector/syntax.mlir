// RUN: pyopt %s --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @mixed_positions
// CHECK-NEXT: vector.extract %arg0[1, %arg1] : f32 from vector<2x4xf32>
// CHECK-NEXT: vector.insert %0, %arg0 [0, %arg1] : f32 into vector<2x4xf32>
func.func @mixed_positions(%v: vector<2x4xf32>, %i: index) {
  %x = vector.extract %v[1, %i] : f32 from vector<2x4xf32>
  %w = vector.insert %x, %v[0, %i] : f32 into vector<2x4xf32>
  return
}

// CHECK-LABEL: @defaults_of_a_transfer_are_left_out
// CHECK-NEXT: vector.transfer_read %arg0[%arg1, %arg1], %arg2 : memref<?x?xf32>, vector<4xf32>
func.func @defaults_of_a_transfer_are_left_out(%m: memref<?x?xf32>, %i: index, %pad: f32) {
  %v = vector.transfer_read %m[%i, %i], %pad {in_bounds = [false], permutation_map = affine_map<(i, j) -> (j)>}
    : memref<?x?xf32>, vector<4xf32>
  return
}

// CHECK-LABEL: @bare_print_leaves_the_next_result_alone
// CHECK-NEXT: vector.print{{$}}
// CHECK-NEXT: vector.step
func.func @bare_print_leaves_the_next_result_alone() {
  vector.print
  %v = vector.step : vector<4xindex>
  return
}
