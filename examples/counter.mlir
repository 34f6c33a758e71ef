// A TOSA layer on bytes, which keeps the sum of its outputs from one call to the next.
//
//   pyopt-run examples/counter.mlir
//   pyopt.compile(text).step(x)

tosa.variable @total = dense<0> : tensor<1x1x2xi32>

func.func @step(%x: tensor<1x1x3xi8>) -> tensor<1x1x2xi32> {
  %weights = "tosa.const"() <{values = dense<[[[1, -2], [3, 4], [-5, 6]]]> : tensor<1x3x2xi8>}> : () -> tensor<1x3x2xi8>
  %x_zero = "tosa.const"() <{values = dense<10> : tensor<1xi8>}> : () -> tensor<1xi8>
  %w_zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.matmul %x, %weights, %x_zero, %w_zero
      : (tensor<1x1x3xi8>, tensor<1x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2xi32>
  %old = tosa.variable_read @total : tensor<1x1x2xi32>
  %new = tosa.add %old, %y : (tensor<1x1x2xi32>, tensor<1x1x2xi32>) -> tensor<1x1x2xi32>
  tosa.variable_write @total, %new : tensor<1x1x2xi32>
  return %new : tensor<1x1x2xi32>
}

func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})

func.func @main() {
  %x = "tosa.const"() <{values = dense<[[[11, 12, 13]]]> : tensor<1x1x3xi8>}> : () -> tensor<1x1x3xi8>
  %first = call @step(%x) : (tensor<1x1x3xi8>) -> tensor<1x1x2xi32>
  %second = call @step(%x) : (tensor<1x1x3xi8>) -> tensor<1x1x2xi32>
  %shown = tensor.cast %second : tensor<1x1x2xi32> to tensor<*xi32>
  call @printMemrefI32(%shown) : (tensor<*xi32>) -> ()
  return
}
