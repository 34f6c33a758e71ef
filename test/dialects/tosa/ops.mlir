// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s
// RUN: pyopt %s --emit-bytecode -o %t && pyopt %t | filecheck %s

!f = tensor<2x3xf32>
!i = tensor<2x3xi32>
!b = tensor<2x3xi1>
!zf = tensor<1xf32>
!zi = tensor<1xi8>

// CHECK-LABEL: @on_floats
func.func @on_floats(%x: !f, %row: tensor<1x3xf32>, %zero: !zf, %shift: !zi) -> !f {
  // CHECK: tosa.abs %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %0 = tosa.abs %x : (!f) -> !f
  %1 = tosa.ceil %0 : (!f) -> !f
  %2 = tosa.floor %1 : (!f) -> !f
  %3 = tosa.cos %2 : (!f) -> !f
  %4 = tosa.sin %3 : (!f) -> !f
  %5 = tosa.erf %4 : (!f) -> !f
  %6 = tosa.exp %5 : (!f) -> !f
  %7 = tosa.log %6 : (!f) -> !f
  %8 = tosa.reciprocal %7 : (!f) -> !f
  %9 = tosa.rsqrt %8 : (!f) -> !f
  %10 = tosa.sigmoid %9 : (!f) -> !f
  %11 = tosa.tanh %10 : (!f) -> !f
  // CHECK: tosa.add %11, %arg1 : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %12 = tosa.add %11, %row : (!f, tensor<1x3xf32>) -> !f
  %13 = tosa.sub %12, %x : (!f, !f) -> !f
  %14 = tosa.pow %13, %x : (!f, !f) -> !f
  %15 = tosa.mul %14, %x, %shift : (!f, !f, !zi) -> !f
  %16 = tosa.negate %15, %zero, %zero : (!f, !zf, !zf) -> !f
  // CHECK: tosa.maximum %16, %arg0 {nan_mode = IGNORE} :
  %17 = tosa.maximum %16, %x {nan_mode = IGNORE} : (!f, !f) -> !f
  // CHECK: tosa.minimum %17, %arg0 :
  %18 = tosa.minimum %17, %x {nan_mode = PROPAGATE} : (!f, !f) -> !f
  // CHECK: tosa.clamp %18 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32}
  %19 = tosa.clamp %18 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!f) -> !f
  %20 = tosa.identity %19 : (!f) -> !f
  return %20 : !f
}

// CHECK-LABEL: @on_integers
func.func @on_integers(%x: !i, %y: !i) -> !i {
  %0 = tosa.bitwise_not %x : (!i) -> !i
  %1 = tosa.bitwise_and %0, %y : (!i, !i) -> !i
  %2 = tosa.bitwise_or %1, %x : (!i, !i) -> !i
  %3 = tosa.bitwise_xor %2, %y : (!i, !i) -> !i
  %4 = tosa.clz %3 : (!i) -> !i
  %5 = tosa.logical_left_shift %x, %4 : (!i, !i) -> !i
  %6 = tosa.logical_right_shift %5, %y : (!i, !i) -> !i
  // CHECK: tosa.arithmetic_right_shift %6, %arg1 {round = true}
  %7 = tosa.arithmetic_right_shift %6, %y {round = true} : (!i, !i) -> !i
  %8 = tosa.intdiv %7, %y : (!i, !i) -> !i
  return %8 : !i
}

// CHECK-LABEL: @on_truths
func.func @on_truths(%x: !f, %y: !f) -> !f {
  %0 = tosa.equal %x, %y : (!f, !f) -> !b
  %1 = tosa.greater %x, %y : (!f, !f) -> !b
  %2 = tosa.greater_equal %x, %y : (!f, !f) -> !b
  %3 = tosa.logical_and %0, %1 : (!b, !b) -> !b
  %4 = tosa.logical_or %3, %2 : (!b, !b) -> !b
  %5 = tosa.logical_xor %4, %0 : (!b, !b) -> !b
  %6 = tosa.logical_not %5 : (!b) -> !b
  // CHECK: tosa.select %6, %arg0, %arg1 : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>)
  %7 = tosa.select %6, %x, %y : (!b, !f, !f) -> !f
  return %7 : !f
}

