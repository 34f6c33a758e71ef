// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @empty_axis(%a: tensor<0x2xf32>) {
  // expected-error @below {{operand #0 must be tosa-conformant tensor of number values, but got 'tensor<0x2xf32>'}}
  %0 = tosa.abs %a : (tensor<0x2xf32>) -> tensor<0x2xf32>
  return
}

// -----

func.func @sizes_that_do_not_stretch(%a: tensor<2x3xf32>, %b: tensor<2x2xf32>) {
  // expected-error @below {{operands don't have broadcast-compatible shapes}}
  %0 = tosa.add %a, %b : (tensor<2x3xf32>, tensor<2x2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @two_ranks(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{operands don't have matching ranks}}
  %0 = tosa.sub %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @narrow_product(%a: tensor<2xi32>, %b: tensor<2xi32>, %c: tensor<1xi8>) {
  // expected-error @below {{invalid data type size for operands or result}}
  %0 = tosa.mul %a, %b, %c : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @shifted_floats(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  %s = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-error @below {{require shift to be 0 for float type}}
  %0 = tosa.mul %a, %b, %s : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return
}

// -----

func.func @bounds_in_wrong_order(%a: tensor<2xi8>) {
  // expected-error @below {{expected min_val <= max_val, got min_val=4 : i8, max_val=3 : i8}}
  %0 = tosa.clamp %a {min_val = 4 : i8, max_val = 3 : i8} : (tensor<2xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @unknown_nan_mode(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @below {{invalid nan_mode value: SKIP}}
  %0 = tosa.maximum %a, %b {nan_mode = SKIP} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @zero_point_of_wide_integers(%a: tensor<2xi16>) {
  %z = "tosa.const"() <{values = dense<3> : tensor<1xi16>}> : () -> tensor<1xi16>
  // expected-error @below {{input1 zero point must be zero for non-int8 integer types}}
  %0 = tosa.negate %a, %z, %z : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>
  return
}

// -----

func.func @table_changes_shape(%a: tensor<2xi8>, %b: tensor<256xi8>) {
  // expected-error @below {{dim(result, 0) = 3 doesn't match dim(input, 0) = 2}}
  %0 = tosa.table %a, %b : (tensor<2xi8>, tensor<256xi8>) -> tensor<3xi8>
  return
}

// -----

func.func @axis_stays_long(%a: tensor<4x2xf32>) {
  // expected-error @below {{expect reduced dimension size to be 1, got 4}}
  %0 = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<4x2xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @argmax_keeps_axis(%a: tensor<4x2xf32>) {
  // expected-error @below {{expected output shape '2', got '1, 2'}}
  %0 = tosa.argmax %a {axis = 0 : i32} : (tensor<4x2xf32>) -> tensor<1x2xi32>
  return
}

// -----

func.func @reverse_of_missing_axis(%a: tensor<4xf32>) {
  // expected-error @below {{expect input tensor rank (1) to be larger than reverse axis (1)}}
  %0 = tosa.reverse %a {axis = 1 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @parts_do_not_add_up(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{requires sum of axis dimensions of input1 equal to output axis dimension, got 5 and 6}}
  %0 = tosa.concat %a, %b {axis = 0 : i32} : (tensor<2xf32>, tensor<3xf32>) -> tensor<6xf32>
  return
}

// -----

func.func @padding_does_not_add_up(%a: tensor<2xf32>, %b: tensor<1xf32>) {
  %p = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{mismatch in output shape at dimension 0: expected 2 + 1 + 2 = 5, but got 4}}
  %0 = tosa.pad %a, %p, %b : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @two_open_sizes(%a: tensor<6xf32>) {
  %s = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{expected at most one target dimension to be -1}}
  %0 = tosa.reshape %a, %s : (tensor<6xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  return
}

// -----

func.func @shape_from_outside(%a: tensor<6xf32>, %b: !tosa.shape<2>) {
  // expected-error @below {{shape operand is not compile time resolvable}}
  %0 = tosa.reshape %a, %b : (tensor<6xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  return
}

// -----

func.func @too_few_starts(%a: tensor<2x2xf32>) {
  %s = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{length of start is not equal to rank of input shape}}
  %0 = tosa.slice %a, %s, %s : (tensor<2x2xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1x1xf32>
  return
}

// -----

func.func @no_copies(%a: tensor<2xf32>) {
  %s = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{expect element of 'multiples' to be positive integer or -1.}}
  %0 = tosa.tile %a, %s : (tensor<2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return
}

// -----

func.func @axis_twice(%a: tensor<2x2xf32>) {
  // expected-error @below {{expected valid permutation indices}}
  %0 = tosa.transpose %a {perms = array<i32: 1, 1>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @window_misses_edge(%a: tensor<1x5x6x1xf32>, %b: tensor<1x3x3x1xf32>, %c: tensor<1xf32>, %d: tensor<1xf32>, %e: tensor<1xf32>) {
  // expected-error @below {{expected input_width - 1 + pad_left + pad_right - (kernel_width - 1) * dilation_x to be wholly}}
  %0 = tosa.conv2d %a, %b, %c, %d, %e {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>, dilation = array<i64: 1, 1>} : (tensor<1x5x6x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  return
}

// -----

func.func @narrow_sums(%a: tensor<1x3x3x1xf32>, %b: tensor<3x3x1x1xf32>, %c: tensor<1xf32>, %d: tensor<1xf32>, %e: tensor<1xf32>) {
  // expected-error @below {{accumulator type for f32 tensor is not f32}}
  %0 = tosa.depthwise_conv2d %a, %b, %c, %d, %e {acc_type = f16, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x3x3x1xf32>, tensor<3x3x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return
}

// -----

func.func @spread_too_far(%a: tensor<1x2x2x1xf32>, %b: tensor<1x1x1x1xf32>, %c: tensor<1xf32>, %d: tensor<1xf32>, %e: tensor<1xf32>) {
  // expected-error @below {{dimension mismatch: expected OH == (IH - 1) * stride_y + out_pad_top + out_pad_bottom + KH, but got}}
  %0 = tosa.transpose_conv2d %a, %b, %c, %d, %e {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x2x2x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x3x1xf32>
  return
}

// -----

func.func @window_of_only_padding(%a: tensor<1x4x4x1xf32>) {
  // expected-error @below {{expected top/bottom padding to be less than the height of the kernel, got pad_top=2, pad_bottom=0,}}
  %0 = tosa.max_pool2d %a {kernel = array<i64: 2, 2>, pad = array<i64: 2, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x1xf32>) -> tensor<1x5x3x1xf32>
  return
}

// -----

func.func @zero_point_of_other_type(%a: tensor<1x2x2xi8>, %b: tensor<1x2x2xi8>, %c: tensor<1xi8>, %d: tensor<1xi32>) {
  // expected-error @below {{expect input b and b_zp have the same element type, got 'i8' and 'i32'}}
  %0 = tosa.matmul %a, %b, %c, %d : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x2x2xi32>
  return
}

// -----

func.func @odd_height(%a: tensor<1x3x4xf32>) {
  // expected-error @below {{expected height to be a power of two, got 3}}
  %0:2 = tosa.rfft2d %a : (tensor<1x3x4xf32>) -> (tensor<1x3x3xf32>, tensor<1x3x3xf32>)
  return
}

// -----

func.func @other_batch(%a: tensor<2x4x3xf32>, %b: tensor<1x2xi32>) {
  // expected-error @below {{requires indices dimension 0 to have size 2, got 1}}
  %0 = tosa.gather %a, %b : (tensor<2x4x3xf32>, tensor<1x2xi32>) -> tensor<2x2x3xf32>
  return
}

// -----

func.func @more_rows_than_places(%a: tensor<1x2x3xf32>, %b: tensor<1x4xi32>, %c: tensor<1x4x3xf32>) {
  // expected-error @below {{requires dimensions K >= W, got K=2 and W=4}}
  %0 = tosa.scatter %a, %b, %c : (tensor<1x2x3xf32>, tensor<1x4xi32>, tensor<1x4x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @wrong_height(%a: tensor<1x2x2x1xf32>) {
  %s = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %z = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{calculated output height did not match expected: calculated=3, expected=4}}
  %0 = tosa.resize %a, %s, %z, %z {mode = BILINEAR} : (tensor<1x2x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x3x1xf32>
  return
}

// -----

func.func @too_few_multipliers(%a: tensor<2x3xi32>, %b: tensor<2xi32>, %c: tensor<3xi8>, %d: tensor<1xi32>, %e: tensor<1xi8>) {
  // expected-error @below {{expect shape of { 3 } for multiplier input, got { 2 }}}
  %0 = tosa.rescale %a, %b, %c, %d, %e {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (tensor<2x3xi32>, tensor<2xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  return
}

// -----

func.func @partial_block(%a: tensor<40xf32>) {
  // expected-error @below {{expect last dimension of input_data (40) to be divisible by block_size (32)}}
  %0:2 = tosa.cast_to_block_scaled %a {block_size = BLOCK_SIZE_32} : (tensor<40xf32>) -> (tensor<40xf4E2M1FN>, tensor<1xf8E8M0FNU>)
  return
}

// -----

func.func @shapes_of_two_ranks() {
  %p = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %q = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{operands don't have matching ranks}}
  %0 = tosa.add_shape %p, %q : (!tosa.shape<1>, !tosa.shape<2>) -> !tosa.shape<2>
  return
}

// -----

func.func @size_of_missing_axis(%a: tensor<2xf32>) {
  // expected-error @below {{expect axis to be in the range [0, 1), got 2}}
  %0 = tosa.dim %a {axis = 2 : i32} : (tensor<2xf32>) -> !tosa.shape<1>
  return
}

// -----

func.func @constant_of_other_elements() {
  // expected-error @below {{expected same attr/result element types}}
  %0 = "tosa.const"() <{values = dense<1> : tensor<2xi8>}> : () -> tensor<2xi16>
  return
}

// -----

func.func @undeclared_variable() {
  // expected-error @below {{'nowhere' has not been declared by 'tosa.variable'}}
  %0 = tosa.variable_read @nowhere : tensor<2xf32>
  return
}

// -----

func.func @two_conditions(%c: tensor<2xi1>, %x: tensor<f32>) {
  // expected-error @below {{'condition' must be a size 1 tensor, got 'tensor<2xi1>'}}
  %0 = tosa.cond_if %c : tensor<2xi1> -> tensor<f32> {
    tosa.yield %x : tensor<f32>
  } else {
    tosa.yield %x : tensor<f32>
  }
  return
}

// -----

func.func @condition_of_floats(%x: tensor<f32>) {
  // expected-error @below {{'cond_graph' result must be a boolean tensor, got 'tensor<f32>'}}
  %0 = tosa.while_loop (%a = %x) : (tensor<f32>) -> tensor<f32> {
    tosa.yield %a : tensor<f32>
  } do {
  ^bb0(%a: tensor<f32>):
    tosa.yield %a : tensor<f32>
  }
  return
}

// -----

// expected-error @+1 {{cannot have elements of type 'tensor<f32>'}}
"tosa.variable"() <{sym_name = "nested", type = tensor<f32>, var_shape = dense<2> : tensor<1xindex>}> : () -> ()

// -----

func.func @endless_shape(%a: tensor<f32>) {
  %ones = tosa.const_shape {values = dense<1> : tensor<1000000000xindex>} : () -> !tosa.shape<1000000000>
  // expected-error @below {{needs every element of a 'tensor<1000000000xindex>', but at most 67108864 are written out}}
  %0 = tosa.reshape %a, %ones : (tensor<f32>, !tosa.shape<1000000000>) -> tensor<1xf32>
  return
}
