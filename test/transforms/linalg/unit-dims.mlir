// RUN: pyopt %s --linalg-fold-unit-extent-dims | filecheck %s
// RUN: pyopt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices | filecheck %s --check-prefix=SLICES

#both = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>

// With the only reduction gone, the destination is just another input.
// CHECK-LABEL: @sum_of_one
// CHECK: %[[X:.*]] = tensor.collapse_shape %arg0 {{.*}} into tensor<4xf32>
// CHECK: iterator_types = ["parallel"]} ins(%[[X]], %arg1 :
// SLICES-LABEL: @sum_of_one
// SLICES: tensor.extract_slice %arg0[0, 0] [4, 1] [1, 1] : tensor<4x1xf32> to tensor<4xf32>
func.func @sum_of_one(%x: tensor<4x1xf32>, %start: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [#both, #rows], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x1xf32>) outs(%start : tensor<4xf32>) {
  ^bb0(%term: f32, %total: f32):
    %sum = arith.addf %term, %total : f32
    linalg.yield %sum : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @renumbers_loops
// CHECK: linalg.index 0
// CHECK: tensor.expand_shape {{.*}} output_shape [1, %dim]
// SLICES-LABEL: @renumbers_loops
// SLICES: tensor.insert_slice {{.*}} : tensor<?xindex> into tensor<1x?xindex>
func.func @renumbers_loops(%out: tensor<1x?xindex>) -> tensor<1x?xindex> {
  %0 = linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]} outs(%out : tensor<1x?xindex>) {
  ^bb0(%old: index):
    %j = linalg.index 1 : index
    linalg.yield %j : index
  } -> tensor<1x?xindex>
  return %0 : tensor<1x?xindex>
}

// CHECK-LABEL: @has_a_layout
// CHECK-NEXT: iterator_types = ["parallel", "parallel"]} outs(%arg0
func.func @has_a_layout(%out: memref<1x4xf32, strided<[8, 2]>>, %x: f32) {
  linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]}
      outs(%out : memref<1x4xf32, strided<[8, 2]>>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  return
}

// The first dimension is padded, so only the second goes.
// CHECK-LABEL: @pad
// CHECK: } : tensor<1x3xf32> to tensor<2x4xf32>
func.func @pad(%x: tensor<1x1x3xf32>, %value: f32) -> tensor<2x1x4xf32> {
  %0 = tensor.pad %x low[1, 0, 0] high[0, 0, 1] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %value : f32
  } : tensor<1x1x3xf32> to tensor<2x1x4xf32>
  return %0 : tensor<2x1x4xf32>
}
