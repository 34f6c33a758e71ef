// RUN: pyopt-translate --mlir-to-cpp %S/../dialects/emitc/ops.mlir | filecheck %s --check-prefix=OPS
// RUN: pyopt-translate --mlir-to-cpp --file-id=header %S/../dialects/emitc/ops.mlir | filecheck %s --check-prefix=FILE
// RUN: pyopt-translate --mlir-to-cpp --declare-variables-at-top %s | filecheck %s
// RUN: not pyopt-translate --mlir-to-cpp %s 2>&1 | filecheck %s --check-prefix=BLOCKS

// OPS: static const int8_t table[2][2] = {1, 2, 3, 4};
// OPS: int32_t v3 = outside(-(-(((v1 - (v1 - (v1 + v2) * v2)) / v2) % v2)));
// OPS: for (int32_t i7 = 1; i7 < v1; i7 += 1) {
// OPS: if (v2) { v6->next++; }
// OPS: show<int8_t>(1.500000000e+00f, v1, 1.00000000000000010e-01, 2.00000e+00f16, INFINITY, 9.9730e+19bf16);
// OPS: } while (count < v1);
// OPS: class Box final {
// OPS-NOT: box.h
// FILE: #include "box.h"
// BLOCKS: with multiple blocks needs variables declared at top
// BLOCKS: pass --declare-variables-at-top

// CHECK:      label2:
// CHECK:        int32_t v6 = v5;
// CHECK-NEXT:   int32_t v7 = v4;
// CHECK-NEXT:   v4 = v6;
// CHECK-NEXT:   v5 = v7;
func.func @swap(%again: i1, %a: i32, %b: i32) -> i32 {
  cf.br ^loop(%a, %b : i32, i32)
^loop(%x: i32, %y: i32):
  cf.cond_br %again, ^loop(%y, %x : i32, i32), ^end
^end:
  return %x : i32
}

// CHECK: (*v1).x = -(-2);
emitc.func @signs(%p: !emitc.ptr<!emitc.opaque<"point">>) {
  %point = dereference %p : !emitc.ptr<!emitc.opaque<"point">>
  %x = "emitc.member"(%point) <{member = "x"}> : (!emitc.lvalue<!emitc.opaque<"point">>) -> !emitc.lvalue<i32>
  %e = expression : () -> i32 {
    %0 = "emitc.constant"() <{value = -2 : i32}> : () -> i32
    %1 = unary_minus %0 : (i32) -> i32
    yield %1 : i32
  }
  assign %e : i32 to %x : <i32>
  return
}
