// RUN: pyopt %s --tosa-arith-const-to-tosa-const --tosa-layerwise-constant-fold | filecheck %s --check-prefixes=CHECK,CAREFUL
// RUN: pyopt %s --tosa-arith-const-to-tosa-const --tosa-layerwise-constant-fold=aggressive-reduce-constant | filecheck %s --check-prefixes=CHECK,EAGER

// CHECK-LABEL: @whole_tensors
// CHECK-NEXT: "tosa.const"() <{values = dense<{{..}}1.000000e+00, 2.500000e-01], [5.000000e-01, 1.250000e-01]]>
// CHECK-NEXT: return
func.func @whole_tensors() -> tensor<2x2xf32> {
  %0 = arith.constant dense<[[1.0, 2.0], [4.0, 8.0]]> : tensor<2x2xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = tosa.reciprocal %1 : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @shared
// CAREFUL: tosa.reduce_product
// EAGER: dense<-30>
func.func @shared() -> (tensor<3xi32>, tensor<1xi32>) {
  %0 = "tosa.const"() <{values = dense<[2, -3, 5]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %1 = tosa.reduce_product %0 {axis = 0 : i32} : (tensor<3xi32>) -> tensor<1xi32>
  return %0, %1 : tensor<3xi32>, tensor<1xi32>
}

// CHECK-LABEL: @no_tensor
// CHECK-NEXT: arith.constant 1 : i32
func.func @no_tensor() -> i32 {
  %0 = arith.constant 1 : i32
  return %0 : i32
}
