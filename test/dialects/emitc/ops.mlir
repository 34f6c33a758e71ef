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
    %0 = add %a, %b : (i32, i32) -> i32
    %1 = mul %0, %b : (i32, i32) -> i32
    %2 = sub %a, %1 : (i32, i32) -> i32
    %3 = sub %a, %2 : (i32, i32) -> i32
    %4 = div %3, %b : (i32, i32) -> i32
    %5 = rem %4, %b : (i32, i32) -> i32
    %6 = unary_minus %5 : (i32) -> i32
    %7 = unary_minus %6 : (i32) -> i32
    %8 = call @outside(%7) : (i32) -> i32
    yield %8 : i32
  }
  %f = expression %e, %b : (i32, i32) -> i32 {
    %0 = bitwise_and %e, %b : (i32, i32) -> i32
    %1 = bitwise_or %0, %b : (i32, i32) -> i32
    %2 = bitwise_xor %1, %b : (i32, i32) -> i32
    %3 = bitwise_left_shift %2, %b : (i32, i32) -> i32
    %4 = bitwise_right_shift %3, %b : (i32, i32) -> i32
    %5 = bitwise_not %4 : (i32) -> i32
    %6 = unary_plus %5 : (i32) -> i32
    %k = "emitc.constant"() <{value = -3 : i32}> : () -> i32
    %7 = cmp le, %6, %k : (i32, i32) -> i1
    %8 = logical_not %7 : i1
    %9 = logical_and %8, %b : i1, i32
    %10 = logical_or %9, %b : i1, i32
    %c = cast %b : i32 to i8
    %d = cast %c : i8 to i32
    %11 = conditional %10, %d, %b : i32
    yield %11 : i32
  }
  %g = expression %f, %b : (i32, i32) -> i32 {
    %0 = add %f, %b : (i32, i32) -> i32
    yield %0 : i32
  }
  %h = mul %g, %b : (i32, i32) -> i32
  return %h : i32
}

// CHECK-LABEL: @statements
// CHECK: load %{{.*}} : <i32>
// CHECK: for %{{.*}} = %{{.*}} to %arg0 step %{{.*}} : i32 {
// CHECK: case 4 {
// CHECK: } while {
emitc.func @statements(%n: i32, %c: i1) {
  %one = literal "1" : i32
  %count = get_global @count : !emitc.lvalue<i32>
  %p = address_of %count : !emitc.lvalue<i32>
  %same = dereference %p : !emitc.ptr<i32>
  %old = load %same : <i32>
  %read = apply "*"(%p) : (!emitc.ptr<i32>) -> i32
  %pair = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.lvalue<!emitc.opaque<"pair">>
  %first = "emitc.member"(%pair) <{member = "first"}> : (!emitc.lvalue<!emitc.opaque<"pair">>) -> !emitc.lvalue<i32>
  %next = "emitc.member_of_ptr"(%pair) <{member = "next"}> : (!emitc.lvalue<!emitc.opaque<"pair">>) -> !emitc.lvalue<i32>
  for %i = %one to %n step %one : i32 {
    %element = subscript %p[%i] : (!emitc.ptr<i32>, i32) -> !emitc.lvalue<i32>
    if %c {
      assign %old : i32 to %element : <i32>
    } else {
      assign %read : i32 to %first : <i32>
    }
  }
  switch %n : i32
  case 4 {
    verbatim "if ({}) {{ {}++; }" args %c, %next : i1, !emitc.lvalue<i32>
    yield
  }
  default {
    call_opaque "show"(%n) {args = [1.5 : f32, 0 : index, 0.1 : f64, 2.0 : f16, 0x7F800000 : f32, 1.0e20 : bf16], template_args = [i8]} : (i32) -> ()
  }
  do {
    verbatim "step();"
  } while {
    %more = expression %count, %n : (!emitc.lvalue<i32>, i32) -> i1 {
      %0 = load %count : <i32>
      %1 = cmp lt, %0, %n : (i32, i32) -> i1
      yield %1 : i1
    }
    yield %more : i1
  }
  return
}

// CHECK: emitc.class final @Box {
// CHECK:   emitc.field @size : !emitc.size_t
emitc.class final @Box {
  emitc.field @size : !emitc.size_t
  emitc.field @scale : f32 = 2.0
  emitc.func @get() -> !emitc.size_t {
    %0 = get_field @size : !emitc.size_t
    return %0 : !emitc.size_t
  }
}

// CHECK:      emitc.file "header" {
// CHECK-NEXT:   include "box.h"
emitc.file "header" {
  include "box.h"
}
