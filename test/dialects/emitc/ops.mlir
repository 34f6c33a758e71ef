// RUN: pyopt %s --mlir-print-op-generic | pyopt | pyopt | filecheck %s

// CHECK: emitc.include <"stdint.h">
emitc.include <"stdint.h">
// CHECK: emitc.global static const @table : !emitc.array<2x2xi8> = dense<
emitc.global static const @table : !emitc.array<2x2xi8> = dense<[[1, 2], [3, 4]]>
emitc.global @count : i32 = 7
emitc.declare_func @operators
// CHECK: emitc.func private @outside(i32) -> i32 attributes {specifiers = ["extern"]}
emitc.func private @outside(i32) -> i32 attributes {specifiers = ["extern"]}

// CHECK-LABEL: emitc.func @operators
// CHECK:      expression %arg0, %arg1 noinline : (i32, i32) -> i32 {
// CHECK-NEXT:   add %arg0, %arg1
emitc.func @operators(%a: i32, %b: i32) -> i32 attributes {specifiers = ["static", "inline"]} {
  %e = expression %a, %b noinline : (i32, i32) -> i32 {
    %0 = emitc.add %a, %b : (i32, i32) -> i32
    %1 = emitc.mul %0, %b : (i32, i32) -> i32
    %2 = emitc.sub %a, %1 : (i32, i32) -> i32
    %3 = emitc.sub %a, %2 : (i32, i32) -> i32
    %4 = emitc.div %3, %b : (i32, i32) -> i32
    %5 = emitc.rem %4, %b : (i32, i32) -> i32
    %6 = emitc.unary_minus %5 : (i32) -> i32
    %7 = emitc.unary_minus %6 : (i32) -> i32
    %8 = emitc.call @outside(%7) : (i32) -> i32
    emitc.yield %8 : i32
  }
  %f = expression %e, %b : (i32, i32) -> i32 {
    %0 = emitc.bitwise_and %e, %b : (i32, i32) -> i32
    %1 = emitc.bitwise_or %0, %b : (i32, i32) -> i32
    %2 = emitc.bitwise_xor %1, %b : (i32, i32) -> i32
    %3 = emitc.bitwise_left_shift %2, %b : (i32, i32) -> i32
    %4 = emitc.bitwise_right_shift %3, %b : (i32, i32) -> i32
    %5 = emitc.bitwise_not %4 : (i32) -> i32
    %6 = emitc.unary_plus %5 : (i32) -> i32
    %k = "emitc.constant"() <{value = -3 : i32}> : () -> i32
    %7 = emitc.cmp le, %6, %k : (i32, i32) -> i1
    %8 = emitc.logical_not %7 : i1
    %9 = emitc.logical_and %8, %b : i1, i32
    %10 = emitc.logical_or %9, %b : i1, i32
    %c = emitc.cast %b : i32 to i8
    %d = emitc.cast %c : i8 to i32
    %11 = emitc.conditional %10, %d, %b : i32
    emitc.yield %11 : i32
  }
  %g = expression %f, %b : (i32, i32) -> i32 {
    %0 = emitc.add %f, %b : (i32, i32) -> i32
    emitc.yield %0 : i32
  }
  %h = emitc.mul %g, %b : (i32, i32) -> i32
  emitc.return %h : i32
}

// CHECK-LABEL: @statements
// CHECK: load %{{.*}} : <i32>
// CHECK: for %{{.*}} = %{{.*}} to %arg0 step %{{.*}} : i32 {
// CHECK: case 4 {
// CHECK: } while {
emitc.func @statements(%n: i32, %c: i1) {
  %one = emitc.literal "1" : i32
  %count = emitc.get_global @count : !emitc.lvalue<i32>
  %p = emitc.address_of %count : !emitc.lvalue<i32>
  %same = emitc.dereference %p : !emitc.ptr<i32>
  %old = emitc.load %same : <i32>
  %read = emitc.apply "*"(%p) : (!emitc.ptr<i32>) -> i32
  %pair = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.lvalue<!emitc.opaque<"pair">>
  %first = "emitc.member"(%pair) <{member = "first"}> : (!emitc.lvalue<!emitc.opaque<"pair">>) -> !emitc.lvalue<i32>
  %next = "emitc.member_of_ptr"(%pair) <{member = "next"}> : (!emitc.lvalue<!emitc.opaque<"pair">>) -> !emitc.lvalue<i32>
  emitc.for %i = %one to %n step %one : i32 {
    %element = emitc.subscript %p[%i] : (!emitc.ptr<i32>, i32) -> !emitc.lvalue<i32>
    emitc.if %c {
      emitc.assign %old : i32 to %element : <i32>
    } else {
      emitc.assign %read : i32 to %first : <i32>
    }
  }
  emitc.switch %n : i32
  case 4 {
    verbatim "if ({}) {{ {}++; }" args %c, %next : i1, !emitc.lvalue<i32>
    emitc.yield
  }
  default {
    emitc.call_opaque "show"(%n) {args = [1.5 : f32, 0 : index, 0.1 : f64, 2.0 : f16, 0x7F800000 : f32, 1.0e20 : bf16], template_args = [i8]} : (i32) -> ()
  }
  do {
    verbatim "step();"
  } while {
    %more = expression %count, %n : (!emitc.lvalue<i32>, i32) -> i1 {
      %0 = emitc.load %count : <i32>
      %1 = emitc.cmp lt, %0, %n : (i32, i32) -> i1
      emitc.yield %1 : i1
    }
    emitc.yield %more : i1
  }
  emitc.return
}

// CHECK: emitc.class final @Box {
// CHECK:   emitc.field @size : !emitc.size_t
emitc.class final @Box {
  emitc.field @size : !emitc.size_t
  emitc.field @scale : f32 = 2.0
  emitc.func @get() -> !emitc.size_t {
    %0 = emitc.get_field @size : !emitc.size_t
    emitc.return %0 : !emitc.size_t
  }
}

// CHECK:      emitc.file "header" {
// CHECK-NEXT:   include "box.h"
emitc.file "header" {
  include "box.h"
}
