// RUN: pyopt %s --linalg-channels-last --linalg-fuse-for-kernels | filecheck %s

// CHECK-LABEL: func.func @stays_last_between_layers
// CHECK:       "reduction"{{.*}} outs({{.*}} : tensor<1x6x6x8xf32>)
// CHECK:       "reduction"{{.*}} ins({{.*}} : tensor<1x6x6x8xf32>, {{.*}} outs({{.*}} : tensor<1x4x4x8xf32>)
// CHECK:       ins({{.*}} : tensor<1x4x4x8xf32>) outs({{.*}} : tensor<1x8x4x4xf32>)
func.func @stays_last_between_layers(%x: tensor<1x8x8x8xf32>, %w: tensor<8x8x3x3xf32>, %a: tensor<1x8x6x6xf32>,
    %b: tensor<1x8x4x4xf32>) -> tensor<1x8x4x4xf32> {
  %0 = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x8x8x8xf32>, tensor<8x8x3x3xf32>)
      outs(%a : tensor<1x8x6x6xf32>) -> tensor<1x8x6x6xf32>
  %1 = linalg.conv_2d_nchw_fchw ins(%0, %w : tensor<1x8x6x6xf32>, tensor<8x8x3x3xf32>)
      outs(%b : tensor<1x8x4x4xf32>) -> tensor<1x8x4x4xf32>
  return %1 : tensor<1x8x4x4xf32>
}

// CHECK-LABEL: func.func @too_few_channels
// CHECK:       "reduction"{{.*}} outs(%arg2 : tensor<1x2x6xf32>)
func.func @too_few_channels(%x: tensor<1x2x8xf32>, %w: tensor<2x2x3xf32>, %a: tensor<1x2x6xf32>) -> tensor<1x2x6xf32> {
  %0 = linalg.conv_1d_ncw_fcw ins(%x, %w : tensor<1x2x8xf32>, tensor<2x2x3xf32>)
      outs(%a : tensor<1x2x6xf32>) -> tensor<1x2x6xf32>
  return %0 : tensor<1x2x6xf32>
}

// CHECK-LABEL: func.func @already_last
// CHECK:       ins({{.*}} : tensor<1x6x8xf32>) outs({{.*}} : tensor<1x6x8xf32>)
// CHECK:       math.exp
// CHECK:       "reduction"{{.*}} ins({{.*}} : tensor<1x6x8xf32>,
func.func @already_last(%x: tensor<1x8x8xf32>, %w: tensor<3x8x8xf32>, %a: tensor<1x6x8xf32>, %first: tensor<1x8x6xf32>,
    %b: tensor<1x4x8xf32>) -> tensor<1x4x8xf32> {
  %0 = linalg.conv_1d_nwc_wcf ins(%x, %w : tensor<1x8x8xf32>, tensor<3x8x8xf32>)
      outs(%a : tensor<1x6x8xf32>) -> tensor<1x6x8xf32>
  %1 = linalg.transpose ins(%0 : tensor<1x6x8xf32>) outs(%first : tensor<1x8x6xf32>) permutation = [0, 2, 1]
  %2 = linalg.exp ins(%1 : tensor<1x8x6xf32>) outs(%first : tensor<1x8x6xf32>) -> tensor<1x8x6xf32>
  %3 = linalg.transpose ins(%2 : tensor<1x8x6xf32>) outs(%a : tensor<1x6x8xf32>) permutation = [0, 2, 1]
  %4 = linalg.conv_1d_nwc_wcf ins(%3, %w : tensor<1x6x8xf32>, tensor<3x8x8xf32>)
      outs(%b : tensor<1x4x8xf32>) -> tensor<1x4x8xf32>
  return %4 : tensor<1x4x8xf32>
}
