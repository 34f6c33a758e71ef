// RUN: pyopt %s --mlir-print-op-generic | pyopt --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @custom_maps_show_and_default_ones_do_not
// CHECK: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>,
// CHECK-SAME: {cast = #linalg.type_fn<cast_unsigned>} ins(
// CHECK: linalg.matmul ins(
func.func @custom_maps_show_and_default_ones_do_not(%a: memref<4x4xi8>, %c: memref<4x4xi32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %a : memref<4x4xi8>, memref<4x4xi8>) outs(%c : memref<4x4xi32>)
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %a : memref<4x4xi8>, memref<4x4xi8>) outs(%c : memref<4x4xi32>)
  return
}

// CHECK-LABEL: @short_body_needs_the_accumulator_first
// CHECK: linalg.reduce { arith.subf } ins(
// CHECK: linalg.reduce ins(
// CHECK-NEXT: (%in: f32, %init: f32) {
// CHECK-NEXT: arith.subf %in, %init
func.func @short_body_needs_the_accumulator_first(%x: memref<4xf32>, %total: memref<f32>) {
  linalg.reduce ins(%x : memref<4xf32>) outs(%total : memref<f32>) dimensions = [0] (%a: f32, %b: f32) {
    %c = arith.subf %b, %a : f32
    linalg.yield %c : f32
  }
  linalg.reduce ins(%x : memref<4xf32>) outs(%total : memref<f32>) dimensions = [0] (%a: f32, %b: f32) {
    %c = arith.subf %a, %b : f32
    linalg.yield %c : f32
  }
  return
}

// CHECK-LABEL: @pack
// CHECK: linalg.pack %arg0 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [%arg3] into %arg1 : tensor<7xf32> -> tensor<?x?xf32>
func.func @pack(%x: tensor<7xf32>, %into: tensor<?x?xf32>, %pad: f32, %tile: index) {
  %0 = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [%tile] into %into : tensor<7xf32> -> tensor<?x?xf32>
  return
}
