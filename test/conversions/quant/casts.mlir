// RUN: pyopt %s --lower-quant-ops | filecheck %s

// CHECK-LABEL: @scalar
// CHECK: arith.divf
// CHECK: arith.addf
// CHECK: arith.fptosi
// CHECK: arith.maxsi
// CHECK: arith.minsi
// CHECK: quant.scast
func.func @scalar(%x: f32) -> !quant.uniform<i8<-7:7>:f32, 0.5:2> {
  %0 = quant.qcast %x : f32 to !quant.uniform<i8<-7:7>:f32, 0.5:2>
  return %0 : !quant.uniform<i8<-7:7>:f32, 0.5:2>
}

!channels = !quant.uniform<u8:f32:1, {0.5:1, 0.25:2}>

// CHECK-LABEL: @unknown_rank
// CHECK: shape.shape_of
// CHECK: "shape.split_at"
// CHECK: shape.num_elements
// CHECK: tensor.reshape {{.*}} -> tensor<?x2x?xi8>
// CHECK: linalg.generic
// CHECK: arith.uitofp
func.func @unknown_rank(%x: tensor<*x!channels>) -> tensor<*xf32> {
  %0 = quant.dcast %x : tensor<*x!channels> to tensor<*xf32>
  return %0 : tensor<*xf32>
}
