// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @depths(%q: tensor<2x3xf32>, %k: tensor<2x4xf32>) {
  // expected-error@+1 {{expected the key to have the shape [?, 3], but got 'tensor<2x4xf32>'}}
  %0 = tm_tensor.attention ins(%q, %k, %q : tensor<2x3xf32>, tensor<2x4xf32>, tensor<2x3xf32>) outs(%q : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @dimension(%x: memref<4xi1>) {
  // expected-error@+1 {{has dimension 1, which 'memref<4xi1>' lacks}}
  tm_tensor.sort dimension(1) outs(%x : memref<4xi1>) {
  ^bb0(%a: i1, %b: i1):
    tm_tensor.yield %a : i1
  }
  return
}

// -----

func.func @comparison(%x: memref<4xi8>) {
  // expected-error@+1 {{expected its body to end in a 'tm_tensor.yield' of one 'i1'}}
  tm_tensor.sort dimension(0) outs(%x : memref<4xi8>) {
  ^bb0(%a: i8, %b: i8):
    tm_tensor.yield %a : i8
  }
  return
}

// -----

func.func @uncovered(%u: memref<4xi8>, %i: memref<4x1xi32>, %x: memref<4x4xi8>) {
  // expected-error@+1 {{expected the indices and a slice of the updates to cover the output's dimensions}}
  tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%u, %i : memref<4xi8>, memref<4x1xi32>) outs(%x : memref<4x4xi8>) {
  ^bb0(%a: i8, %b: i8):
    tm_tensor.yield %a : i8
  }
  return
}
