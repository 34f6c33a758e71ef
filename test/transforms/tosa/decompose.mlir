// RUN: pyopt %s --tosa-optional-decompositions | filecheck %s

!one = tensor<1xf32>
!image = tensor<1x4x4x2xf32>

// CHECK-LABEL: @depthwise
// CHECK: tosa.mul {{.*}} -> tensor<1x4x4x2x3xf32>
// CHECK: tosa.add {{.*}} -> tensor<1x4x4x6xf32>
// CHECK: tosa.depthwise_conv2d {{.*}} -> tensor<1x3x3x6xf32>
func.func @depthwise(%x: !image, %point: tensor<1x1x2x3xf32>, %square: tensor<2x2x2x3xf32>, %bias: !one) -> (tensor<1x4x4x6xf32>, tensor<1x3x3x6xf32>) {
  %z = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.depthwise_conv2d %x, %point, %bias, %z, %z {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (!image, tensor<1x1x2x3xf32>, !one, !one, !one) -> tensor<1x4x4x6xf32>
  %1 = tosa.depthwise_conv2d %x, %square, %bias, %z, %z {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (!image, tensor<2x2x2x3xf32>, !one, !one, !one) -> tensor<1x3x3x6xf32>
  return %0, %1 : tensor<1x4x4x6xf32>, tensor<1x3x3x6xf32>
}

// CHECK-LABEL: @transposed
// CHECK-COUNT-2: tosa.reverse
// CHECK-NEXT: tosa.conv2d {{.*}} pad = array<i64: 2, 2, 2, 2>{{.*}} -> tensor<1x6x6x5xf32>
// CHECK: tosa.conv2d {{.*}} -> tensor<1x5x5x20xf32>
// CHECK: tosa.add {{.*}} -> tensor<1x9x9x5xf32>
func.func @transposed(%x: !image, %w: tensor<5x3x3x2xf32>, %bias: !one) -> (tensor<1x6x6x5xf32>, tensor<1x9x9x5xf32>) {
  %z = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.transpose_conv2d %x, %w, %bias, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<5x3x3x2xf32>, !one, !one, !one) -> tensor<1x6x6x5xf32>
  %1 = tosa.transpose_conv2d %x, %w, %bias, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (!image, tensor<5x3x3x2xf32>, !one, !one, !one) -> tensor<1x9x9x5xf32>
  return %0, %1 : tensor<1x6x6x5xf32>, tensor<1x9x9x5xf32>
}

// CHECK-LABEL: @depthwise_with_other_channels
// CHECK: tosa.depthwise_conv2d
func.func @depthwise_with_other_channels(%x: !image, %w: tensor<1x1x2x3xf32>, %bias: !one) -> tensor<1x4x4x5xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.depthwise_conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<1x1x2x3xf32>, !one, !one, !one) -> tensor<1x4x4x5xf32>
  return %0 : tensor<1x4x4x5xf32>
}
