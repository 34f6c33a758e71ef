// A two-layer perceptron on tensors: softmax(relu(x * W1 + b1) * W2 + b2), for a batch of any size.
//
//   pyopt-run examples/perceptron.mlir
//   pyopt.compile(text).predict(x, w1, b1, w2, b2)

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func private @dense(%x: tensor<?x?xf32>, %weights: tensor<?x?xf32>, %bias: tensor<?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %batch = tensor.dim %x, %c0 : tensor<?x?xf32>
  %width = tensor.dim %bias, %c0 : tensor<?xf32>
  %empty = tensor.empty(%batch, %width) : tensor<?x?xf32>
  %start = linalg.broadcast ins(%bias : tensor<?xf32>) outs(%empty : tensor<?x?xf32>) dimensions = [0]
  %y = linalg.matmul ins(%x, %weights : tensor<?x?xf32>, tensor<?x?xf32>)
                     outs(%start : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @predict(%x: tensor<?x?xf32>, %w1: tensor<?x?xf32>, %b1: tensor<?xf32>,
                   %w2: tensor<?x?xf32>, %b2: tensor<?xf32>) -> tensor<?x?xf32> {
  %zero = arith.constant 0.0 : f32
  %hidden = call @dense(%x, %w1, %b1) : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %active = linalg.map ins(%hidden : tensor<?x?xf32>) outs(%hidden : tensor<?x?xf32>) (%h: f32, %old: f32) {
    %clamped = arith.maximumf %h, %zero : f32
    linalg.yield %clamped : f32
  }
  %scores = call @dense(%active, %w2, %b2) : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %chances = linalg.softmax dimension(1) ins(%scores : tensor<?x?xf32>)
                            outs(%scores : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %chances : tensor<?x?xf32>
}

// With these weights, the second class is the exclusive or of the two inputs.
func.func @main() {
  %inputs = arith.constant dense<[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]> : tensor<4x2xf32>
  %weights1 = arith.constant dense<1.0> : tensor<2x2xf32>
  %bias1 = arith.constant dense<[0.0, -1.0]> : tensor<2xf32>
  %weights2 = arith.constant dense<[[0.0, 8.0], [0.0, -16.0]]> : tensor<2x2xf32>
  %bias2 = arith.constant dense<[4.0, 0.0]> : tensor<2xf32>
  %x = tensor.cast %inputs : tensor<4x2xf32> to tensor<?x?xf32>
  %w1 = tensor.cast %weights1 : tensor<2x2xf32> to tensor<?x?xf32>
  %b1 = tensor.cast %bias1 : tensor<2xf32> to tensor<?xf32>
  %w2 = tensor.cast %weights2 : tensor<2x2xf32> to tensor<?x?xf32>
  %b2 = tensor.cast %bias2 : tensor<2xf32> to tensor<?xf32>
  %chances = call @predict(%x, %w1, %b1, %w2, %b2)
      : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %shown = tensor.cast %chances : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%shown) : (tensor<*xf32>) -> ()
  return
}
