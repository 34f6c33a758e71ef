// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @unreachable_constant
// CHECK-NEXT: arith.constant 0 : i32
// CHECK-NEXT: arith.constant 1 : i32
func.func @unreachable_constant() -> (i32, i32) {
  cf.br ^exit
^dead:
  %dead = arith.constant 1 : i32
  return %dead, %dead : i32, i32
^exit:
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  return %zero, %one : i32, i32
}

// CHECK-LABEL: @nan_is_positive
// CHECK-NEXT: arith.constant 0x7FF8000000000000 : f64
func.func @nan_is_positive() -> f64 {
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %0 = arith.subf %infinity, %infinity : f64
  return %0 : f64
}
