// RUN: pyopt %s --split-input-file --verify-diagnostics --tosa-attach-target="profiles=pro_int extensions=dynamic,controlflow" --tosa-validate=strict-op-spec-alignment

func.func @other_profile(%a: tensor<2xf32>) {
  // expected-error @below {{illegal: requires [pro_fp] but not enabled in target}}
  %0 = tosa.exp %a : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @missing_extension(%a: tensor<2xi16>) {
  // expected-error @below {{illegal: requires [int16] but not enabled in target}}
  %0 = tosa.clamp %a {min_val = 0 : i16, max_val = 1 : i16} : (tensor<2xi16>) -> tensor<2xi16>
  return
}

// -----

func.func @short_table(%a: tensor<2xi8>, %b: tensor<255xi8>) {
  // expected-error @below {{requires table size of 256, got 255}}
  %0 = tosa.table %a, %b : (tensor<2xi8>, tensor<255xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @shifted_bytes(%a: tensor<2xi8>, %b: tensor<2xi8>) {
  %s = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  // expected-error @below {{requires shift = 0 for all input data types that are not int32_t, but got: 1}}
  %0 = tosa.mul %a, %b, %s : (tensor<2xi8>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi32>
  return
}

// -----

func.func @both_unsigned(%a: tensor<2xi8>, %b: tensor<1xi32>, %c: tensor<1xi8>, %d: tensor<1xi8>, %e: tensor<1xi8>) {
  // expected-error @below {{input and output cannot be both unsigned.}}
  %0 = tosa.rescale %a, %b, %c, %d, %e {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @one_place_twice(%a: tensor<1x4x1xi8>, %b: tensor<1x2x1xi8>) {
  %i = "tosa.const"() <{values = dense<3> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  // expected-error @below {{indices values contain duplicates}}
  %0 = tosa.scatter %a, %i, %b : (tensor<1x4x1xi8>, tensor<1x2xi32>, tensor<1x2x1xi8>) -> tensor<1x4x1xi8>
  return
}

// -----

func.func @offset_too_far(%a: tensor<1x2x2x1xi8>) {
  %s = tosa.const_shape {values = dense<[1, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %o = tosa.const_shape {values = dense<[-2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %z = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error @below {{expect offsetY / scaleYNumerator to be in range [-1, 16), got -2/1}}
  %0 = tosa.resize %a, %s, %o, %z {mode = NEAREST_NEIGHBOR} : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x2x1xi8>
  return
}

// -----

func.func @reads_from_outside(%c: tensor<i1>, %x: tensor<i8>) {
  // expected-error @below {{is not conformant to the TOSA specification. It requires the 'then' region is isolated from above.}}
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<i8> {
    tosa.yield %x : tensor<i8>
  } else {
    tosa.yield %x : tensor<i8>
  }
  return
}
