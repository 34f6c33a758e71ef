// RUN: pyopt %s --split-input-file --verify-diagnostics --pass-pipeline="builtin.module(func.func(tosa-to-linalg{aggressive-reduce-constant disable-tosa-decompositions}))" | filecheck %s

// CHECK: #[[ROW:.*]] = affine_map<(d0, d1) -> (0, d1)>
// CHECK-LABEL: @stretched
// CHECK: linalg.generic {indexing_maps = [#{{.*}}, #[[ROW]], #
// CHECK: arith.subf
func.func @stretched(%x: tensor<2x3xf32>, %row: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.sub %x, %row : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @perhaps_stretched
// CHECK: arith.maxui
// CHECK-COUNT-2: scf.if
// CHECK: arith.addi
func.func @perhaps_stretched(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %0 = tosa.add %x, %y : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @reductions
// CHECK: linalg.reduce {{.*}} dimensions = [1]
// CHECK: tensor.expand_shape
// CHECK: linalg.index 0
// CHECK: arith.cmpi sgt
func.func @reductions(%x: tensor<2x3xi32>) -> tensor<1xi32> {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x1xi32>
  %1 = tosa.argmax %0 {axis = 0 : i32} : (tensor<2x1xi32>) -> tensor<1xi32>
  return %1 : tensor<1xi32>
}

// CHECK-LABEL: @bound_of_unsigned
// CHECK: %[[HIGH:.*]] = arith.constant -56 : i8
// CHECK: arith.minui %[[HIGH]]
func.func @bound_of_unsigned(%x: tensor<2xui8>) -> tensor<2xui8> {
  %0 = tosa.clamp %x {min_val = 1 : ui8, max_val = 200 : ui8} : (tensor<2xui8>) -> tensor<2xui8>
  return %0 : tensor<2xui8>
}

// -----

func.func @unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{failed to legalize operation 'tosa.exp'}}
  %0 = tosa.exp %x : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
