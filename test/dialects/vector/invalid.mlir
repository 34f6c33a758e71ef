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
