// RUN: pyopt %s --math-expand-ops=ops=clampf,powf 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=SAID < %t

// CHECK:      %[[CAPPED:.*]] = arith.minimumf %arg0, %arg2
// CHECK-NEXT: arith.maximumf %[[CAPPED]], %arg1
// CHECK-NEXT: math.log %arg0
// CHECK:      math.tanh
// SAID: warning: the expansion of 'math.powf' is wrong for a base that is not positive
func.func @only_those_named(%x: f32, %low: f32, %high: f32) -> (f32, f32, f32) {
  %0 = math.clampf %x to [%low, %high] : f32
  %1 = math.powf %x, %low : f32
  %2 = math.tanh %x : f32
  return %0, %1, %2 : f32, f32, f32
}
