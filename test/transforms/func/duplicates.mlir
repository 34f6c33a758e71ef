// RUN: pyopt %s --duplicate-function-elimination | filecheck %s

// CHECK: func.func private @first(
func.func private @first(%a: i8, %b: i8) -> i8 {
  %0 = arith.subi %a, %b : i8
  return %0 : i8
}

// CHECK-NOT: @twin
func.func private @twin(%x: i8, %y: i8) -> i8 {
  %0 = arith.subi %x, %y : i8
  return %0 : i8
}

// CHECK: func.func private @reversed(
func.func private @reversed(%a: i8, %b: i8) -> i8 {
  %0 = arith.subi %b, %a : i8
  return %0 : i8
}

// CHECK: func.func private @outside(i8)
// CHECK: func.func private @elsewhere(i8)
func.func private @outside(i8)
func.func private @elsewhere(i8)

// CHECK: attributes {table = [@first, @reversed]}
// CHECK-NEXT: call @first(
func.func @user(%a: i8) -> i8 attributes {table = [@twin, @reversed]} {
  %0 = call @twin(%a, %a) : (i8, i8) -> i8
  return %0 : i8
}
