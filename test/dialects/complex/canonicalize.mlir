// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @part_of_negation
// CHECK-NEXT: %[[NEGATED:.*]] = arith.negf %arg1
// CHECK-NEXT: return %[[NEGATED]]
func.func @part_of_negation(%a: f32, %b: f32) -> f32 {
  %z = complex.create %a, %b : complex<f32>
  %0 = complex.neg %z : complex<f32>
  %1 = complex.im %0 : complex<f32>
  return %1 : f32
}

// CHECK-LABEL: @bitcast_through_complex
// CHECK-NEXT: arith.bitcast %arg0 : i64 to f64
func.func @bitcast_through_complex(%x: i64) -> f64 {
  %0 = complex.bitcast %x : i64 to complex<f32>
  %1 = complex.bitcast %0 : complex<f32> to f64
  return %1 : f64
}

// CHECK-LABEL: @bitcast_from_complex
// CHECK-NEXT: complex.bitcast %arg0 : complex<f32> to i64
func.func @bitcast_from_complex(%z: complex<f32>) -> i64 {
  %0 = complex.bitcast %z : complex<f32> to f64
  %1 = arith.bitcast %0 : f64 to i64
  return %1 : i64
}

// No single bitcast goes from one complex type to another.
// CHECK-LABEL: @bitcast_between_complex_types_stays
// CHECK-NEXT: complex.bitcast
// CHECK-NEXT: complex.bitcast
func.func @bitcast_between_complex_types_stays(%z: complex<f32>) -> complex<i32> {
  %0 = complex.bitcast %z : complex<f32> to i64
  %1 = complex.bitcast %0 : i64 to complex<i32>
  return %1 : complex<i32>
}

// The difference is rounded, so adding `b` back need not give `a`.
// CHECK-LABEL: @sum_of_difference_stays
// CHECK-NEXT: complex.sub
// CHECK-NEXT: complex.add
func.func @sum_of_difference_stays(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %0 = complex.sub %a, %b : complex<f32>
  %1 = complex.add %0, %b : complex<f32>
  return %1 : complex<f32>
}

// CHECK-LABEL: @exact_identities
// CHECK-NEXT: return %arg0, %arg0, %arg0, %arg0
func.func @exact_identities(%z: complex<f32>) -> (complex<f32>, complex<f32>, complex<f32>, complex<f32>) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %negative_zero = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %0 = complex.sub %z, %zero : complex<f32>
  %1 = complex.add %z, %negative_zero : complex<f32>
  %2 = complex.add %z, %zero fastmath<nsz> : complex<f32>
  %3 = complex.mul %z, %one fastmath<fast> : complex<f32>
  return %0, %1, %2, %3 : complex<f32>, complex<f32>, complex<f32>, complex<f32>
}

!z = complex<f32>

// CHECK-LABEL: @constants_that_come_back
// CHECK-NEXT: %[[A:.*]] = complex.constant [2.000000e+00 : f32, 0.000000e+00 : f32]
// CHECK-NEXT: return %[[A]], %[[A]], %[[A]], %[[A]]
func.func @constants_that_come_back() -> (!z, !z, !z, !z) {
  %a = complex.constant [2.0 : f32, 0.0 : f32] : !z
  %b = complex.constant [0.5 : f32, 8.0 : f32] : !z
  %difference = complex.sub %a, %b : !z
  %0 = complex.add %b, %difference : !z
  %sum = complex.add %a, %b : !z
  %1 = complex.sub %sum, %b : !z
  %power = complex.exp %a : !z
  %2 = complex.log %power : !z
  %logarithm = complex.log %a : !z
  %3 = complex.exp %logarithm : !z
  return %0, %1, %2, %3 : !z, !z, !z, !z
}

// The sum swallows `a`, its angle is past the branch cut, and the power of `b` overflows.
// CHECK-LABEL: @constants_that_do_not
// CHECK: complex.sub
// CHECK-COUNT-2: complex.log
func.func @constants_that_do_not() -> (!z, !z, !z) {
  %a = complex.constant [1.0 : f32, 4.0 : f32] : !z
  %b = complex.constant [1.0e10 : f32, 0.0 : f32] : !z
  %sum = complex.add %a, %b : !z
  %0 = complex.sub %sum, %b : !z
  %turned = complex.exp %a : !z
  %1 = complex.log %turned : !z
  %huge = complex.exp %b : !z
  %2 = complex.log %huge : !z
  return %0, %1, %2 : !z, !z, !z
}
