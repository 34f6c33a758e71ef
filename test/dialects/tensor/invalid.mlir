// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @slice_out_of_bounds(%x: tensor<4xf32>) {
  // expected-error @below {{slice along dimension 0 runs out-of-bounds: 5 >= 4}}
  %0 = tensor.extract_slice %x[1] [3] [2] : tensor<4xf32> to tensor<3xf32>
  return
}

// -----

func.func @collapse_changes_the_count(%x: tensor<2x3xf32>) {
  // expected-error @below {{expected dimension 0 of collapsed type to be static value of 6}}
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<5xf32>
  return
}

// -----

func.func @padded_size_is_wrong(%x: tensor<4xf32>, %v: f32) {
  // expected-error @below {{does not match the inferred type 'tensor<7xf32>'}}
  %0 = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<8xf32>
  return
}

// -----

func.func @gather_from_missing_dimension(%x: tensor<4xf32>, %at: tensor<2x1xindex>) {
  // expected-error @below {{gather_dims value must be smaller than source rank}}
  %0 = tensor.gather %x[%at] gather_dims([1]) : (tensor<4xf32>, tensor<2x1xindex>) -> tensor<2xf32>
  return
}

// -----

func.func @gather_that_gains_an_encoding(%x: tensor<4xf32>, %at: tensor<2x1xindex>) {
  // expected-error @below {{result type mismatch}}
  %0 = tensor.gather %x[%at] gather_dims([0]) : (tensor<4xf32>, tensor<2x1xindex>) -> tensor<2xf32, "packed">
  return
}
