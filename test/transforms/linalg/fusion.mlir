// RUN: pyopt %s --linalg-generalize-named-ops --linalg-fuse-elementwise-ops | filecheck %s

// CHECK-LABEL: @chain
// CHECK: linalg.generic
// CHECK: math.exp
// CHECK-NEXT: arith.negf
// CHECK-NOT: linalg.generic
func.func @chain(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.negf ins(%0 : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @shared_producer_stays
// CHECK: math.exp
// CHECK-NEXT: linalg.yield
func.func @shared_producer_stays(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.negf ins(%0 : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @through_a_reshape
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<2x3xf32>)
// CHECK: math.exp
// CHECK-NEXT: arith.negf
// CHECK: tensor.collapse_shape
func.func @through_a_reshape(%x: tensor<2x3xf32>, %y: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg.exp ins(%x : tensor<2x3xf32>) outs(%x : tensor<2x3xf32>) -> tensor<2x3xf32>
  %flat = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = linalg.negf ins(%flat : tensor<6xf32>) outs(%y : tensor<6xf32>) -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @accumulation_is_not_repeated
// CHECK: arith.addf
// CHECK-NEXT: linalg.yield
// CHECK: arith.mulf
func.func @accumulation_is_not_repeated(%x: tensor<4xf32>, %a: tensor<4x4xf32>) -> tensor<4xf32> {
  %0 = linalg.map outs(%x : tensor<4xf32>) (%old: f32) {
    %twice = arith.addf %old, %old : f32
    linalg.yield %twice : f32
  }
  %1 = linalg.matvec ins(%a, %0 : tensor<4x4xf32>, tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @constant_is_transposed
// CHECK-NEXT: arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
func.func @constant_is_transposed(%into: tensor<3x2xi16>) -> tensor<3x2xi16> {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>
  %0 = linalg.transpose ins(%x : tensor<2x3xi16>) outs(%into : tensor<3x2xi16>) permutation = [1, 0]
  return %0 : tensor<3x2xi16>
}
