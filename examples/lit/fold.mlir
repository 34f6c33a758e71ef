// RUN: mlir-opt %s --canonicalize | FileCheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// CHECK-LABEL: func.func @adding_zero_does_nothing(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  return %[[ARG0]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @adding_zero_does_nothing(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
