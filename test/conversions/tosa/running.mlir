// RUN: pyopt %s --split-input-file --verify-diagnostics --lower-tosa | filecheck %s

// A NaN or an infinity times zero is a NaN.
// CHECK-LABEL: @times_zero
// CHECK: arith.mulf
func.func @times_zero(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %zero, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @no_meaning(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{cannot be lowered}}
  %0 = tosa.custom %x {operator_name = "blur", domain_name = "images", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// expected-error @below {{cannot be run: its value is not in the program}}
ml_program.global private @weights(#ml_program.extern : tensor<2xf32>) : tensor<2xf32>
