// RUN: pyopt %s --simplify-depthwise-conv | filecheck %s

// CHECK-LABEL: @one_each(
// CHECK:       %[[KERNEL:.*]] = tensor.collapse_shape %arg1 {{.*}} into tensor<2x2x3xf32>
// CHECK:       %[[START:.*]] = tensor.collapse_shape %arg2 {{.*}} into tensor<1x2x2x3xf32>
// CHECK:       %[[SUMS:.*]] = linalg.depthwise_conv_2d_nhwc_hwc {{.*}}strides = dense<2> {{.*}} ins(%arg0, %[[KERNEL]] {{.*}} outs(%[[START]]
// CHECK:       tensor.expand_shape %[[SUMS]] {{.*}} output_shape [1, 2, 2, 3, 1]
func.func @one_each(%x: tensor<1x4x4x3xf32>, %w: tensor<2x2x3x1xf32>, %y: tensor<1x2x2x3x1xf32>) -> tensor<1x2x2x3x1xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<2> : tensor<2xi64>}
    ins(%x, %w : tensor<1x4x4x3xf32>, tensor<2x2x3x1xf32>) outs(%y : tensor<1x2x2x3x1xf32>) -> tensor<1x2x2x3x1xf32>
  return %r : tensor<1x2x2x3x1xf32>
}

// CHECK-LABEL: @two_each(
// CHECK-NEXT:  linalg.depthwise_conv_2d_nhwc_hwcm
func.func @two_each(%x: tensor<1x4x4x3xf32>, %w: tensor<2x2x3x2xf32>, %y: tensor<1x3x3x3x2xf32>) -> tensor<1x3x3x3x2xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwcm
    ins(%x, %w : tensor<1x4x4x3xf32>, tensor<2x2x3x2xf32>) outs(%y : tensor<1x3x3x3x2xf32>) -> tensor<1x3x3x3x2xf32>
  return %r : tensor<1x3x3x3x2xf32>
}