// CHECK-LABEL: @along_axes
func.func @along_axes(%x: !f, %truths: !b) {
  // CHECK: tosa.reduce_all %arg1 {axis = 0 : i32}
  %0 = tosa.reduce_all %truths {axis = 0 : i32} : (!b) -> tensor<1x3xi1>
  %1 = tosa.reduce_any %truths {axis = 1 : i32} : (!b) -> tensor<2x1xi1>
  // CHECK: tosa.reduce_max %arg0 {axis = 1 : i32, nan_mode = IGNORE}
  %2 = tosa.reduce_max %x {axis = 1 : i32, nan_mode = IGNORE} : (!f) -> tensor<2x1xf32>
  %3 = tosa.reduce_min %x {axis = 0 : i32} : (!f) -> tensor<1x3xf32>
  %4 = tosa.reduce_product %x {axis = 0 : i32} : (!f) -> tensor<1x3xf32>
  %5 = tosa.reduce_sum %x {axis = 0 : i32} : (!f) -> tensor<1x?xf32>
  %6 = tosa.argmax %x {axis = 1 : i32} : (!f) -> tensor<2xi32>
  %7 = tosa.reverse %x {axis = 1 : i32} : (!f) -> !f
  %8 = tosa.concat %x, %3 {axis = 0 : i32} : (!f, tensor<1x3xf32>) -> tensor<3x3xf32>
  return
}

// CHECK-LABEL: @layouts
func.func @layouts(%x: !f, %filler: !zf) -> tensor<4x2xf32> {
  // CHECK: tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %sizes = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %part = tosa.const_shape {values = dense<[2, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %ends = tosa.const_shape {values = dense<[0, 1, 2, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.reshape %x, %sizes : (!f, !tosa.shape<2>) -> tensor<3x2xf32>
  %1 = tosa.tile %0, %sizes : (tensor<3x2xf32>, !tosa.shape<2>) -> tensor<9x4xf32>
  %2 = tosa.pad %1, %ends, %filler : (tensor<9x4xf32>, !tosa.shape<4>, !zf) -> tensor<10x6xf32>
  %3 = tosa.slice %2, %sizes, %part : (tensor<10x6xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x4xf32>
  // CHECK: tosa.transpose %6 {perms = array<i32: 1, 0>}
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<2x4xf32>) -> tensor<4x2xf32>
  return %4 : tensor<4x2xf32>
}

!image = tensor<1x6x6x2xf32>

// CHECK-LABEL: @windows
func.func @windows(%x: !image, %w: tensor<2x3x3x2xf32>, %each: tensor<3x3x2x1xf32>, %bias: tensor<2xf32>, %volume: tensor<2x3x3x3x2xf32>) {
  // CHECK: "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
  %z = "tosa.const"() <{values = dense<0.0> : !zf}> : () -> !zf
  // CHECK: {acc_type = f32, dilation = array<i64: 1, 1>, local_bound = true, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
  %0 = tosa.conv2d %x, %w, %bias, %z, %z {pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32, local_bound = true} : (!image, tensor<2x3x3x2xf32>, tensor<2xf32>, !zf, !zf) -> !image
  %1 = tosa.depthwise_conv2d %x, %each, %bias, %z, %z {pad = array<i64: 2, 2, 2, 2>, stride = array<i64: 1, 1>, dilation = array<i64: 2, 2>, acc_type = f32} : (!image, tensor<3x3x2x1xf32>, tensor<2xf32>, !zf, !zf) -> !image
  %2 = tosa.transpose_conv2d %x, %w, %bias, %z, %z {out_pad = array<i64: 0, -1, 0, 0>, stride = array<i64: 2, 1>, acc_type = f32} : (!image, tensor<2x3x3x2xf32>, tensor<2xf32>, !zf, !zf) -> tensor<1x12x8x2xf32>
  %3 = tosa.conv3d %volume, %volume, %bias, %z, %z {pad = array<i64: 0, 0, 0, 0, 0, 1>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>, acc_type = f32} : (tensor<2x3x3x3x2xf32>, tensor<2x3x3x3x2xf32>, tensor<2xf32>, !zf, !zf) -> tensor<2x1x1x2x2xf32>
  %4 = tosa.max_pool2d %x {kernel = array<i64: 2, 3>, stride = array<i64: 2, 3>, pad = array<i64: 0, 0, 0, 0>} : (!image) -> tensor<1x3x2x2xf32>
  %5 = tosa.avg_pool2d %x, %z, %z {kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>, acc_type = f32} : (!image, !zf, !zf) -> !image
  return
}

