// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @vecmat(%arg0: tensor<5xi8>, %arg1: tensor<5x4xi8>, %arg2: tensor<4xi32>) {
    %0 = linalg.vecmat ins(%arg0, %arg1 : tensor<5xi8>, tensor<5x4xi8>) outs(%arg2 : tensor<4xi32>) -> tensor<4xi32>
    return
  }
  func.func @batch_matvec(%arg0: tensor<3x2x5xi8>, %arg1: tensor<3x5xi8>, %arg2: tensor<3x2xi32>) {
    %0 = linalg.batch_matvec ins(%arg0, %arg1 : tensor<3x2x5xi8>, tensor<3x5xi8>) outs(%arg2 : tensor<3x2xi32>) -> tensor<3x2xi32>
    return
  }
  func.func @batch_vecmat(%arg0: tensor<3x5xi8>, %arg1: tensor<3x5x4xi8>, %arg2: tensor<3x4xi32>) {
    %0 = linalg.batch_vecmat ins(%arg0, %arg1 : tensor<3x5xi8>, tensor<3x5x4xi8>) outs(%arg2 : tensor<3x4xi32>) -> tensor<3x4xi32>
    return
  }
  func.func @batch_matmul(%arg0: tensor<3x2x5xi8>, %arg1: tensor<3x5x4xi8>, %arg2: tensor<3x2x4xi32>) {
    %0 = linalg.batch_matmul ins(%arg0, %arg1 : tensor<3x2x5xi8>, tensor<3x5x4xi8>) outs(%arg2 : tensor<3x2x4xi32>) -> tensor<3x2x4xi32>
    return
  }
  func.func @batch_reduce_matmul(%arg0: tensor<3x2x5xi8>, %arg1: tensor<3x5x4xi8>, %arg2: tensor<2x4xi32>) {
    %0 = linalg.batch_reduce_matmul ins(%arg0, %arg1 : tensor<3x2x5xi8>, tensor<3x5x4xi8>) outs(%arg2 : tensor<2x4xi32>) -> tensor<2x4xi32>
    return
  }
  func.func @mmt4d(%arg0: tensor<2x5x6x3xi8>, %arg1: tensor<4x5x7x3xi8>, %arg2: tensor<2x4x6x7xi32>) {
    %0 = linalg.mmt4d ins(%arg0, %arg1 : tensor<2x5x6x3xi8>, tensor<4x5x7x3xi8>) outs(%arg2 : tensor<2x4x6x7xi32>) -> tensor<2x4x6x7xi32>
    return
  }
  func.func @batch_mmt4d(%arg0: tensor<3x2x5x6x3xi8>, %arg1: tensor<3x4x5x7x3xi8>, %arg2: tensor<3x2x4x6x7xi32>) {
    %0 = linalg.batch_mmt4d ins(%arg0, %arg1 : tensor<3x2x5x6x3xi8>, tensor<3x4x5x7x3xi8>) outs(%arg2 : tensor<3x2x4x6x7xi32>) -> tensor<3x2x4x6x7xi32>
    return
  }
  func.func @quantized_matmul(%arg0: tensor<2x5xi8>, %arg1: tensor<5x4xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x4xi32>) {
    %0 = linalg.quantized_matmul ins(%arg0, %arg1, %arg2, %arg3 : tensor<2x5xi8>, tensor<5x4xi8>, i32, i32) outs(%arg4 : tensor<2x4xi32>) -> tensor<2x4xi32>
    return
  }
  func.func @quantized_batch_matmul(%arg0: tensor<3x2x5xi8>, %arg1: tensor<3x5x4xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<3x2x4xi32>) {
    %0 = linalg.quantized_batch_matmul ins(%arg0, %arg1, %arg2, %arg3 : tensor<3x2x5xi8>, tensor<3x5x4xi8>, i32, i32) outs(%arg4 : tensor<3x2x4xi32>) -> tensor<3x2x4xi32>
    return
  }
  func.func @pointwise(%arg0: tensor<2xf32>, %arg1: tensor<2xi8>) {
    %0 = linalg.ceil ins(%arg0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %1 = linalg.floor ins(%arg0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %2 = linalg.round ins(%arg0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %3 = linalg.log ins(%arg0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %4 = linalg.rsqrt ins(%arg0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %5 = linalg.square ins(%arg0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %6 = linalg.tanh ins(%arg0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %7 = linalg.max ins(%arg0, %arg0 : tensor<2xf32>, tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %8 = linalg.min ins(%arg0, %arg0 : tensor<2xf32>, tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %9 = linalg.powf ins(%arg0, %arg0 : tensor<2xf32>, tensor<2xf32>) outs(%arg0 : tensor<2xf32>) -> tensor<2xf32>
    %10 = linalg.div_unsigned ins(%arg1, %arg1 : tensor<2xi8>, tensor<2xi8>) outs(%arg1 : tensor<2xi8>) -> tensor<2xi8>
    return
  }
  func.func @fill_rng_2d(%arg0: f64, %arg1: f64, %arg2: i32, %arg3: tensor<3x4xf32>) {
    %0 = linalg.fill_rng_2d ins(%arg0, %arg1, %arg2 : f64, f64, i32) outs(%arg3 : tensor<3x4xf32>) -> tensor<3x4xf32>
    return
  }
}

