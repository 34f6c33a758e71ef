// RUN: pyopt %s --scf-forall-to-parallel --scf-parallel-for-to-nested-fors --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --scf-forall-to-for --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @forall_becomes_nest(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[N:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C0_0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C4:.*]] = arith.constant 4 : index
// CHECK-NEXT: %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT: %[[C1_1:.*]] = arith.constant 1 : index
// CHECK-NEXT: scf.for %[[ARG3:.*]] = %[[C0]] to %[[N]] step %[[C1]] {
// CHECK-NEXT: scf.for %[[ARG4:.*]] = %[[C0_0]] to %[[C4]] step %[[C1_1]] {
// CHECK-NEXT: memref.store %[[X]], %[[M]][%[[ARG3]], %[[ARG4]]] : memref<?x4xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @forall_becomes_nest(%m: memref<?x4xf32>, %n: index, %x: f32) {
  scf.forall (%i, %j) in (%n, 4) {
    memref.store %x, %m[%i, %j] : memref<?x4xf32>
  }
  return
}

// CHECK-LABEL: @reduction_stays(
// CHECK-SAME: %[[N:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = scf.parallel (%[[ARG1:.*]]) = (%[[N]]) to (%[[N]]) step (%[[N]]) init (%[[N]]) -> index {
// CHECK-NEXT: scf.reduce(%[[ARG1]] : index) {
// CHECK-NEXT: ^bb0(%[[ARG2:.*]]: index, %{{.*}}: index):
// CHECK-NEXT: scf.reduce.return %[[ARG2]] : index
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return %[[V0]] : index
func.func @reduction_stays(%n: index) -> index {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  return %r : index
}
