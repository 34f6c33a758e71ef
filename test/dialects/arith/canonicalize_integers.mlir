// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @constants_wrap(
// CHECK-NEXT: %[[C:.*]] = arith.constant -56 : i8
// CHECK-NEXT: return %[[C]]
func.func @constants_wrap() -> i8 {
  %c = arith.constant 100 : i8
  %sum = arith.addi %c, %c : i8
  return %sum : i8
}

// CHECK-LABEL: @each_division_rounds_its_own_way(
// CHECK-DAG: %[[UP:.*]] = arith.constant -3 : i8
// CHECK-DAG: %[[DOWN:.*]] = arith.constant -4 : i8
// CHECK-DAG: %[[UNSIGNED:.*]] = arith.constant 124 : i8
// CHECK: return %[[UP]], %[[UP]], %[[DOWN]], %[[UNSIGNED]]
func.func @each_division_rounds_its_own_way() -> (i8, i8, i8, i8) {
  %a = arith.constant -7 : i8
  %b = arith.constant 2 : i8
  %to_zero = arith.divsi %a, %b : i8
  %up = arith.ceildivsi %a, %b : i8
  %down = arith.floordivsi %a, %b : i8
  %unsigned = arith.divui %a, %b : i8
  return %to_zero, %up, %down, %unsigned : i8, i8, i8, i8
}

// CHECK-LABEL: @undefined_results_stay(
// CHECK: arith.divui
// CHECK: arith.divsi
// CHECK: arith.shli
func.func @undefined_results_stay() -> (i8, i8, i8) {
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %zero = arith.constant 0 : i8
  %width = arith.constant 8 : i8
  %by_zero = arith.divui %least, %zero : i8
  %overflow = arith.divsi %least, %minus_one : i8
  %too_far = arith.shli %minus_one, %width : i8
  return %by_zero, %overflow, %too_far : i8, i8, i8
}

// CHECK-LABEL: @dense_constants_fold_by_element(
// CHECK-NEXT: arith.constant dense<[3, -6, 0]> : vector<3xi32>
// CHECK-NEXT: return
func.func @dense_constants_fold_by_element() -> vector<3xi32> {
  %a = arith.constant dense<[1, -2, 0]> : vector<3xi32>
  %b = arith.constant dense<3> : vector<3xi32>
  %product = arith.muli %a, %b : vector<3xi32>
  return %product : vector<3xi32>
}

// CHECK-LABEL: @inverse_ops_cancel(
// CHECK-SAME: %[[A:[^:]+]]:
// CHECK-NEXT: return %[[A]], %[[A]]
func.func @inverse_ops_cancel(%a: i32, %b: i32) -> (i32, i32) {
  %sum = arith.addi %b, %a : i32
  %first = arith.subi %sum, %b : i32
  %flipped = arith.xori %a, %b : i32
  %second = arith.xori %b, %flipped : i32
  return %first, %second : i32, i32
}

// CHECK-LABEL: @merged_constants_keep_nsw(
// CHECK-SAME: %[[X:[^:]+]]:
// CHECK-NEXT: %[[C:.*]] = arith.constant 127 : i16
// CHECK-NEXT: arith.addi %[[X]], %[[C]] overflow<nsw> : i16
func.func @merged_constants_keep_nsw(%x: i16) -> i16 {
  %first = arith.constant 120 : i16
  %second = arith.constant 7 : i16
  %partial = arith.addi %x, %first overflow<nsw> : i16
  %total = arith.addi %partial, %second overflow<nsw> : i16
  return %total : i16
}

// For x = -30000 neither sum overflows, but x + -25536 does.
// CHECK-LABEL: @merged_constants_that_wrap_lose_nsw(
// CHECK-SAME: %[[X:[^:]+]]:
// CHECK-NEXT: %[[C:.*]] = arith.constant -25536 : i16
// CHECK-NEXT: arith.addi %[[X]], %[[C]] : i16
func.func @merged_constants_that_wrap_lose_nsw(%x: i16) -> i16 {
  %half = arith.constant 20000 : i16
  %partial = arith.addi %x, %half overflow<nsw> : i16
  %total = arith.addi %partial, %half overflow<nsw> : i16
  return %total : i16
}

// CHECK-LABEL: @division_undoes_only_a_product_that_cannot_wrap(
// CHECK-SAME: %[[A:[^:]+]]:
// CHECK: %[[KEPT:.*]] = arith.divui
// CHECK-NEXT: return %[[A]], %[[KEPT]]
func.func @division_undoes_only_a_product_that_cannot_wrap(%a: i32, %b: i32) -> (i32, i32) {
  %product = arith.muli %a, %b overflow<nsw> : i32
  %signed = arith.divsi %product, %b : i32
  %unsigned = arith.divui %product, %b : i32
  return %signed, %unsigned : i32, i32
}

// CHECK-LABEL: @negated_comparison_has_its_constant_on_the_right(
// CHECK-SAME: %[[X:[^:]+]]:
// CHECK-NEXT: %[[C:.*]] = arith.constant 5 : i32
// CHECK-NEXT: %[[TEST:.*]] = arith.cmpi ule, %[[X]], %[[C]]
// CHECK-NEXT: return %[[TEST]]
func.func @negated_comparison_has_its_constant_on_the_right(%x: i32) -> i1 {
  %five = arith.constant 5 : i32
  %true = arith.constant true
  %test = arith.cmpi ult, %five, %x : i32
  %negated = arith.xori %test, %true : i1
  return %negated : i1
}

// CHECK-LABEL: @choice_of_one_or_zero_is_an_extension(
// CHECK-SAME: %[[FLAG:[^:]+]]:
// CHECK-NEXT: arith.extui %[[FLAG]] : i1 to i32
func.func @choice_of_one_or_zero_is_an_extension(%flag: i1) -> i32 {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i32
  %choice = arith.select %flag, %one, %zero : i32
  return %choice : i32
}

// CHECK-LABEL: @unused_carry_is_not_computed(
// CHECK-NEXT: arith.addi
// CHECK-NEXT: return
func.func @unused_carry_is_not_computed(%a: i32, %b: i32) -> i32 {
  %sum, %carry = arith.addui_extended %a, %b : i32, i1
  return %sum : i32
}

// CHECK-LABEL: @no_constant_of_dynamic_shape(
// CHECK-NEXT: arith.subi
func.func @no_constant_of_dynamic_shape(%t: tensor<?x2xi8>) -> tensor<?x2xi8> {
  %zeros = arith.subi %t, %t : tensor<?x2xi8>
  return %zeros : tensor<?x2xi8>
}
