// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @missing_size() {
  // expected-error @below {{incorrect number of dynamic sizes, has 0, expected 1}}
  %m = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @missing_index(%m: memref<4x6xf32>, %i: index) {
  // expected-error @below {{incorrect number of indices for load, expected 2 but got 1}}
  %x = memref.load %m[%i] : memref<4x6xf32>
  return
}

// -----

func.func @cast_changes_size(%m: memref<4x6xf32>) {
  // expected-error @below {{operand type 'memref<4x6xf32>' and result type 'memref<4x7xf32>' are cast incompatible}}
  %c = memref.cast %m : memref<4x6xf32> to memref<4x7xf32>
  return
}

// -----

func.func @subview_out_of_bounds(%m: memref<4x6xf32>) {
  // expected-error @below {{slice along dimension 1 runs out-of-bounds: 6 >= 6}}
  %v = memref.subview %m[0, 1] [4, 6] [1, 1] : memref<4x6xf32> to memref<4x6xf32, strided<[6, 1], offset: 1>>
  return
}

// -----

func.func @subview_with_wrong_layout(%m: memref<4x6xf32>) {
  // expected-error @below {{expected result type to be 'memref<2x2xf32, strided<[6, 1]>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<2x2xf32>'}}
  %v = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<4x6xf32> to memref<2x2xf32>
  return
}

// -----

func.func @subview_with_too_few_lists(%m: memref<4x6xf32>) {
  // expected-error @below {{expected 2 offset values, got 1}}
  %v = memref.subview %m[0] [2] [1] : memref<4x6xf32> to memref<2xf32>
  return
}

// -----

func.func @reinterpreted_size(%m: memref<4x6xf32>) {
  // expected-error @below {{expected result type with size = 8 instead of 9 in dim = 0}}
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4x6xf32> to memref<9xf32>
  return
}

// -----

func.func @collapse_with_gaps(%m: memref<2x2xf32, strided<[6, 1]>>) {
  // expected-error @below {{invalid source layout map or collapsing non-contiguous dims}}
  %v = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[6, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @expansion_changes_count(%m: memref<4x6xf32>) {
  // expected-error @below {{collapsed dim size (6) must equal reassociation group size (4)}}
  %v = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 2] : memref<4x6xf32> into memref<4x2x2xf32>
  return
}

// -----

func.func @atomic_kind(%m: memref<f32>, %x: f32) {
  // expected-error @below {{with kind 'addi' expects an integer type}}
  %old = memref.atomic_rmw addi %x, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @unknown_global() {
  // expected-error @below {{'missing' does not reference a valid global memref}}
  %g = memref.get_global @missing : memref<f32>
  return
}

// -----

func.func @assumption_that_changes_the_type(%m: memref<4xf32>) {
  // expected-error @below {{inferred type(s) 'memref<4xf32>' are incompatible}}
  %0 = "memref.assume_alignment"(%m) <{alignment = 16 : i32}> : (memref<4xf32>) -> memref<?xf32>
  return
}
