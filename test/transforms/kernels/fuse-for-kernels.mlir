// RUN: pyopt %s --linalg-fuse-for-kernels | filecheck %s

// CHECK-LABEL: func.func @transposition_is_read_through
// CHECK:       linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK-NOT:   linalg.generic
func.func @transposition_is_read_through(%x: tensor<4x8xf32>, %w: tensor<6x8xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<8x6xf32>
  %t = linalg.transpose ins(%w : tensor<6x8xf32>) outs(%empty : tensor<8x6xf32>) permutation = [1, 0]
  %0 = linalg.matmul ins(%x, %t : tensor<4x8xf32>, tensor<8x6xf32>) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}

// Inside the matmul, the erf would run once for each column.
// CHECK-LABEL: func.func @activation_stays_outside
// CHECK:       math.absf
// CHECK-NEXT:  math.erf
// CHECK-NEXT:  linalg.yield
// CHECK:       "reduction"
// CHECK-NOT:   math.erf
func.func @activation_stays_outside(%x: tensor<4x8xf32>, %w: tensor<8x6xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = linalg.abs ins(%x : tensor<4x8xf32>) outs(%x : tensor<4x8xf32>) -> tensor<4x8xf32>
  %1 = linalg.erf ins(%0 : tensor<4x8xf32>) outs(%x : tensor<4x8xf32>) -> tensor<4x8xf32>
  %2 = linalg.matmul ins(%1, %w : tensor<4x8xf32>, tensor<8x6xf32>) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %2 : tensor<4x6xf32>
}
