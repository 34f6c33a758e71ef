// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s
// RUN: pyopt %s --canonicalize | filecheck %s --check-prefix=FOLDED

// CHECK: @any(!quant.any<u4>, !quant.any<i8<-7:7>:f16>)
func.func private @any(!quant.any<u4>, !quant.any<i8<-7:7>:f16>)
// CHECK: @calibrated(!quant.calibrated<f32<-5.000000e-01:2.000000e+00>>)
func.func private @calibrated(!quant.calibrated<f32<-0.5:2.0>>)
// CHECK: @uniform(!quant.uniform<i8:f32, 2.500000e-01:-3>)
func.func private @uniform(!quant.uniform<i8<-128:127>:f32, 0.25:-3>)
// CHECK: @per_axis(tensor<2x!quant.uniform<u8:f32:0, {1.000000e+00,2.000000e+00:9}>>)
func.func private @per_axis(tensor<2x!quant.uniform<u8:f32:0, {1.0:0, 2.0:9}>>)
// CHECK: @in_blocks(tensor<4x!quant.uniform<i4:f16:{0:2}, {1.000000e+00:1, 2.000000e+00}>>)
func.func private @in_blocks(tensor<4x!quant.uniform<i4:f16:{0:2}, {1.0:1, 2.0}>>)

!halves = !quant.uniform<i8:f32, 0.5>
!quarters = !quant.uniform<i8:f32, 0.25>

// FOLDED-LABEL: @there_and_back
// FOLDED-NEXT: return %arg0
func.func @there_and_back(%x: !halves) -> !halves {
  // CHECK: quant.dcast %arg0 : !quant.uniform<i8:f32, 5.000000e-01> to f32
  %0 = quant.dcast %x : !halves to f32
  // CHECK: quant.qcast %0 : f32 to !quant.uniform
  %1 = quant.qcast %0 : f32 to !halves
  // CHECK: quant.scast %1 : !quant.uniform<i8:f32, 5.000000e-01> to i8
  %2 = quant.scast %1 : !halves to i8
  %3 = quant.scast %2 : i8 to !halves
  return %3 : !halves
}

// FOLDED-LABEL: @to_another_scale
// FOLDED-NEXT: quant.dcast
// FOLDED-NEXT: quant.qcast
func.func @to_another_scale(%x: !halves) -> !quarters {
  %0 = quant.dcast %x : !halves to f32
  %1 = quant.qcast %0 : f32 to !quarters
  return %1 : !quarters
}
