// RUN: pyopt %s --arith-expand=include-bf16 | filecheck %s --check-prefixes=CHECK,BF16
// RUN: pyopt %s --arith-expand | filecheck %s --check-prefixes=CHECK,PLAIN
// RUN: pyopt %s --arith-expand=include-bf16 --inline | filecheck %s --check-prefix=VALUES

// CHECK-LABEL: @rounded_divisions(
// CHECK-NOT: arith.{{ceil|floor}}div
// CHECK: return
func.func private @rounded_divisions(%a: i8, %b: i8) -> (i8, i8, i8) {
  %up = arith.ceildivsi %a, %b : i8
  %down = arith.floordivsi %a, %b : i8
  %unsigned = arith.ceildivui %a, %b : i8
  return %up, %down, %unsigned : i8, i8, i8
}

// VALUES-LABEL: @least_integer_divides_without_overflow(
// VALUES-DAG: %[[UP:.*]] = arith.constant -42 : i8
// VALUES-DAG: %[[DOWN:.*]] = arith.constant -43 : i8
// VALUES-DAG: %[[UNSIGNED:.*]] = arith.constant 43 : i8
// VALUES: return %[[UP]], %[[DOWN]], %[[UNSIGNED]]
func.func @least_integer_divides_without_overflow() -> (i8, i8, i8) {
  %a = arith.constant -128 : i8
  %b = arith.constant 3 : i8
  %up, %down, %unsigned = call @rounded_divisions(%a, %b) : (i8, i8) -> (i8, i8, i8)
  return %up, %down, %unsigned : i8, i8, i8
}

// CHECK-LABEL: @maximum_is_a_choice(
// CHECK-SAME: %[[A:[^:]+]]: i32, %[[B:[^:]+]]:
// CHECK-NEXT: %[[TEST:.*]] = arith.cmpi ugt, %[[A]], %[[B]]
// CHECK-NEXT: arith.select %[[TEST]], %[[A]], %[[B]]
func.func @maximum_is_a_choice(%a: i32, %b: i32) -> i32 {
  %greater = arith.maxui %a, %b : i32
  return %greater : i32
}

// CHECK-LABEL: @bfloat_is_expanded_on_request(
// PLAIN-NEXT: arith.extf
// BF16-NOT: arith.extf
// BF16: arith.shli
func.func @bfloat_is_expanded_on_request(%x: bf16) -> f32 {
  %wide = arith.extf %x : bf16 to f32
  return %wide : f32
}
