// RUN: pyopt %s --scf-parallel-loop-tiling="parallel-loop-tile-sizes=4 no-min-max-bounds" --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @guard_tests_the_index_itself(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[LOW:[^:]+]]: {{.*}}, %[[HIGH:[^:]+]]: {{.*}}, %[[STEP:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C4:.*]] = arith.constant 4 : index
// CHECK-NEXT: %[[V0:.*]] = arith.muli %[[STEP]], %[[C4]] : index
// CHECK-NEXT: scf.parallel (%[[ARG5:.*]]) = (%[[LOW]]) to (%[[HIGH]]) step (%[[V0]]) {
// CHECK-NEXT: scf.parallel (%[[ARG6:.*]]) = (%[[C0]]) to (%[[V0]]) step (%[[STEP]]) {
// CHECK-NEXT: %[[V1:.*]] = arith.addi %[[ARG6]], %[[ARG5]] : index
// CHECK-NEXT: %[[TRUE:.*]] = arith.constant true
// CHECK-NEXT: %[[V2:.*]] = arith.addi %[[ARG6]], %[[ARG5]] : index
// CHECK-NEXT: %[[V3:.*]] = arith.cmpi slt, %[[V2]], %[[HIGH]] : index
// CHECK-NEXT: %[[V4:.*]] = arith.andi %[[TRUE]], %[[V3]] : i1
// CHECK-NEXT: scf.if %[[V4]] {
// CHECK-NEXT: memref.store %[[X]], %[[M]][%[[V1]]] : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @guard_tests_the_index_itself(%m: memref<?xf32>, %low: index, %high: index, %step: index, %x: f32) {
  scf.parallel (%i) = (%low) to (%high) step (%step) {
    memref.store %x, %m[%i] : memref<?xf32>
  }
  return
}
