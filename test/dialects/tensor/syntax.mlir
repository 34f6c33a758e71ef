// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @shapes(%arg0: tensor<2x3xi32>, %arg1: tensor<*xf32>, %arg2: index) {
    %0 = tensor.bitcast %arg0 : tensor<2x3xi32> to tensor<2x3xf32>
    %rank = tensor.rank %arg1 : tensor<*xf32>
    %from_elements = tensor.from_elements %rank, %arg2 : tensor<2xindex>
    %reshape = tensor.reshape %arg1(%from_elements) : (tensor<*xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    %generated = tensor.generate %arg2 {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %arg4 : index
    } : tensor<?x2xindex>
    return
  }
  func.func @scattering(%arg0: tensor<2x3xi32>, %arg1: tensor<5x3xi32>, %arg2: tensor<2x1xindex>) {
    %scatter = tensor.scatter %arg0 into %arg1[%arg2] scatter_dims([0]) unique : (tensor<2x3xi32>, tensor<5x3xi32>, tensor<2x1xindex>) -> tensor<5x3xi32>
    return
  }
}

