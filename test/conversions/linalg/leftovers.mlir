// RUN: pyopt %s --convert-linalg-to-loops -o /dev/null 2>&1 | filecheck %s

// CHECK: warning: 'linalg.exp' is not lowered to loops because it works on tensors
// CHECK: note: run --one-shot-bufferize first
// CHECK: warning: 'linalg.softmax' is not lowered to loops
// CHECK: note: run --linalg-decompose-ops first
func.func @left(%x: tensor<4xf32>, %m: memref<4xf32>) -> tensor<4xf32> {
  %0 = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  linalg.softmax dimension(0) ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return %0 : tensor<4xf32>
}
