// RUN: pyopt %s --split-input-file --verify-diagnostics --one-shot-bufferize=bufferize-function-boundaries | filecheck %s

// CHECK-LABEL: @called_keeps_its_memref_result
// CHECK-SAME: -> (memref<?xf32>, memref<4xf32>)
func.func @called_keeps_its_memref_result(%m: memref<4xf32>) -> (memref<?xf32>, tensor<4xf32>) {
  %any = memref.cast %m : memref<4xf32> to memref<?xf32>
  %new = tensor.empty() : tensor<4xf32>
  return %any, %new : memref<?xf32>, tensor<4xf32>
}

func.func @caller(%m: memref<4xf32>) {
  %any, %new = call @called_keeps_its_memref_result(%m) : (memref<4xf32>) -> (memref<?xf32>, tensor<4xf32>)
  return
}

// -----

func.func private @on_tensors(tensor<4xf32>)

func.func @function_as_value() {
  // expected-error @below {{cannot be bufferized: the function takes or returns tensors}}
  %f = func.constant @on_tensors : (tensor<4xf32>) -> ()
  return
}
