func.func @main() -> f32 {
  %samples = arith.constant dense<[0.3, 1.7, -2.6]> : tensor<3xf32>
  %open = tensor.cast %samples : tensor<3xf32> to tensor<?xf32>
  %cut = fixed.quantize %open : tensor<?xf32>
  %second = arith.constant 1 : index
  %element = tensor.extract %cut[%second] : tensor<?xf32>
  return %element : f32
}
