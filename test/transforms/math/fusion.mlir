// RUN: pyopt %s --math-uplift-to-fma --math-sincos-fusion | filecheck %s

// CHECK-LABEL: @only_under_contract(
// CHECK-NEXT: math.fma %arg0, %arg1, %arg2 fastmath<contract>
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.addf
func.func @only_under_contract(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %loose = arith.mulf %a, %b fastmath<fast> : f32
  %fused = arith.addf %c, %loose fastmath<contract> : f32
  %exact = arith.mulf %a, %c : f32
  %apart = arith.addf %exact, %b fastmath<contract> : f32
  return %fused, %apart : f32, f32
}

// CHECK-LABEL: @only_of_one_angle(
// CHECK-NEXT: %[[SIN:.*]], %[[COS:.*]] = math.sincos %arg0
// CHECK-NEXT: %[[OTHER:.*]] = math.sin %arg1
// CHECK-NEXT: return %[[COS]], %[[SIN]], %[[OTHER]]
func.func @only_of_one_angle(%a: f32, %b: f32) -> (f32, f32, f32) {
  %0 = math.cos %a : f32
  %1 = math.sin %a : f32
  %2 = math.sin %b : f32
  return %0, %1, %2 : f32, f32, f32
}
