// RUN: pyopt %s --canonicalize | filecheck %s

!i = tensor<2x3xi32>
!f = tensor<2x3xf32>
!pair = !tosa.shape<2>

// CHECK-LABEL: @neutral_operands
// CHECK-NEXT: return %arg0
func.func @neutral_operands(%x: !i) -> !i {
  %zero = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %one = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
  %four = "tosa.const"() <{values = dense<4> : !i}> : () -> !i
  %shift = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.add %zero, %x : (!i, !i) -> !i
  %1 = tosa.sub %0, %zero : (!i, !i) -> !i
  %2 = tosa.mul %1, %four, %shift : (!i, !i, tensor<1xi8>) -> !i
  %3 = tosa.intdiv %2, %one : (!i, !i) -> !i
  %4 = tosa.cast %3 : (!i) -> !i
  %5 = tosa.clamp %4 {min_val = -2147483648 : i32, max_val = 2147483647 : i32} : (!i) -> !i
  return %5 : !i
}

// CHECK-LABEL: @zero_that_stretches
// CHECK: tosa.add
func.func @zero_that_stretches(%x: tensor<1x3xi32>) -> !i {
  %zero = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %0 = tosa.add %x, %zero : (tensor<1x3xi32>, !i) -> !i
  return %0 : !i
}

// CHECK-LABEL: @uniform_constants
// CHECK-DAG: %[[QUOTIENT:.*]] = "tosa.const"() <{values = dense<-3> :
// CHECK-DAG: %[[INVERSE:.*]] = "tosa.const"() <{values = dense<5.000000e-01> :
// CHECK-DAG: %[[TRUE:.*]] = "tosa.const"() <{values = dense<true> :
// CHECK: return %[[QUOTIENT]], %[[INVERSE]], %[[TRUE]]
func.func @uniform_constants() -> (!i, !f, tensor<2x3xi1>) {
  %a = "tosa.const"() <{values = dense<-7> : !i}> : () -> !i
  %b = "tosa.const"() <{values = dense<2> : !i}> : () -> !i
  %0 = tosa.intdiv %a, %b : (!i, !i) -> !i
  %1 = tosa.cast %b : (!i) -> !f
  %2 = tosa.reciprocal %1 : (!f) -> !f
  %3 = tosa.greater %b, %a : (!i, !i) -> tensor<2x3xi1>
  return %0, %2, %3 : !i, !f, tensor<2x3xi1>
}

// CHECK-LABEL: @sum_that_overflows
// CHECK: tosa.add
func.func @sum_that_overflows() -> !i {
  %a = "tosa.const"() <{values = dense<2000000000> : !i}> : () -> !i
  %0 = tosa.add %a, %a : (!i, !i) -> !i
  return %0 : !i
}

// CHECK-LABEL: @equal_to_itself
// CHECK-NEXT: %[[TRUE:.*]] = "tosa.const"() <{values = dense<true> :
// CHECK-NEXT: %[[NO_NAN:.*]] = tosa.equal %arg1, %arg1
// CHECK-NEXT: return %[[TRUE]], %[[NO_NAN]]
func.func @equal_to_itself(%x: !i, %y: !f) -> (tensor<2x3xi1>, tensor<2x3xi1>) {
  %0 = tosa.equal %x, %x : (!i, !i) -> tensor<2x3xi1>
  %1 = tosa.equal %y, %y : (!f, !f) -> tensor<2x3xi1>
  return %0, %1 : tensor<2x3xi1>, tensor<2x3xi1>
}

// CHECK-LABEL: @done_twice
// CHECK-NEXT: %[[ABS:.*]] = tosa.abs %arg0
// CHECK-NEXT: return %[[ABS]]
func.func @done_twice(%x: !f) -> !f {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.negate %x, %z, %z : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %1 = tosa.negate %0, %z, %z : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!f) -> tensor<3x2xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> !f
  %4 = tosa.abs %3 : (!f) -> !f
  %5 = tosa.abs %4 : (!f) -> !f
  return %5 : !f
}

