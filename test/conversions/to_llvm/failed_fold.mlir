// RUN: pyopt %s --convert-func-to-llvm | filecheck %s

// The fold first moves the constant right, and then needs an arith.constant, which this pass cannot lower.
// CHECK-LABEL: @a_fold_that_fails_changes_nothing
// CHECK: arith.mului_extended %c1_i32, %arg0
func.func @a_fold_that_fails_changes_nothing(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %low, %high = arith.mului_extended %one, %x : i32
  return %high : i32
}
