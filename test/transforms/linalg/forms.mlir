// RUN: pyopt %s --linalg-generalize-named-ops --linalg-specialize-generic-ops | filecheck %s --check-prefixes=CHECK,SEPARATE
// RUN: pyopt %s --linalg-morph-ops=named-to-generic --linalg-morph-ops=generic-to-named | filecheck %s
// RUN: pyopt %s --linalg-morph-ops=named-to-category --linalg-fold-into-elementwise | filecheck %s --check-prefix=CATEGORY

!square = tensor<4x4xf32>
#transposed_lhs = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]

// CHECK-LABEL: @elementwise
// CHECK-NEXT: %[[T:.*]] = linalg.transpose ins(%arg0
// CHECK-NEXT: linalg.sub ins(%[[T]], %arg1
// CATEGORY-LABEL: @elementwise
// CATEGORY-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<sub> indexing_maps = {{.*}} ins(%arg0, %arg1
func.func @elementwise(%x: !square, %y: !square) -> !square {
  %0 = linalg.transpose ins(%x : !square) outs(%y : !square) permutation = [1, 0]
  %1 = linalg.sub ins(%0, %y : !square, !square) outs(%y : !square) -> !square
  return %1 : !square
}

// CHECK-LABEL: @keeps_maps_and_casts
// CHECK-NEXT: linalg.matmul indexing_maps = {{.*}} {cast = #linalg.type_fn<cast_unsigned>}
func.func @keeps_maps_and_casts(%x: tensor<4x4xi8>, %out: !square) -> !square {
  %0 = linalg.matmul indexing_maps = #transposed_lhs {cast = #linalg.type_fn<cast_unsigned>}
      ins(%x, %x : tensor<4x4xi8>, tensor<4x4xi8>) outs(%out : !square) -> !square
  return %0 : !square
}

// CHECK-LABEL: @pooling
// CHECK-NEXT: linalg.pooling_nwc_min {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
func.func @pooling(%x: memref<1x8x2xf32>, %window: memref<2xf32>, %out: memref<1x3x2xf32>) {
  linalg.pooling_nwc_min {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
      ins(%x, %window : memref<1x8x2xf32>, memref<2xf32>) outs(%out : memref<1x3x2xf32>)
  return
}

// CHECK-LABEL: @product_that_subtracts
// CHECK-NEXT: linalg.generic
func.func @product_that_subtracts(%x: !square) -> !square {
  %0 = linalg.generic {indexing_maps = #transposed_lhs, iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %x : !square, !square) outs(%x : !square) {
  ^bb0(%a: f32, %b: f32, %total: f32):
    %product = arith.mulf %a, %b : f32
    %rest = arith.subf %total, %product : f32
    linalg.yield %rest : f32
  } -> !square
  return %0 : !square
}

// SEPARATE-LABEL: @separates_a_broadcast
// SEPARATE: %[[ROWS:.*]] = linalg.broadcast ins(%arg1 {{.*}} dimensions = [0]
// SEPARATE-NEXT: linalg.div ins(%[[ROWS]], %arg0
func.func @separates_a_broadcast(%x: !square, %row: tensor<4xf32>) -> !square {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%x, %row : !square, tensor<4xf32>) outs(%x : !square) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    %ratio = arith.divf %b, %a : f32
    linalg.yield %ratio : f32
  } -> !square
  return %0 : !square
}
