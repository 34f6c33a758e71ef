// RUN: pyopt %s --convert-linalg-to-parallel-loops=prove-independence | filecheck %s

// CHECK-LABEL: @update_in_place_is_parallel
// CHECK: scf.parallel
func.func @update_in_place_is_parallel(%x: memref<8xf32>) {
  linalg.exp ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
  return
}

// CHECK-LABEL: @overlapping_operands
// CHECK-NOT: scf.parallel
func.func @overlapping_operands(%x: memref<8x8xf32>) {
  linalg.transpose ins(%x : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: @body_with_effects
// CHECK-NOT: scf.parallel
func.func @body_with_effects(%x: memref<8xf32>, %last: memref<f32>) {
  linalg.map outs(%x : memref<8xf32>) (%old: f32) {
    memref.store %old, %last[] : memref<f32>
    linalg.yield %old : f32
  }
  return
}

// CHECK-LABEL: @loop_that_repeats_an_output_element
// CHECK: scf.parallel (%{{[a-z0-9]+}}) =
// CHECK-NEXT: scf.for
func.func @loop_that_repeats_an_output_element(%x: memref<4x8xf32>, %y: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<4x8xf32>) outs(%y : memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}
