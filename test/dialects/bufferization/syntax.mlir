// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @tensors(%arg0: index, %arg1: tensor<?xf32>) {
    %0 = bufferization.alloc_tensor(%arg0) {memory_space = 1 : i64} : tensor<?xf32>
    %1 = bufferization.alloc_tensor() copy(%arg1) : tensor<?xf32>
    bufferization.dealloc_tensor %0 : tensor<?xf32>
    return
  }
}

