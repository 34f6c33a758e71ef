// RUN: pyopt %s --linalg-evaluate-constants | filecheck %s

// CHECK-LABEL: func.func @scale
// CHECK:       %[[ROOTS:.*]] = arith.constant dense<3.000000e+00> : tensor<512xf32>
// CHECK-NOT:   linalg.sqrt
// CHECK:       linalg.mul ins(%arg0, %[[ROOTS]]
func.func @scale(%x: tensor<512xf32>) -> tensor<512xf32> {
  %variances = arith.constant dense<9.0> : tensor<512xf32>
  %empty = tensor.empty() : tensor<512xf32>
  %roots = linalg.sqrt ins(%variances : tensor<512xf32>) outs(%empty : tensor<512xf32>) -> tensor<512xf32>
  %0 = linalg.mul ins(%x, %roots : tensor<512xf32>, tensor<512xf32>) outs(%x : tensor<512xf32>) -> tensor<512xf32>
  return %0 : tensor<512xf32>
}

// CHECK-LABEL: func.func @failure_is_left_for_the_call
// CHECK:       linalg.div
func.func @failure_is_left_for_the_call(%x: tensor<512xi32>) -> tensor<512xi32> {
  %zeros = arith.constant dense<0> : tensor<512xi32>
  %wrong = linalg.div ins(%zeros, %zeros : tensor<512xi32>, tensor<512xi32>) outs(%zeros : tensor<512xi32>) -> tensor<512xi32>
  %0 = linalg.mul ins(%x, %wrong : tensor<512xi32>, tensor<512xi32>) outs(%x : tensor<512xi32>) -> tensor<512xi32>
  return %0 : tensor<512xi32>
}
