// RUN: pyopt %s --tosa-infer-shapes | filecheck %s

!any = tensor<*xf32>

// CHECK-LABEL: @chain
// CHECK: tosa.add {{.*}} -> tensor<4x3xf32>
// CHECK: tosa.transpose {{.*}} -> tensor<3x4xf32>
// CHECK: tosa.concat {{.*}} -> tensor<6x4xf32>
// CHECK: %[[SUM:.*]] = tosa.reduce_sum {{.*}} -> tensor<6x1xf32>
// CHECK: tensor.cast %[[SUM]] : tensor<6x1xf32> to tensor<*xf32>
func.func @chain(%column: tensor<4x1xf32>, %row: tensor<1x3xf32>) -> !any {
  %0 = tosa.add %column, %row : (tensor<4x1xf32>, tensor<1x3xf32>) -> !any
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (!any) -> !any
  %2 = tosa.concat %1, %1 {axis = 0 : i32} : (!any, !any) -> !any
  %3 = tosa.reduce_sum %2 {axis = 1 : i32} : (!any) -> !any
  return %3 : !any
}

// CHECK-LABEL: @nothing_known
// CHECK-NEXT: tosa.exp %arg0 : (tensor<*xf32>) -> tensor<*xf32>
func.func @nothing_known(%x: !any) -> !any {
  %0 = tosa.exp %x : (!any) -> !any
  return %0 : !any
}

// CHECK-LABEL: @loop_that_grows
// CHECK: tosa.while_loop {{.*}} -> tensor<?x3xf32>
func.func @loop_that_grows(%x: tensor<2x3xf32>, %go: tensor<i1>) -> !any {
  %0 = tosa.while_loop (%a = %x) : (tensor<2x3xf32>) -> !any {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: !any):
    %longer = tosa.concat %a, %a {axis = 0 : i32} : (!any, !any) -> !any
    tosa.yield %longer : !any
  }
  return %0 : !any
}
