// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @sizes_disagree(%a: memref<2x3xf32>, %x: memref<4xf32>, %y: memref<2xf32>) {
  // expected-error @below {{operand #1 has shape's dimension #0 to be 3, but found 4}}
  linalg.matvec ins(%a, %x : memref<2x3xf32>, memref<4xf32>) outs(%y : memref<2xf32>)
  return
}

// -----

func.func @window_runs_past_the_end(%x: memref<5xf32>, %w: memref<3xf32>, %y: memref<4xf32>) {
  // expected-error @below {{to be greater than or equal to 6, but found 5}}
  linalg.conv_1d ins(%x, %w : memref<5xf32>, memref<3xf32>) outs(%y : memref<4xf32>)
  return
}

// -----

func.func @tensors_and_buffers(%x: tensor<4xf32>, %y: memref<4xf32>) {
  // expected-error @below {{expected to have pure tensor or buffer semantics}}
  linalg.copy ins(%x : tensor<4xf32>) outs(%y : memref<4xf32>)
  return
}

// -----

func.func @float_function_of_integers(%x: memref<4xi32>) {
  // expected-error @below {{unsupported non numeric type}}
  linalg.sqrt ins(%x : memref<4xi32>) outs(%x : memref<4xi32>)
  return
}

// -----

func.func @loop_without_a_size(%x: memref<4xf32>) {
  // expected-error @below {{invalid indexing maps are non-invertible}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} outs(%x : memref<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %old : f32
  }
  return
}

// -----

func.func @partial_tile_without_padding(%x: tensor<7xf32>, %into: tensor<2x4xf32>) {
  // expected-error @below {{Only full tiles are supported when padding_value is not set}}
  %0 = linalg.pack %x inner_dims_pos = [0] inner_tiles = [4] into %into : tensor<7xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @zero_stride(%x: memref<?x?x?xf32>, %window: memref<2xf32>) {
  // expected-error @below {{unexpected input index map for convolutions}}
  linalg.pooling_nwc_sum {strides = dense<0> : tensor<1xi64>}
      ins(%x, %window : memref<?x?x?xf32>, memref<2xf32>) outs(%x : memref<?x?x?xf32>)
  return
}

// -----

func.func @casts_in_a_cycle(%m: memref<4x4xf32>) {
  // expected-error @below {{expected add/mul op in the body}}
  "linalg.matmul"(%m, %m, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.negf %q : f32
    %q = arith.negf %p : f32
    linalg.yield %q : f32
  }) : (memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>) -> ()
  return
}

// -----

func.func @named_op_with_two_outputs(%m: memref<4xf32>) {
  // expected-error @below {{expected 1 output, but found 2}}
  "linalg.add"(%m, %m, %m) <{operandSegmentSizes = array<i32: 1, 2>}> ({
  ^bb0(%a: f32, %b: f32, %c: f32):
    linalg.yield %a, %b : f32, f32
  }) : (memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @contract_without_maps(%m: memref<4xf32>) {
  // expected-error @below {{requires attribute 'indexing_maps'}}
  "linalg.contract"(%m, %m, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %out: f32):
    linalg.yield %a : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @loop_of_no_size() {
  // expected-error @below {{has loops, but no operand to give their sizes}}
  "linalg.generic"() <{indexing_maps = [], iterator_types = [#linalg.iterator_type<parallel>],
                       operandSegmentSizes = array<i32: 0, 0>}> ({
    linalg.yield
  }) : () -> ()
  return
}

// -----

func.func @unknown_kind(%x: memref<f32>) {
  // expected-error @+3 {{to be one of: exp, log}}
  // expected-error @+2 {{failed to parse ElementwiseKindAttr parameter}}
  // expected-error @+1 {{custom op 'linalg.elementwise' expected operation 'kind' attribute}}
  linalg.elementwise kind=#linalg.elementwise_kind<cube> ins(%x : memref<f32>) outs(%x : memref<f32>)
  return
}
