// RUN: pyopt %s --strip-func-quant-types | filecheck %s --check-prefix=STRIPPED
// RUN: pyopt %s --normalize-quant-types | filecheck %s --check-prefix=NORMAL

!one_block = tensor<4x!quant.uniform<i8:f32:{0:4}, {0.5:3}>>
!single_elements = tensor<2x!quant.uniform<i8:f32:{0:1}, {0.5, 2.0}>>
!pairs = tensor<4x!quant.uniform<i8:f32:{0:2}, {0.5, 2.0}>>

// STRIPPED: @declared(tensor<4xi8>, tensor<2xi8>, tensor<4xi8>)
// NORMAL: @declared(tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<2x!quant.uniform<i8:f32:0, {{.*}}>>, tensor<4x!quant.uniform<i8:f32:{0:2},
func.func private @declared(!one_block, !single_elements, !pairs)

// STRIPPED-LABEL: @defined(%arg0: tensor<4xi8>)
// STRIPPED-NEXT: %[[QUANTIZED:.*]] = quant.scast %arg0
// STRIPPED-NEXT: quant.dcast %[[QUANTIZED]]
func.func @defined(%x: !one_block) -> tensor<4xf32> {
  %0 = quant.dcast %x : !one_block to tensor<4xf32>
  return %0 : tensor<4xf32>
}
