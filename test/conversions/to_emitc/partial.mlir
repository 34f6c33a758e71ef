// RUN: pyopt %s --convert-to-emitc | filecheck %s
// RUN: not pyopt %s --convert-arith-to-emitc 2>&1 | filecheck %s --check-prefix=STRICT

// CHECK-LABEL: func.func @two_results
// CHECK: arith.addi
// STRICT: failed to legalize operation 'arith.addi'
func.func @two_results(%a: i3, %b: i3) -> (i3, i3) {
  %0 = arith.addi %a, %b : i3
  return %0, %a : i3, i3
}

// CHECK-LABEL: emitc.func @jump
// CHECK-NEXT: cf.br ^bb1(%arg0 : !emitc.size_t)
func.func @jump(%a: index) -> index {
  cf.br ^next(%a : index)
^next(%b: index):
  return %b : index
}
