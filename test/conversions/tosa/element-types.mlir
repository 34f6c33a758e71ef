// RUN: pyopt %s --tosa-convert-integer-type-to-signless | filecheck %s --check-prefix=SIGNLESS
// RUN: not pyopt %s --tosa-narrow-i64-to-i32 2>&1 | filecheck %s --check-prefix=UNSAFE
// RUN: pyopt %s --tosa-narrow-i64-to-i32=aggressive-rewrite --tosa-narrow-f64-to-f32 | filecheck %s --check-prefix=INSIDE
// RUN: pyopt %s --tosa-narrow-i64-to-i32="aggressive-rewrite convert-function-boundaries" --tosa-narrow-f64-to-f32="aggressive-rewrite convert-function-boundaries" | filecheck %s --check-prefix=WHOLE

// SIGNLESS-LABEL: @unsigned(%arg0: tensor<2xi8>) -> tensor<2xi8>
// SIGNLESS-NEXT: dense<[1, -56]> : tensor<2xi8>
func.func @unsigned(%x: tensor<2xui8>) -> tensor<2xui8> {
  %0 = "tosa.const"() <{values = dense<[1, 200]> : tensor<2xui8>}> : () -> tensor<2xui8>
  %1 = tosa.bitwise_and %x, %0 : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  return %1 : tensor<2xui8>
}

// UNSAFE: error: failed to legalize operation 'tosa.add'
// INSIDE-LABEL: @sum(%arg0: tensor<2xi64>)
// INSIDE: tosa.add {{.*}} -> tensor<2xi32>
// INSIDE-NEXT: tosa.cast {{.*}} -> tensor<2xi64>
// WHOLE-LABEL: @sum(%arg0: tensor<2xi32>) -> tensor<2xi32>
// WHOLE-NEXT: tosa.add
func.func @sum(%x: tensor<2xi64>) -> tensor<2xi64> {
  %0 = tosa.add %x, %x : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// INSIDE-LABEL: @only_moves(%arg0: tensor<2xf64>)
// INSIDE: tosa.reverse {{.*}} -> tensor<2xf32>
// WHOLE-LABEL: @only_moves(%arg0: tensor<2xf32>)
func.func @only_moves(%x: tensor<2xf64>) -> tensor<2xf64> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<2xf64>) -> tensor<2xf64>
  return %0 : tensor<2xf64>
}

// SIGNLESS-LABEL: @not_tensors(%arg0: ui8, %arg1: vector<2xui8>, %arg2: memref<2xf64>)
// WHOLE-LABEL: @not_tensors(%arg0: ui8, %arg1: vector<2xui8>, %arg2: memref<2xf64>)
func.func @not_tensors(%byte: ui8, %bytes: vector<2xui8>, %buffer: memref<2xf64>) {
  return
}
