// One layer of a convolutional network on tensors: pad, a 3 x 3 convolution, relu, then 2 x 2 max pooling.
//
//   pyopt-run examples/convolution.mlir
//   pyopt.compile(text).layer(image, filters)

!image = tensor<1x8x8x3xf32>
!filters = tensor<3x3x3x2xf32>
!features = tensor<1x8x8x2xf32>
!pooled = tensor<1x4x4x2xf32>

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func @layer(%image: !image, %filters: !filters) -> !pooled {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : !image to tensor<1x10x10x3xf32>

  %zeros = arith.constant dense<0.0> : !features
  %features = linalg.conv_2d_nhwc_hwcf ins(%padded, %filters : tensor<1x10x10x3xf32>, !filters)
                                       outs(%zeros : !features) -> !features
  %active = arith.maximumf %features, %zeros : !features

  // Only the shape of the window matters.
  %window = tensor.empty() : tensor<2x2xf32>
  %lowest = tensor.splat %zero : !pooled
  %pooled = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%active, %window : !features, tensor<2x2xf32>) outs(%lowest : !pooled) -> !pooled
  return %pooled : !pooled
}

// The image is a ramp from left to right. The first filter sums it and the second is its negation.
func.func @main() {
  %image = tensor.generate {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    %column = arith.index_cast %w : index to i32
    %value = arith.sitofp %column : i32 to f32
    tensor.yield %value : f32
  } : !image
  %signs = arith.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %empty = tensor.empty() : !filters
  %filters = linalg.broadcast ins(%signs : tensor<2xf32>) outs(%empty : !filters) dimensions = [0, 1, 2]
  %pooled = call @layer(%image, %filters) : (!image, !filters) -> !pooled
  %row = tensor.extract_slice %pooled[0, 1, 0, 0] [1, 1, 4, 2] [1, 1, 1, 1] : !pooled to tensor<4x2xf32>
  %shown = tensor.cast %row : tensor<4x2xf32> to tensor<*xf32>
  call @printMemrefF32(%shown) : (tensor<*xf32>) -> ()
  return
}