// CHECK-LABEL: @clamps
// CHECK-NEXT: %[[BOTH:.*]] = tosa.clamp %arg0 {max_val = 5 : i32, min_val = 2 : i32}
// CHECK-NEXT: tosa.clamp %[[BOTH]] {max_val = 30 : i32, min_val = 20 : i32}
func.func @clamps(%x: !i) -> !i {
  %0 = tosa.clamp %x {min_val = 0 : i32, max_val = 5 : i32} : (!i) -> !i
  %1 = tosa.clamp %0 {min_val = 2 : i32, max_val = 9 : i32} : (!i) -> !i
  %apart = tosa.clamp %1 {min_val = 20 : i32, max_val = 30 : i32} : (!i) -> !i
  return %apart : !i
}

// CHECK-LABEL: @negated_condition
// CHECK-NEXT: tosa.select %arg0, %arg2, %arg1
func.func @negated_condition(%c: tensor<2x3xi1>, %x: !f, %y: !f) -> !f {
  %0 = tosa.logical_not %c : (tensor<2x3xi1>) -> tensor<2x3xi1>
  %1 = tosa.select %0, %x, %y : (tensor<2x3xi1>, !f, !f) -> !f
  return %1 : !f
}

// CHECK-LABEL: @axis_of_one
// CHECK: %[[ROW:.*]] = tosa.reverse %arg0 {axis = 1 : i32}
// CHECK-NEXT: tosa.reshape %[[ROW]]
func.func @axis_of_one(%x: tensor<1x3xf32>) -> tensor<3x1xf32> {
  %once = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !pair
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %2 = tosa.tile %1, %once : (tensor<1x3xf32>, !pair) -> tensor<1x3xf32>
  %3 = tosa.reverse %2 {axis = 1 : i32} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<1x3xf32>) -> tensor<3x1xf32>
  return %4 : tensor<3x1xf32>
}

// CHECK-LABEL: @parts
// CHECK: %[[ALL:.*]] = tosa.concat %arg0, %arg1, %arg0 {axis = 0 : i32}
// CHECK-NEXT: %[[ACROSS:.*]] = tosa.slice %[[ALL]]
// CHECK-NEXT: return %arg1, %[[ACROSS]]
func.func @parts(%x: !f, %y: !f) -> (!f, !f) {
  %second = tosa.const_shape {values = dense<[2, 0]> : tensor<2xindex>} : () -> !pair
  %between = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !pair
  %size = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !pair
  %0 = tosa.concat %x, %y {axis = 0 : i32} : (!f, !f) -> tensor<4x3xf32>
  %1 = tosa.concat %0, %x {axis = 0 : i32} : (tensor<4x3xf32>, !f) -> tensor<6x3xf32>
  %2 = tosa.slice %1, %second, %size : (tensor<6x3xf32>, !pair, !pair) -> !f
  %3 = tosa.slice %1, %between, %size : (tensor<6x3xf32>, !pair, !pair) -> !f
  return %2, %3 : !f, !f
}

// CHECK-LABEL: @padding_that_is_cut_off
// CHECK: tosa.pad %arg0{{.*}} -> tensor<5xf32>
func.func @padding_that_is_cut_off(%x: tensor<4xf32>, %filler: tensor<1xf32>) -> tensor<3xf32> {
  %ends = tosa.const_shape {values = dense<[4, 9]> : tensor<2xindex>} : () -> !pair
  %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.pad %x, %ends, %filler : (tensor<4xf32>, !pair, tensor<1xf32>) -> tensor<17xf32>
  %1 = tosa.slice %0, %three, %three : (tensor<17xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

!padded = tensor<1x5x4x1xf32>

// Zeros are a convolution's own padding, but not that of a maximum.
// CHECK-LABEL: @padding_before_windows
// CHECK: %[[PADDED:.*]] = tosa.pad
// CHECK: tosa.conv2d %arg0, {{.*}} pad = array<i64: 1, 0, 0, 0>
// CHECK: tosa.max_pool2d %[[PADDED]]
func.func @padding_before_windows(%x: tensor<1x4x4x1xf32>, %w: tensor<1x2x2x1xf32>) -> (tensor<1x4x3x1xf32>, tensor<1x4x3x1xf32>) {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %ends = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %0 = tosa.pad %x, %ends, %z : (tensor<1x4x4x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> !padded
  %1 = tosa.conv2d %0, %w, %z, %z, %z {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (!padded, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x3x1xf32>
  %2 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!padded) -> tensor<1x4x3x1xf32>
  return %1, %2 : tensor<1x4x3x1xf32>, tensor<1x4x3x1xf32>
}
