// RUN: pyopt %s --convert-tensor-to-linalg --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @uniform
// CHECK: %[[FILLED:.*]] = linalg.fill ins(%arg1
// CHECK: tensor.insert_slice %arg0 into %[[FILLED]][1] [%dim
func.func @uniform(%x: tensor<?xf32>, %value: f32) -> tensor<?xf32> {
  %0 = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @varying
// CHECK: tensor.insert_slice %arg0 into %generated[1] [2] [1]
func.func @varying(%x: tensor<2xindex>) -> tensor<5xindex> {
  %0 = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<5xindex>
  return %0 : tensor<5xindex>
}

// -----

func.func @crops(%x: tensor<4xf32>, %value: f32) -> tensor<3xf32> {
  // expected-error @below {{failed to legalize operation 'tensor.pad'}}
  %0 = tensor.pad %x low[-1] high[0] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<4xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}
