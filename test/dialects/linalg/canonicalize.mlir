// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @static_sizes_spread
// CHECK: linalg.exp ins(%{{.*}} : tensor<4xf32>) outs(%{{.*}} : tensor<4xf32>)
func.func @static_sizes_spread(%x: tensor<4xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%x : tensor<4xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @transposes_cancel
// CHECK-NEXT: return %arg0
func.func @transposes_cancel(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>) -> tensor<2x3xf32> {
  %0 = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%y : tensor<3x2xf32>) permutation = [1, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x2xf32>) outs(%x : tensor<2x3xf32>) permutation = [1, 0]
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @copy_of_fill
// CHECK-NEXT: linalg.fill ins(%arg0 : f32) outs(%arg2 : tensor<4xf32>)
// CHECK-NEXT: return
func.func @copy_of_fill(%v: f32, %x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.fill ins(%v : f32) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.copy ins(%0 : tensor<4xf32>) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @converting_copy_of_fill_stays
// CHECK: linalg.copy
func.func @converting_copy_of_fill_stays(%v: f32, %x: tensor<4xf32>, %y: tensor<4xf64>) -> tensor<4xf64> {
  %0 = linalg.fill ins(%v : f32) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.copy ins(%0 : tensor<4xf32>) outs(%y : tensor<4xf64>) -> tensor<4xf64>
  return %1 : tensor<4xf64>
}

// CHECK-LABEL: @unpack_undoes_pack
// CHECK-NEXT: return %arg0
func.func @unpack_undoes_pack(%x: tensor<8xf32>, %into: tensor<2x4xf32>) -> tensor<8xf32> {
  %0 = linalg.pack %x inner_dims_pos = [0] inner_tiles = [4] into %into : tensor<8xf32> -> tensor<2x4xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %x : tensor<2x4xf32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @splat_with_other_padding_stays
// CHECK: linalg.pack
func.func @splat_with_other_padding_stays(%pad: f32, %into: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %x = arith.constant dense<1.0> : tensor<7xf32>
  %0 = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [4] into %into : tensor<7xf32> -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: @unpack_to_the_packed_size
// CHECK-NEXT: return %arg0
func.func @unpack_to_the_packed_size(%t: tensor<?xi8>, %room: tensor<?x4xi8>) -> tensor<?xi8> {
  %c0 = arith.constant 0 : index
  %packed = linalg.pack %t inner_dims_pos = [0] inner_tiles = [4] into %room : tensor<?xi8> -> tensor<?x4xi8>
  %size = tensor.dim %t, %c0 : tensor<?xi8>
  %dest = tensor.empty(%size) : tensor<?xi8>
  %r = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [4] into %dest : tensor<?x4xi8> -> tensor<?xi8>
  return %r : tensor<?xi8>
}
