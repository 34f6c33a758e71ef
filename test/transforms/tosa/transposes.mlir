// RUN: pyopt %s --tosa-make-broadcastable --tosa-reduce-transposes | filecheck %s

!wide = tensor<2x3xf32>
!tall = tensor<3x2xf32>

// CHECK-LABEL: @cancel
// CHECK-NEXT: %[[BIAS:.*]] = "tosa.const"() {{.*}} -> tensor<1x3xf32>
// CHECK-NEXT: %[[EXP:.*]] = tosa.exp %arg0
// CHECK-NEXT: %[[SUM:.*]] = tosa.add %[[EXP]], %[[BIAS]]
// CHECK-NEXT: return %[[SUM]]
func.func @cancel(%x: !wide) -> !wide {
  %bias = "tosa.const"() <{values = dense<[[1.0], [2.0], [3.0]]> : tensor<3x1xf32>}> : () -> tensor<3x1xf32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!wide) -> !tall
  %1 = tosa.exp %0 : (!tall) -> !tall
  %2 = tosa.add %1, %bias : (!tall, tensor<3x1xf32>) -> !tall
  %3 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (!tall) -> !wide
  return %3 : !wide
}

// CHECK-LABEL: @needed_in_both_layouts
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.exp
// CHECK-NEXT: tosa.transpose
func.func @needed_in_both_layouts(%x: !wide) -> (!wide, !tall) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!wide) -> !tall
  %1 = tosa.exp %0 : (!tall) -> !tall
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!tall) -> !wide
  return %2, %1 : !wide, !tall
}

// CHECK-LABEL: @a_resource_keeps_its_layout
// CHECK: dense_resource<bias>
// CHECK-COUNT-2: tosa.transpose
func.func @a_resource_keeps_its_layout(%x: !wide) -> !wide {
  %bias = "tosa.const"() <{values = dense_resource<bias> : tensor<3x1xf32>}> : () -> tensor<3x1xf32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!wide) -> !tall
  %1 = tosa.add %0, %bias : (!tall, tensor<3x1xf32>) -> !tall
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!tall) -> !wide
  return %2 : !wide
}

{-# dialect_resources: {builtin: {bias: "0x040000000000803F0000004000004040"}} #-}
