// RUN: pyopt %s --convert-elementwise-to-linalg --linalg-fuse-elementwise-ops=resolve-dims | filecheck %s

// CHECK:      linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.addf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: linalg.yield
// CHECK-NOT:  linalg.generic
func.func @chain(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %a, %b : tensor<?xf32>
  %1 = arith.mulf %0, %a : tensor<?xf32>
  return %1 : tensor<?xf32>
}
