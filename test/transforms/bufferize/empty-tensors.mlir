// RUN: pyopt %s --eliminate-empty-tensors | filecheck %s

// CHECK-LABEL: @computed_in_its_place
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg0[2] [4] [1]
// CHECK: linalg.fill {{.*}} outs(%[[PART]]
func.func @computed_in_its_place(%whole: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %part = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %0 = tensor.insert_slice %part into %whole[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @destination_depends_on_it
// CHECK-NOT: tensor.extract_slice
func.func @destination_depends_on_it(%x: f32) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %part = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %whole = tensor.concat dim(0) %part, %part : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %0 = tensor.insert_slice %part into %whole[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %0 : tensor<8xf32>
}
