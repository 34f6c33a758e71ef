// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @position_out_of_range(%v: vector<4xf32>) {
  // expected-error@below {{expected position attribute #1 to be a non-negative integer smaller than}}
  %x = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @broadcast_cannot_stretch_two(%v: vector<2xf32>) {
  // expected-error@below {{dimension mismatch (2 vs. 4)}}
  %w = vector.broadcast %v : vector<2xf32> to vector<4xf32>
  return
}

// -----

func.func @shuffle_beyond_both_inputs(%v: vector<2xf32>) {
  // expected-error@below {{mask index #2 out of range}}
  %w = vector.shuffle %v, %v [0, 4] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @transpose_repeats_a_dimension(%v: vector<2x2xf32>) {
  // expected-error@below {{duplicate position index: 0}}
  %w = vector.transpose %v, [0, 0] : vector<2x2xf32> to vector<2x2xf32>
  return
}

// -----

func.func @reduction_into_a_vector(%v: vector<4xf32>) {
  // expected-error @below {{unsupported reduction type}}
  %0 = vector.reduction <add>, %v : vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @insertion_of_a_tensor(%t: tensor<f32>, %v: vector<4xf32>) {
  // expected-error @below {{cannot insert 'tensor<f32>' at that position}}
  %0 = vector.insert %t, %v[0] : tensor<f32> into vector<4xf32>
  return
}

// -----

func.func @scatter_into_a_tensor_without_result(%t: tensor<8xf32>, %i: index, %at: vector<2xi32>, %mask: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @below {{expected a result of the destination's type for a tensor}}
  vector.scatter %t[%i][%at], %mask, %v : tensor<8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32>
  return
}

// -----

func.func @bitwise_reduction_of_floats(%v: vector<2x4xf32>, %acc: vector<2xf32>) {
  // expected-error @below {{unsupported reduction type 'f32' for kind 'xor'}}
  %0 = vector.multi_reduction <xor>, %v, %acc [1] : vector<2x4xf32> to vector<2xf32>
  return
}

// -----

func.func @fixed_mask_for_a_scalable_store(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %v: vector<[4]xf32>) {
  // expected-error @below {{expected valueToStore shape to match mask shape}}
  vector.maskedstore %m[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<[4]xf32>
  return
}

// -----

func.func @contraction_into_a_tensor(%a: vector<4xf32>, %acc: tensor<f32>) {
  // expected-error @+1 {{unsupported contraction type}}
  %0 = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                        iterator_types = ["reduction"]} %a, %a, %acc : vector<4xf32>, vector<4xf32> into tensor<f32>
  return
}

// -----

func.func @outer_product_with_a_buffer(%a: vector<4xf32>, %m: memref<4xf32>) {
  // expected-error @+1 {{expected a vector or a scalar for operand #2}}
  %0 = vector.outerproduct %a, %m : vector<4xf32>, memref<4xf32>
  return
}
