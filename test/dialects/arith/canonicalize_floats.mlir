// RUN: pyopt %s --canonicalize | filecheck %s

// -0.0 + 0.0 is 0.0, so only a negative zero is neutral.
// CHECK-LABEL: @only_negative_zero_is_neutral(
// CHECK-SAME: %[[X:[^:]+]]:
// CHECK: %[[KEPT:.*]] = arith.addf
// CHECK-NEXT: return %[[X]], %[[KEPT]]
func.func @only_negative_zero_is_neutral(%x: f32) -> (f32, f32) {
  %negative = arith.constant -0.0 : f32
  %positive = arith.constant 0.0 : f32
  %same = arith.addf %x, %negative : f32
  %other = arith.addf %x, %positive : f32
  return %same, %other : f32, f32
}

// CHECK-LABEL: @sum_rounds_to_even_in_its_own_format(
// CHECK-NEXT: arith.constant 2.052000e+03 : f16
// CHECK-NEXT: return
func.func @sum_rounds_to_even_in_its_own_format() -> f16 {
  %a = arith.constant 2048.0 : f16
  %b = arith.constant 3.0 : f16
  %sum = arith.addf %a, %b : f16
  return %sum : f16
}

// CHECK-LABEL: @product_with_zero_needs_both_flags(
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: %[[KEPT:.*]] = arith.mulf {{.*}} fastmath<nnan>
// CHECK-NEXT: return %[[ZERO]], %[[KEPT]]
func.func @product_with_zero_needs_both_flags(%x: f64) -> (f64, f64) {
  %zero = arith.constant 0.0 : f64
  %both = arith.mulf %x, %zero fastmath<nnan,nsz> : f64
  %one = arith.mulf %x, %zero fastmath<nnan> : f64
  return %both, %one : f64, f64
}

// CHECK-LABEL: @nan_decides_a_comparison(
// CHECK-DAG: %[[FALSE:.*]] = arith.constant false
// CHECK-DAG: %[[TRUE:.*]] = arith.constant true
// CHECK: return %[[FALSE]], %[[TRUE]]
func.func @nan_decides_a_comparison(%x: f32) -> (i1, i1) {
  %nan = arith.constant 0x7FC00000 : f32
  %ordered = arith.cmpf olt, %x, %nan : f32
  %unordered = arith.cmpf ult, %x, %nan : f32
  return %ordered, %unordered : i1, i1
}

// CHECK-LABEL: @converted_integer_is_compared_as_one(
// CHECK-SAME: %[[N:[^:]+]]:
// CHECK-NEXT: %[[C:.*]] = arith.constant 2 : i16
// CHECK-NEXT: arith.cmpi sle, %[[N]], %[[C]]
func.func @converted_integer_is_compared_as_one(%n: i16) -> i1 {
  %bound = arith.constant 2.5 : f32
  %x = arith.sitofp %n : i16 to f32
  %test = arith.cmpf olt, %x, %bound : f32
  return %test : i1
}
