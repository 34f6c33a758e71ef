// RUN: pyopt %s --tosa-to-tensor --tosa-to-scf --tosa-to-mlprogram --tosa-to-arith | filecheck %s
// RUN: pyopt %s --tosa-to-arith=include-apply-rescale | filecheck %s --check-prefix=WIDE
// RUN: pyopt %s --tosa-to-arith="include-apply-rescale use-32-bit" | filecheck %s --check-prefix=NARROW

// CHECK: ml_program.global private mutable @total(dense<0> : tensor<2xi8>) : tensor<2xi8>
// CHECK: %[[OLD:.*]] = ml_program.global_load @total
// CHECK: ml_program.global_store @total = %[[OLD]]
tosa.variable @total = dense<0> : tensor<2xi8>
func.func @variable() {
  %0 = tosa.variable_read @total : tensor<2xi8>
  tosa.variable_write @total, %0 : tensor<2xi8>
  return
}

!pair = !tosa.shape<2>

// CHECK-LABEL: @layouts
// CHECK: tensor.collapse_shape %arg0 {{..}}0, 1]]
// CHECK: tensor.expand_shape {{.*}} output_shape [4, 3]
// CHECK: tensor.extract_slice %{{.*}}[1, 1] [3, 2] [1, 1]
// CHECK: tensor.pad
// CHECK-COUNT-2: tensor.insert_slice
func.func @layouts(%x: tensor<2x6xf32>, %filler: tensor<1xf32>) -> tensor<8x4xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !pair
  %start = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !pair
  %size = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !pair
  %ends = tosa.const_shape {values = dense<[1, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.reshape %x, %shape : (tensor<2x6xf32>, !pair) -> tensor<4x3xf32>
  %1 = tosa.slice %0, %start, %size : (tensor<4x3xf32>, !pair, !pair) -> tensor<3x2xf32>
  %2 = tosa.pad %1, %ends, %filler : (tensor<3x2xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<4x4xf32>
  %3 = tosa.concat %2, %2 {axis = 0 : i32} : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<8x4xf32>
  return %3 : tensor<8x4xf32>
}

// CHECK-LABEL: @control
// CHECK: arith.constant dense<9> : tensor<i32>
// CHECK: scf.while
// CHECK: tosa.greater
// CHECK: scf.condition
// CHECK: scf.if
func.func @control(%start: tensor<i32>, %c: tensor<i1>) -> tensor<i32> {
  %limit = "tosa.const"() <{values = dense<9> : tensor<i32>}> : () -> tensor<i32>
  %0 = tosa.while_loop (%n = %start) : (tensor<i32>) -> tensor<i32> {
    %go = tosa.greater %limit, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%n: tensor<i32>):
    %next = tosa.cond_if %c : tensor<i1> -> tensor<i32> {
      tosa.yield %limit : tensor<i32>
    } else {
      %twice = tosa.add %n, %n : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %twice : tensor<i32>
    }
    tosa.yield %next : tensor<i32>
  }
  return %0 : tensor<i32>
}

// CHECK-LABEL: @scale
// CHECK-NEXT: tosa.apply_scale
// WIDE-LABEL: @scale
// WIDE: arith.muli {{.*}} : i64
// NARROW-LABEL: @scale
// NARROW-NOT: i64
// NARROW: arith.mulsi_extended
func.func @scale(%x: i32, %factor: i32, %shift: i8) -> i32 {
  %0 = tosa.apply_scale %x, %factor, %shift {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  return %0 : i32
}