!batch = tensor<1x4x4xf32>

// CHECK-LABEL: @products
func.func @products(%x: !batch) {
  %z = "tosa.const"() <{values = dense<0.0> : !zf}> : () -> !zf
  %0 = tosa.matmul %x, %x, %z, %z : (!batch, !batch, !zf, !zf) -> !batch
  // CHECK: %output_real, %output_imag = tosa.fft2d %arg0, %1 {inverse = true}
  %1:2 = tosa.fft2d %x, %0 {inverse = true} : (!batch, !batch) -> (!batch, !batch)
  %2:2 = tosa.rfft2d %x : (!batch) -> (tensor<1x4x3xf32>, tensor<1x4x3xf32>)
  return
}

// CHECK-LABEL: @sampling
func.func @sampling(%x: !batch, %rows: tensor<1x2xi32>, %image: !image) {
  %0 = tosa.gather %x, %rows : (!batch, tensor<1x2xi32>) -> tensor<1x2x4xf32>
  %1 = tosa.scatter %x, %rows, %0 : (!batch, tensor<1x2xi32>, tensor<1x2x4xf32>) -> !batch
  %scale = tosa.const_shape {values = dense<[2, 1, 3, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  // CHECK: tosa.resize %arg2, %2, %3, %3 {mode = BILINEAR}
  %2 = tosa.resize %image, %scale, %none, %none {mode = BILINEAR} : (!image, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x11x16x2xf32>
  return
}

// CHECK-LABEL: @element_types
func.func @element_types(%x: !i, %factors: tensor<3xi32>, %shifts: tensor<3xi8>, %from: tensor<1xi32>, %to: !zi, %table: tensor<256xi8>, %n: i32, %shift: i8) {
  %0 = tosa.cast %x : (!i) -> !f
  // CHECK: {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true}
  %1 = tosa.rescale %x, %factors, %shifts, %from, %to {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (!i, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, !zi) -> tensor<2x3xi8>
  %2 = tosa.table %1, %table : (tensor<2x3xi8>, tensor<256xi8>) -> tensor<2x3xi8>
  // CHECK: tosa.apply_scale %arg6, %arg6, %arg7 {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
  %3 = tosa.apply_scale %n, %n, %shift {rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>} : (i32, i32, i8) -> i32
  return
}

!data = tensor<1x2x64x!tosa.mxint8>
!scales = tensor<1x2x2xf8E8M0FNU>

// CHECK-LABEL: @in_blocks
func.func @in_blocks(%x: tensor<1x2x64xf32>) {
  // CHECK: tosa.cast_to_block_scaled %arg0 {block_size = BLOCK_SIZE_32} : (tensor<1x2x64xf32>) -> (tensor<1x2x64x!tosa.mxint8>,
  %0:2 = tosa.cast_to_block_scaled %x {block_size = BLOCK_SIZE_32} : (tensor<1x2x64xf32>) -> (!data, !scales)
  %1 = tosa.cast_from_block_scaled %0#0, %0#1 {block_size = BLOCK_SIZE_32} : (!data, !scales) -> tensor<1x2x64xf32>
  %2 = tosa.matmul_t_block_scaled %0#0, %0#1, %0#0, %0#1 {block_size = BLOCK_SIZE_32} : (!data, !scales, !data, !scales) -> tensor<1x2x2xf32>
  return
}

!size = !tosa.shape<1>

// CHECK-LABEL: @shapes
func.func @shapes(%x: !f, %one: tensor<1xi32>) {
  // CHECK: tosa.dim %arg0 {axis = 1 : i32} : (tensor<2x3xf32>) -> !tosa.shape<1>
  %n = tosa.dim %x {axis = 1 : i32} : (!f) -> !size
  %0 = tosa.add_shape %n, %n : (!size, !size) -> !size
  %1 = tosa.sub_shape %0, %n : (!size, !size) -> !size
  %2 = tosa.mul_shape %1, %n : (!size, !size) -> !size
  %3 = tosa.div_ceil_shape %2, %n : (!size, !size) -> !size
  %4 = tosa.div_floor_shape %3, %n : (!size, !size) -> !size
  %5 = tosa.mod_shape %4, %n : (!size, !size) -> !size
  %6 = tosa.max_shape %5, %n : (!size, !size) -> !size
  %7 = tosa.min_shape %6, %n : (!size, !size) -> !size
  %8 = tosa.exp2_shape %7 : (!size) -> !size
  %9 = tosa.log2_ceil_shape %8 : (!size) -> !size
  %10 = tosa.log2_floor_shape %9 : (!size) -> !size
  // CHECK: tosa.concat_shape %11, %0 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %11 = tosa.concat_shape %10, %n : (!size, !size) -> !tosa.shape<2>
  %12 = tosa.slice_shape %11, %one, %one : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !size
  return
}

// CHECK-LABEL: @control
func.func @control(%x: !f, %go: tensor<i1>) -> !f {
  // CHECK: tosa.cond_if %arg1 (%arg2 = %arg0) : tensor<i1> (tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.cond_if %go (%a = %x) : tensor<i1> (!f) -> !f {
  ^bb0(%a: !f):
    tosa.yield %a : !f
  } else {
  ^bb0(%a: !f):
    %own = tosa.custom %a {operator_name = "blur", domain_name = "images", implementation_attrs = ""} : (!f) -> !f
    tosa.yield %own : !f
  }
  // CHECK: tosa.while_loop (%arg2 = %0) : (tensor<2x3xf32>) -> tensor<2x3xf32> {
  %1 = tosa.while_loop (%a = %0) : (!f) -> !f {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: !f):
    tosa.yield %a : !f
  }
  return %1 : !f
}

// CHECK: tosa.variable @state = dense<1.000000e+00> : tensor<2x3xf32>
tosa.variable @state = dense<1.0> : !f
// CHECK: tosa.variable @blank : tensor<2x3xf32>
tosa.variable @blank : !f
func.func @variables() {
  // CHECK: tosa.variable_read @state : tensor<2x3xf32>
  %0 = tosa.variable_read @state : !f
  // CHECK: tosa.variable_write @blank, %0 : tensor<2x3xf32>
  tosa.variable_write @blank, %0 : !f
  return
}

// CHECK-LABEL: @attributes
// CHECK-SAME: a = #tosa.conv_quant<input_zp = 1, weight_zp = -2>, b = #tosa.matmul_quant<a_zp = 3, b_zp = 4>
// CHECK-SAME: c = #tosa.pad_quant<input_zp = 5>, d = #tosa.unary_quant<input_zp = 6, output_zp = 7>
// CHECK-SAME: e = #tosa.level<"8k">
func.func private @attributes() attributes {
  a = #tosa.conv_quant<weight_zp = -2, input_zp = 1>, b = #tosa.matmul_quant<a_zp = 3, b_zp = 4>,
  c = #tosa.pad_quant<input_zp = 5>, d = #tosa.unary_quant<input_zp = 6, output_zp = 7>, e = #tosa.level<"8k">
}
