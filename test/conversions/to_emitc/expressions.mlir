// RUN: pyopt %s --form-expressions | filecheck %s

// CHECK-LABEL: @joined
// CHECK:      expression %arg1, %arg0
// CHECK-NEXT:   unary_minus %arg0
// CHECK-NEXT:   mul
emitc.func @joined(%a: i32, %b: i32) -> i32 {
  %0 = unary_minus %a : (i32) -> i32
  %1 = mul %0, %b : (i32, i32) -> i32
  return %1 : i32
}

// A call stays in its place, a wide literal keeps its type, and a narrow sum its wrapping.
// CHECK-LABEL: @apart
// CHECK-COUNT-4: = expression
emitc.func @apart(%a: ui8) -> i64 {
  %0 = call @apart(%a) : (ui8) -> i64
  %1 = "emitc.constant"() <{value = 1 : i64}> : () -> i64
  %2 = add %a, %a : (ui8, ui8) -> ui8
  %3 = bitwise_left_shift %1, %2 : (i64, ui8) -> i64
  %4 = add %0, %3 : (i64, i64) -> i64
  return %4 : i64
}
