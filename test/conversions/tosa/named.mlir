// RUN: pyopt %s --pass-pipeline="builtin.module(func.func(tosa-to-linalg-named))" | filecheck %s --check-prefixes=CHECK,FIRST
// RUN: pyopt %s --pass-pipeline="builtin.module(func.func(tosa-to-linalg-named{prefer-conv2d-kernel-layout-hwcf}))" | filecheck %s --check-prefixes=CHECK,LAST
// RUN: pyopt %s --tosa-to-linalg-pipeline | filecheck %s --check-prefix=PIPELINE

!image = tensor<1x4x4x2xi8>
!byte = tensor<1xi8>

// CHECK-LABEL: @convolutions
// CHECK: %[[ZERO_POINT:.*]] = arith.constant -5 : i8
// CHECK: tensor.pad %arg0 low[0, 1, 1, 0] high[0, 1, 1, 0]
// CHECK: tensor.yield %[[ZERO_POINT]]
// FIRST: linalg.conv_2d_nhwc_fhwc_q
// LAST: linalg.transpose
// LAST: linalg.conv_2d_nhwc_hwcf_q
// CHECK: linalg.depthwise_conv_2d_nhwc_hwcm {
// CHECK: tensor.collapse_shape
// PIPELINE: linalg.conv_2d_nhwc_fhwc_q
func.func @convolutions(%x: !image, %w: tensor<3x3x3x2xi8>, %each: tensor<2x2x2x1xi8>, %bias: tensor<1xi32>) -> (tensor<1x4x4x3xi32>, tensor<1x3x3x2xi32>) {
  %offset = "tosa.const"() <{values = dense<-5> : !byte}> : () -> !byte
  %z = "tosa.const"() <{values = dense<0> : !byte}> : () -> !byte
  %0 = tosa.conv2d %x, %w, %bias, %offset, %z {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (!image, tensor<3x3x3x2xi8>, tensor<1xi32>, !byte, !byte) -> tensor<1x4x4x3xi32>
  %1 = tosa.depthwise_conv2d %x, %each, %bias, %z, %z {acc_type = i32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (!image, tensor<2x2x2x1xi8>, tensor<1xi32>, !byte, !byte) -> tensor<1x3x3x2xi32>
  return %0, %1 : tensor<1x4x4x3xi32>, tensor<1x3x3x2xi32>
}

// CHECK-LABEL: @pooling
// CHECK: linalg.pooling_nhwc_max
// CHECK: linalg.pooling_nhwc_sum
// CHECK: tosa.apply_scale
func.func @pooling(%x: !image) -> !image {
  %z = "tosa.const"() <{values = dense<0> : !byte}> : () -> !byte
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 1, 1>} : (!image) -> !image
  %1 = tosa.avg_pool2d %0, %z, %z {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 1, 1>} : (!image, !byte, !byte) -> !image
  return %1 : !image
}

!batch = tensor<2x3x3xf32>

// CHECK-LABEL: @product
// CHECK: linalg.batch_matmul
// CHECK-NEXT: tosa.tanh
// PIPELINE: math.tanh
func.func @product(%x: !batch) -> !batch {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.matmul %x, %x, %z, %z : (!batch, !batch, tensor<1xf32>, tensor<1xf32>) -> !batch
  %1 = tosa.tanh %0 : (!batch) -> !batch
  return %1 : !batch
}
