// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @conv_1d(%arg0: tensor<8xf32>, %arg1: tensor<2xf32>, %arg2: tensor<7xf32>) {
    %0 = linalg.conv_1d ins(%arg0, %arg1 : tensor<8xf32>, tensor<2xf32>) outs(%arg2 : tensor<7xf32>) -> tensor<7xf32>
    return
  }
  func.func @conv_1d_ncw_fcw(%arg0: tensor<2x3x8xf32>, %arg1: tensor<4x3x2xf32>, %arg2: tensor<2x4x4xf32>) {
    %0 = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x3x8xf32>, tensor<4x3x2xf32>) outs(%arg2 : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
    return
  }
  func.func @conv_1d_nwc_wcf(%arg0: tensor<2x8x3xf32>, %arg1: tensor<2x3x4xf32>, %arg2: tensor<2x4x4xf32>) {
    %0 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xf32>, tensor<2x3x4xf32>) outs(%arg2 : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
    return
  }
  func.func @conv_2d(%arg0: tensor<7x8xf32>, %arg1: tensor<3x2xf32>, %arg2: tensor<5x7xf32>) {
    %0 = linalg.conv_2d ins(%arg0, %arg1 : tensor<7x8xf32>, tensor<3x2xf32>) outs(%arg2 : tensor<5x7xf32>) -> tensor<5x7xf32>
    return
  }
  func.func @conv_2d_nchw_fchw(%arg0: tensor<2x3x7x8xf32>, %arg1: tensor<4x3x3x2xf32>, %arg2: tensor<2x4x3x4xf32>) {
    %0 = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x7x8xf32>, tensor<4x3x3x2xf32>) outs(%arg2 : tensor<2x4x3x4xf32>) -> tensor<2x4x3x4xf32>
    return
  }
  func.func @conv_2d_nchw_fchw_q(%arg0: tensor<2x3x7x8xi8>, %arg1: tensor<4x3x3x2xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x4x3x4xi32>) {
    %0 = linalg.conv_2d_nchw_fchw_q {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x3x7x8xi8>, tensor<4x3x3x2xi8>, i32, i32) outs(%arg4 : tensor<2x4x3x4xi32>) -> tensor<2x4x3x4xi32>
    return
  }
  func.func @conv_2d_ngchw_fgchw(%arg0: tensor<2x2x3x7x8xf32>, %arg1: tensor<4x2x3x3x2xf32>, %arg2: tensor<2x2x4x3x4xf32>) {
    %0 = linalg.conv_2d_ngchw_fgchw {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x2x3x7x8xf32>, tensor<4x2x3x3x2xf32>) outs(%arg2 : tensor<2x2x4x3x4xf32>) -> tensor<2x2x4x3x4xf32>
    return
  }
  func.func @conv_2d_ngchw_gfchw(%arg0: tensor<2x2x3x7x8xf32>, %arg1: tensor<2x4x3x3x2xf32>, %arg2: tensor<2x2x4x3x4xf32>) {
    %0 = linalg.conv_2d_ngchw_gfchw {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x2x3x7x8xf32>, tensor<2x4x3x3x2xf32>) outs(%arg2 : tensor<2x2x4x3x4xf32>) -> tensor<2x2x4x3x4xf32>
    return
  }
  func.func @conv_2d_ngchw_gfchw_q(%arg0: tensor<2x2x3x7x8xi8>, %arg1: tensor<2x4x3x3x2xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x2x4x3x4xi32>) {
    %0 = linalg.conv_2d_ngchw_gfchw_q {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x2x3x7x8xi8>, tensor<2x4x3x3x2xi8>, i32, i32) outs(%arg4 : tensor<2x2x4x3x4xi32>) -> tensor<2x2x4x3x4xi32>
    return
  }
  func.func @conv_2d_nhwc_fhwc(%arg0: tensor<2x7x8x3xf32>, %arg1: tensor<4x3x2x3xf32>, %arg2: tensor<2x3x4x4xf32>) {
    %0 = linalg.conv_2d_nhwc_fhwc {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xf32>, tensor<4x3x2x3xf32>) outs(%arg2 : tensor<2x3x4x4xf32>) -> tensor<2x3x4x4xf32>
    return
  }
  func.func @conv_2d_nhwc_fhwc_q(%arg0: tensor<2x7x8x3xi8>, %arg1: tensor<4x3x2x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x4xi32>) {
    %0 = linalg.conv_2d_nhwc_fhwc_q {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x8x3xi8>, tensor<4x3x2x3xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x4xi32>) -> tensor<2x3x4x4xi32>
    return
  }
  func.func @conv_2d_nhwc_hwcf(%arg0: tensor<2x7x8x3xf32>, %arg1: tensor<3x2x3x4xf32>, %arg2: tensor<2x3x4x4xf32>) {
    %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xf32>, tensor<3x2x3x4xf32>) outs(%arg2 : tensor<2x3x4x4xf32>) -> tensor<2x3x4x4xf32>
    return
  }
  func.func @conv_2d_nhwc_hwcf_q(%arg0: tensor<2x7x8x3xi8>, %arg1: tensor<3x2x3x4xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x4xi32>) {
    %0 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x8x3xi8>, tensor<3x2x3x4xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x4xi32>) -> tensor<2x3x4x4xi32>
    return
  }
  func.func @conv_2d_nhwgc_gfhwc(%arg0: tensor<2x7x8x2x3xf32>, %arg1: tensor<2x4x3x2x3xf32>, %arg2: tensor<2x3x4x2x4xf32>) {
    %0 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x2x3xf32>, tensor<2x4x3x2x3xf32>) outs(%arg2 : tensor<2x3x4x2x4xf32>) -> tensor<2x3x4x2x4xf32>
    return
  }
  func.func @conv_2d_nhwgc_gfhwc_q(%arg0: tensor<2x7x8x2x3xi8>, %arg1: tensor<2x4x3x2x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x2x4xi32>) {
    %0 = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x8x2x3xi8>, tensor<2x4x3x2x3xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x2x4xi32>) -> tensor<2x3x4x2x4xi32>
    return
  }
  func.func @conv_3d(%arg0: tensor<6x7x8xf32>, %arg1: tensor<2x3x2xf32>, %arg2: tensor<5x5x7xf32>) {
    %0 = linalg.conv_3d ins(%arg0, %arg1 : tensor<6x7x8xf32>, tensor<2x3x2xf32>) outs(%arg2 : tensor<5x5x7xf32>) -> tensor<5x5x7xf32>
    return
  }
  func.func @conv_3d_ncdhw_fcdhw(%arg0: tensor<2x3x6x7x8xf32>, %arg1: tensor<4x3x2x3x2xf32>, %arg2: tensor<2x4x3x3x4xf32>) {
    %0 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x3x6x7x8xf32>, tensor<4x3x2x3x2xf32>) outs(%arg2 : tensor<2x4x3x3x4xf32>) -> tensor<2x4x3x3x4xf32>
    return
  }
  func.func @conv_3d_ndhwc_dhwcf(%arg0: tensor<2x6x7x8x3xf32>, %arg1: tensor<2x3x2x3x4xf32>, %arg2: tensor<2x3x3x4x4xf32>) {
    %0 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x6x7x8x3xf32>, tensor<2x3x2x3x4xf32>) outs(%arg2 : tensor<2x3x3x4x4xf32>) -> tensor<2x3x3x4x4xf32>
    return
  }
  func.func @conv_3d_ndhwc_dhwcf_q(%arg0: tensor<2x6x7x8x3xi8>, %arg1: tensor<2x3x2x3x4xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x3x4x4xi32>) {
    %0 = linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<2> : tensor<3xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x6x7x8x3xi8>, tensor<2x3x2x3x4xi8>, i32, i32) outs(%arg4 : tensor<2x3x3x4x4xi32>) -> tensor<2x3x3x4x4xi32>
    return
  }
  func.func @depthwise_conv_1d_ncw_cw(%arg0: tensor<2x3x8xf32>, %arg1: tensor<3x2xf32>, %arg2: tensor<2x3x4xf32>) {
    %0 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x3x8xf32>, tensor<3x2xf32>) outs(%arg2 : tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
    return
  }
  func.func @depthwise_conv_1d_nwc_wc(%arg0: tensor<2x8x3xf32>, %arg1: tensor<2x3xf32>, %arg2: tensor<2x4x3xf32>) {
    %0 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xf32>, tensor<2x3xf32>) outs(%arg2 : tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
    return
  }
  func.func @depthwise_conv_1d_nwc_wcm(%arg0: tensor<2x8x3xf32>, %arg1: tensor<2x3x2xf32>, %arg2: tensor<2x4x3x2xf32>) {
    %0 = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xf32>, tensor<2x3x2xf32>) outs(%arg2 : tensor<2x4x3x2xf32>) -> tensor<2x4x3x2xf32>
    return
  }
  func.func @depthwise_conv_2d_nchw_chw(%arg0: tensor<2x3x7x8xf32>, %arg1: tensor<3x3x2xf32>, %arg2: tensor<2x3x3x4xf32>) {
    %0 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x7x8xf32>, tensor<3x3x2xf32>) outs(%arg2 : tensor<2x3x3x4xf32>) -> tensor<2x3x3x4xf32>
    return
  }
  func.func @depthwise_conv_2d_nhwc_hwc(%arg0: tensor<2x7x8x3xf32>, %arg1: tensor<3x2x3xf32>, %arg2: tensor<2x3x4x3xf32>) {
    %0 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xf32>, tensor<3x2x3xf32>) outs(%arg2 : tensor<2x3x4x3xf32>) -> tensor<2x3x4x3xf32>
    return
  }
  func.func @depthwise_conv_2d_nhwc_hwc_q(%arg0: tensor<2x7x8x3xi8>, %arg1: tensor<3x2x3xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x3xi32>) {
    %0 = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x8x3xi8>, tensor<3x2x3xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x3xi32>) -> tensor<2x3x4x3xi32>
    return
  }
  func.func @depthwise_conv_2d_nhwc_hwcm(%arg0: tensor<2x7x8x3xf32>, %arg1: tensor<3x2x3x2xf32>, %arg2: tensor<2x3x4x3x2xf32>) {
    %0 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xf32>, tensor<3x2x3x2xf32>) outs(%arg2 : tensor<2x3x4x3x2xf32>) -> tensor<2x3x4x3x2xf32>
    return
  }
  func.func @depthwise_conv_2d_nhwc_hwcm_q(%arg0: tensor<2x7x8x3xi8>, %arg1: tensor<3x2x3x2xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x3x4x3x2xi32>) {
    %0 = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<2> : tensor<2xi64>} ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x7x8x3xi8>, tensor<3x2x3x2xi8>, i32, i32) outs(%arg4 : tensor<2x3x4x3x2xi32>) -> tensor<2x3x4x3x2xi32>
    return
  }
  func.func @depthwise_conv_3d_ncdhw_cdhw(%arg0: tensor<2x3x6x7x8xf32>, %arg1: tensor<3x2x3x2xf32>, %arg2: tensor<2x3x3x3x4xf32>) {
    %0 = linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x3x6x7x8xf32>, tensor<3x2x3x2xf32>) outs(%arg2 : tensor<2x3x3x3x4xf32>) -> tensor<2x3x3x3x4xf32>
    return
  }
  func.func @depthwise_conv_3d_ndhwc_dhwc(%arg0: tensor<2x6x7x8x3xf32>, %arg1: tensor<2x3x2x3xf32>, %arg2: tensor<2x3x3x4x3xf32>) {
    %0 = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x6x7x8x3xf32>, tensor<2x3x2x3xf32>) outs(%arg2 : tensor<2x3x3x4x3xf32>) -> tensor<2x3x3x4x3xf32>
    return
  }
  func.func @depthwise_conv_3d_ndhwc_dhwcm(%arg0: tensor<2x6x7x8x3xf32>, %arg1: tensor<2x3x2x3x2xf32>, %arg2: tensor<2x3x3x4x3x2xf32>) {
    %0 = linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x6x7x8x3xf32>, tensor<2x3x2x3x2xf32>) outs(%arg2 : tensor<2x3x3x4x3x2xf32>) -> tensor<2x3x3x4x3x2xf32>
    return
  }
  func.func @pooling_nchw_max(%arg0: tensor<2x3x7x8xi32>, %arg1: tensor<3x2xi32>, %arg2: tensor<2x3x3x6xi32>) {
    %0 = linalg.pooling_nchw_max {dilations = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x7x8xi32>, tensor<3x2xi32>) outs(%arg2 : tensor<2x3x3x6xi32>) -> tensor<2x3x3x6xi32>
    return
  }
  func.func @pooling_nchw_sum(%arg0: tensor<2x3x7x8xi32>, %arg1: tensor<3x2xi32>, %arg2: tensor<2x3x3x6xi32>) {
    %0 = linalg.pooling_nchw_sum {dilations = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x3x7x8xi32>, tensor<3x2xi32>) outs(%arg2 : tensor<2x3x3x6xi32>) -> tensor<2x3x3x6xi32>
    return
  }
  func.func @pooling_ncw_max(%arg0: tensor<2x3x8xi32>, %arg1: tensor<2xi32>, %arg2: tensor<2x3x6xi32>) {
    %0 = linalg.pooling_ncw_max {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x3x8xi32>, tensor<2xi32>) outs(%arg2 : tensor<2x3x6xi32>) -> tensor<2x3x6xi32>
    return
  }
  func.func @pooling_ncw_sum(%arg0: tensor<2x3x8xi32>, %arg1: tensor<2xi32>, %arg2: tensor<2x3x6xi32>) {
    %0 = linalg.pooling_ncw_sum {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x3x8xi32>, tensor<2xi32>) outs(%arg2 : tensor<2x3x6xi32>) -> tensor<2x3x6xi32>
    return
  }
  func.func @pooling_ndhwc_max(%arg0: tensor<2x6x7x8x3xi32>, %arg1: tensor<2x3x2xi32>, %arg2: tensor<2x4x3x6x3xi32>) {
    %0 = linalg.pooling_ndhwc_max {dilations = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x6x7x8x3xi32>, tensor<2x3x2xi32>) outs(%arg2 : tensor<2x4x3x6x3xi32>) -> tensor<2x4x3x6x3xi32>
    return
  }
  func.func @pooling_ndhwc_min(%arg0: tensor<2x6x7x8x3xi32>, %arg1: tensor<2x3x2xi32>, %arg2: tensor<2x4x3x6x3xi32>) {
    %0 = linalg.pooling_ndhwc_min {dilations = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x6x7x8x3xi32>, tensor<2x3x2xi32>) outs(%arg2 : tensor<2x4x3x6x3xi32>) -> tensor<2x4x3x6x3xi32>
    return
  }
  func.func @pooling_ndhwc_sum(%arg0: tensor<2x6x7x8x3xi32>, %arg1: tensor<2x3x2xi32>, %arg2: tensor<2x4x3x6x3xi32>) {
    %0 = linalg.pooling_ndhwc_sum {dilations = dense<2> : tensor<3xi64>} ins(%arg0, %arg1 : tensor<2x6x7x8x3xi32>, tensor<2x3x2xi32>) outs(%arg2 : tensor<2x4x3x6x3xi32>) -> tensor<2x4x3x6x3xi32>
    return
  }
  func.func @pooling_nhwc_max(%arg0: tensor<2x7x8x3xi32>, %arg1: tensor<3x2xi32>, %arg2: tensor<2x3x6x3xi32>) {
    %0 = linalg.pooling_nhwc_max {dilations = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xi32>, tensor<3x2xi32>) outs(%arg2 : tensor<2x3x6x3xi32>) -> tensor<2x3x6x3xi32>
    return
  }
  func.func @pooling_nhwc_max_unsigned(%arg0: tensor<2x7x8x3xi32>, %arg1: tensor<3x2xi32>, %arg2: tensor<2x3x6x3xi32>) {
    %0 = linalg.pooling_nhwc_max_unsigned {dilations = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xi32>, tensor<3x2xi32>) outs(%arg2 : tensor<2x3x6x3xi32>) -> tensor<2x3x6x3xi32>
    return
  }
  func.func @pooling_nhwc_min(%arg0: tensor<2x7x8x3xi32>, %arg1: tensor<3x2xi32>, %arg2: tensor<2x3x6x3xi32>) {
    %0 = linalg.pooling_nhwc_min {dilations = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xi32>, tensor<3x2xi32>) outs(%arg2 : tensor<2x3x6x3xi32>) -> tensor<2x3x6x3xi32>
    return
  }
  func.func @pooling_nhwc_min_unsigned(%arg0: tensor<2x7x8x3xi32>, %arg1: tensor<3x2xi32>, %arg2: tensor<2x3x6x3xi32>) {
    %0 = linalg.pooling_nhwc_min_unsigned {dilations = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xi32>, tensor<3x2xi32>) outs(%arg2 : tensor<2x3x6x3xi32>) -> tensor<2x3x6x3xi32>
    return
  }
  func.func @pooling_nhwc_sum(%arg0: tensor<2x7x8x3xi32>, %arg1: tensor<3x2xi32>, %arg2: tensor<2x3x6x3xi32>) {
    %0 = linalg.pooling_nhwc_sum {dilations = dense<2> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<2x7x8x3xi32>, tensor<3x2xi32>) outs(%arg2 : tensor<2x3x6x3xi32>) -> tensor<2x3x6x3xi32>
    return
  }
  func.func @pooling_nwc_max(%arg0: tensor<2x8x3xi32>, %arg1: tensor<2xi32>, %arg2: tensor<2x6x3xi32>) {
    %0 = linalg.pooling_nwc_max {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xi32>, tensor<2xi32>) outs(%arg2 : tensor<2x6x3xi32>) -> tensor<2x6x3xi32>
    return
  }
  func.func @pooling_nwc_max_unsigned(%arg0: tensor<2x8x3xi32>, %arg1: tensor<2xi32>, %arg2: tensor<2x6x3xi32>) {
    %0 = linalg.pooling_nwc_max_unsigned {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xi32>, tensor<2xi32>) outs(%arg2 : tensor<2x6x3xi32>) -> tensor<2x6x3xi32>
    return
  }
  func.func @pooling_nwc_min(%arg0: tensor<2x8x3xi32>, %arg1: tensor<2xi32>, %arg2: tensor<2x6x3xi32>) {
    %0 = linalg.pooling_nwc_min {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xi32>, tensor<2xi32>) outs(%arg2 : tensor<2x6x3xi32>) -> tensor<2x6x3xi32>
    return
  }
  func.func @pooling_nwc_min_unsigned(%arg0: tensor<2x8x3xi32>, %arg1: tensor<2xi32>, %arg2: tensor<2x6x3xi32>) {
    %0 = linalg.pooling_nwc_min_unsigned {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xi32>, tensor<2xi32>) outs(%arg2 : tensor<2x6x3xi32>) -> tensor<2x6x3xi32>
    return
  }
  func.func @pooling_nwc_sum(%arg0: tensor<2x8x3xi32>, %arg1: tensor<2xi32>, %arg2: tensor<2x6x3xi32>) {
    %0 = linalg.pooling_nwc_sum {dilations = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<2x8x3xi32>, tensor<2xi32>) outs(%arg2 : tensor<2x6x3xi32>) -> tensor<2x6x3xi32>
    return
  }
  func.func @winograd(%arg0: tensor<4x3x3x2xf32>, %arg1: tensor<4x4x2x4xf32>, %arg2: tensor<1x6x6x2xf32>, %arg3: tensor<4x4x2x2x1x2xf32>, %arg4: tensor<4x4x2x2x1x4xf32>, %arg5: tensor<1x4x4x4xf32>) {
    %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%arg0 : tensor<4x3x3x2xf32>) outs(%arg1 : tensor<4x4x2x4xf32>) -> tensor<4x4x2x4xf32>
    %1 = linalg.winograd_input_transform fmr(F_2_3) ins(%arg2 : tensor<1x6x6x2xf32>) outs(%arg3 : tensor<4x4x2x2x1x2xf32>) -> tensor<4x4x2x2x1x2xf32>
    %2 = linalg.winograd_output_transform fmr(F_2_3) ins(%arg4 : tensor<4x4x2x2x1x4xf32>) outs(%arg5 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
    return
  }
}

