// RUN: pyopt %s --allow-unregistered-dialect --split-input-file --sccp | filecheck %s

// CHECK-LABEL: @branch_not_taken_does_not_count(
// CHECK: %[[C:.*]] = arith.constant 6 : i32
// CHECK: return %[[C]]
func.func @branch_not_taken_does_not_count(%x: i32) -> i32 {
  %true = arith.constant true
  %six = arith.constant 6 : i32
  cf.cond_br %true, ^join(%six : i32), ^other
^other:
  cf.br ^join(%x : i32)
^join(%merged: i32):
  return %merged : i32
}

// CHECK-LABEL: @loop_keeps_a_fixed_point_but_not_a_count(
// CHECK: %[[ONE:.*]] = arith.constant 1 : index
// CHECK: %[[LOOP:.*]]:2 = scf.for
// CHECK: return %[[ONE]], %[[LOOP]]#1
func.func @loop_keeps_a_fixed_point_but_not_a_count(%n: index) -> (index, index) {
  %one = arith.constant 1 : index
  %fixed, %count = scf.for %i = %one to %n step %one iter_args(%a = %one, %b = %one) -> (index, index) {
    %square = arith.muli %a, %a : index
    %next = arith.addi %b, %a : index
    scf.yield %square, %next : index, index
  }
  return %fixed, %count : index, index
}

// CHECK-LABEL: @private_function_learns_its_argument(
// CHECK: %[[C:.*]] = arith.constant 8 : i8
// CHECK: return %[[C]]
func.func private @private_function_learns_its_argument(%x: i8) -> i8 {
  %double = arith.addi %x, %x : i8
  return %double : i8
}

// CHECK-LABEL: @public_function_has_other_callers(
// CHECK-NEXT: arith.addi
func.func @public_function_has_other_callers(%x: i8) -> i8 {
  %double = arith.addi %x, %x : i8
  return %double : i8
}

// CHECK-LABEL: @caller_learns_the_result(
// CHECK: %[[C:.*]] = arith.constant 8 : i8
// CHECK: %[[UNKNOWN:.*]] = call @public_function
// CHECK-NEXT: return %[[C]], %[[UNKNOWN]]
func.func @caller_learns_the_result() -> (i8, i8) {
  %four = arith.constant 4 : i8
  %known = call @private_function_learns_its_argument(%four) : (i8) -> i8
  %unknown = call @public_function_has_other_callers(%four) : (i8) -> i8
  return %known, %unknown : i8, i8
}

// CHECK-LABEL: @dialects_share_a_constant(
// CHECK-NEXT: %[[C:.*]] = arith.constant 2 : index
// CHECK-NEXT: return %[[C]], %[[C]]
func.func @dialects_share_a_constant() -> (index, index) {
  %two = arith.constant 2 : index
  %remainder = affine.apply affine_map<(i) -> (i mod 5)>(%two)
  return %two, %remainder : index, index
}

// -----

// CHECK-LABEL: @named_inside_an_unknown_op(
// CHECK-NEXT: arith.muli
func.func private @named_inside_an_unknown_op(%x: i8) -> i8 {
  %square = arith.muli %x, %x : i8
  return %square : i8
}

func.func @registers_a_callback() -> i8 {
  "other.scope"() ({
    "other.register"() {callback = @named_inside_an_unknown_op} : () -> ()
  }) : () -> ()
  %three = arith.constant 3 : i8
  %nine = call @named_inside_an_unknown_op(%three) : (i8) -> i8
  return %nine : i8
}
