// RUN: pyopt %s --convert-math-to-emitc --convert-memref-to-emitc --convert-scf-to-emitc --convert-arith-to-emitc \
// RUN:   --convert-func-to-emitc | filecheck %s

// CHECK: emitc.include <"stdlib.h">
// CHECK: emitc.include <"string.h">
// CHECK: emitc.global static const @weights : !emitc.array<2xf32> = dense<
memref.global "private" constant @weights : memref<2xf32> = dense<[0.5, 2.0]>

// CHECK-LABEL: emitc.func @buffers
// CHECK: call_opaque "malloc"
// CHECK: call_opaque "memcpy"
// CHECK: subscript
// CHECK: call_opaque "sinf"
// CHECK: assign
func.func @buffers(%i: index) {
  %weights = memref.get_global @weights : memref<2xf32>
  %heap = memref.alloc() : memref<2xf32>
  %stack = memref.alloca() : memref<2xf32>
  memref.copy %weights, %heap : memref<2xf32> to memref<2xf32>
  %x = memref.load %heap[%i] : memref<2xf32>
  %y = math.sin %x : f32
  memref.store %y, %stack[%i] : memref<2xf32>
  return
}

// CHECK-LABEL: emitc.func @signed_indices
// CHECK: switch
// CHECK: div {{.*}} -> !emitc.ptrdiff_t
func.func @signed_indices(%a: index, %b: index) -> index {
  %r = scf.index_switch %a -> index
  case 1 { scf.yield %b : index }
  default {
    %q = arith.divsi %a, %b : index
    scf.yield %q : index
  }
  return %r : index
}
