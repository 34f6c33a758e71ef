// RUN: pyopt %s --split-input-file --verify-diagnostics

// expected-error @below {{illegal storage type size: 64}}
func.func private @too_wide(!quant.any<i64>)

// -----

// expected-error @below {{illegal storage min and storage max: (5:5)}}
func.func private @empty_range(!quant.any<i8<5:5>>)

// -----

// expected-error @below {{illegal storage type maximum: 16}}
func.func private @beyond_storage(!quant.uniform<u4<0:16>:f32, 1.0>)

// -----

// expected-error @below {{scale 0.000000e+00 out of expressed type range [5.960464e-08, 6.550400e+04]}}
func.func private @zero_scale(!quant.uniform<i8:f16, 0.0>)

// -----

// expected-error @below {{tensor literal is invalid; ranks are not consistent between elements}}
func.func private @ragged_scales(!quant.uniform<i8:f32:{0:1}, {{1.0, 2.0}, {3.0}}>)

// -----

// expected-error @below {{illegal block size: 0}}
func.func private @empty_block(!quant.uniform<i8:f32:{0:0}, {1.0}>)

// -----

// expected-error @below {{illegal min and max: (1.000000e+00:-1.000000e+00)}}
func.func private @reversed_range(!quant.calibrated<f32<1.0:-1.0>>)

// -----

// expected-error @below {{unknown quantized type linear}}
func.func private @unknown_kind(!quant.linear<i8>)

// -----

func.func @other_floats(%x: f16) {
  // expected-error @below {{expressed type in quantized type expected to match float type}}
  %0 = quant.qcast %x : f16 to !quant.uniform<i8:f32, 0.5>
  return
}

// -----

func.func @other_shape(%x: tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error @below {{failed to verify that input and result are both scalars or both tensors with matching shape}}
  %0 = quant.dcast %x : tensor<2x!quant.uniform<i8:f32, 0.5>> to tensor<3xf32>
  return
}

// -----

func.func @other_integers(%x: i16) {
  // expected-error @below {{storage type in quantized type expected to match integer type}}
  %0 = quant.scast %x : i16 to !quant.uniform<i8:f32, 0.5>
  return
}

// -----

func.func @only_integers(%x: i8) {
  // expected-error @below {{failed to verify that input must be integer and result must be quantized, or vice versa}}
  %0 = quant.scast %x : i8 to i8
  return
}

// -----

func.func @too_few_scales(%x: tensor<3xf32>) {
  // expected-error @below {{quantized dimension size does not match number of scales}}
  %0 = quant.qcast %x : tensor<3xf32> to tensor<3x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
  return
}

// -----

func.func @partial_block(%x: tensor<5xf32>) {
  // expected-error @below {{tensor dimension size 5 at axis 0 must be divisible by the corresponding block size 2}}
  %0 = quant.qcast %x : tensor<5xf32> to tensor<5x!quant.uniform<i8:f32:{0:2}, {1.0, 2.0}>>
  return
}
