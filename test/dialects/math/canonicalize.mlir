// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @halves_round_two_ways(
// CHECK-DAG: %[[AWAY:.*]] = arith.constant -3.000000e+00 : f32
// CHECK-DAG: %[[EVEN:.*]] = arith.constant -2.000000e+00 : f32
// CHECK: return %[[AWAY]], %[[EVEN]]
func.func @halves_round_two_ways() -> (f32, f32) {
  %x = arith.constant -2.5 : f32
  %away = math.round %x : f32
  %even = math.roundeven %x : f32
  return %away, %even : f32, f32
}

// CHECK-LABEL: @ceiling_keeps_the_sign_of_zero(
// CHECK-NEXT: arith.constant -0.000000e+00 : f64
// CHECK-NEXT: return
func.func @ceiling_keeps_the_sign_of_zero() -> f64 {
  %x = arith.constant -0.25 : f64
  %up = math.ceil %x : f64
  return %up : f64
}

// CHECK-LABEL: @roots_fold_by_element(
// CHECK-NEXT: arith.constant dense<[3.000000e+00, 5.000000e-01]> : vector<2xf32>
// CHECK-NEXT: return
func.func @roots_fold_by_element() -> vector<2xf32> {
  %x = arith.constant dense<[9.0, 0.25]> : vector<2xf32>
  %roots = math.sqrt %x : vector<2xf32>
  return %roots : vector<2xf32>
}

// CHECK-LABEL: @argument_outside_the_domain_stays(
// CHECK: math.sqrt
// CHECK: math.log
func.func @argument_outside_the_domain_stays() -> (f32, f32) {
  %x = arith.constant -4.0 : f32
  %root = math.sqrt %x : f32
  %logarithm = math.log %x : f32
  return %root, %logarithm : f32, f32
}

// CHECK-LABEL: @bits_are_counted_in_the_width_of_the_type(
// CHECK-DAG: %[[LEADING:.*]] = arith.constant 7 : i12
// CHECK-DAG: %[[TRAILING:.*]] = arith.constant 3 : i12
// CHECK-DAG: %[[ONES:.*]] = arith.constant 2 : i12
// CHECK: return %[[LEADING]], %[[TRAILING]], %[[ONES]]
func.func @bits_are_counted_in_the_width_of_the_type() -> (i12, i12, i12) {
  %x = arith.constant 24 : i12
  %leading = math.ctlz %x : i12
  %trailing = math.cttz %x : i12
  %ones = math.ctpop %x : i12
  return %leading, %trailing, %ones : i12, i12, i12
}

// CHECK-LABEL: @integer_power_wraps(
// CHECK-NEXT: arith.constant -13 : i8
// CHECK-NEXT: return
func.func @integer_power_wraps() -> i8 {
  %base = arith.constant 3 : i8
  %exponent = arith.constant 5 : i8
  %power = math.ipowi %base, %exponent : i8
  return %power : i8
}

// CHECK-LABEL: @half_precision_round_stays
// CHECK: math.round
func.func @half_precision_round_stays() -> f16 {
  %x = arith.constant 2.5 : f16
  %0 = math.round %x : f16
  return %0 : f16
}
