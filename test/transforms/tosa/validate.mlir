// RUN: pyopt %s --split-input-file --verify-diagnostics --tosa-validate

func.func @doubles(%a: tensor<2xf64>) {
  // expected-error @below {{is not profile-aligned: element type 'f64' is not legal}}
  %0 = tosa.abs %a : (tensor<2xf64>) -> tensor<2xf64>
  return
}

// -----

func.func @no_such_types(%a: tensor<2xi8>, %b: tensor<2xi8>) {
  // expected-error @below {{illegal: operation operand/result data types did not align with any profile or extension, got}}
  %0 = tosa.add %a, %b : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @shift_at_run_time(%a: tensor<2xi32>, %b: tensor<2xi32>, %c: tensor<1xi8>) {
  // expected-error @below {{expected compile time resolvable constant, but got variable value for operand #2}}
  %0 = tosa.mul %a, %b, %c : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  return
}

// -----

func.func @open_size(%a: tensor<?xf32>) {
  // expected-error @below {{failed level check: operand shape dimension cannot be dynamic when targeting TOSA specification}}
  %0 = tosa.abs %a : (tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @seven_axes(%a: tensor<1x1x1x1x1x1x1xf32>) {
  // expected-error @below {{failed level check: operand rank(shape) <= MAX_RANK}}
  %0 = tosa.abs %a : (tensor<1x1x1x1x1x1x1xf32>) -> tensor<1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @too_many_bytes(%a: tensor<32768x32768xf32>) {
  // expected-error @below {{failed level check: operand tensor size (in bytes) <= (1 << MAX_LOG2_SIZE - 1)}}
  %0 = tosa.abs %a : (tensor<32768x32768xf32>) -> tensor<32768x32768xf32>
  return
}

// -----

func.func @long_stride(%a: tensor<1x2x2x1xf32>) {
  // expected-error @below {{failed level check: stride <= MAX_STRIDE}}
  %0 = tosa.max_pool2d %a {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 9000, 1>} : (tensor<1x2x2x1xf32>) -> tensor<1x1x1x1xf32>
  return
}

// -----

func.func @rounds_twice(%a: tensor<2xi32>) {
  %m = "tosa.const"() <{values = dense<9> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  // expected-error @below {{failed attribute check: rounding_mode = DOUBLE_ROUND requires extension [doubleround]}}
  %0 = tosa.rescale %a, %m, %s, %z, %s {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return
}
