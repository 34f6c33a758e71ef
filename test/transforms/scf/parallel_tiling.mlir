// RUN: pyopt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=4 --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @last_tile_is_cut_short(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[LOW:[^:]+]]: {{.*}}, %[[HIGH:[^:]+]]: {{.*}}, %[[STEP:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C4:.*]] = arith.constant 4 : index
// CHECK-NEXT: %[[V0:.*]] = arith.muli %[[STEP]], %[[C4]] : index
// CHECK-NEXT: scf.parallel (%[[ARG5:.*]]) = (%[[LOW]]) to (%[[HIGH]]) step (%[[V0]]) {
// CHECK-NEXT: %[[V1:.*]] = affine.min affine_map<(d0, d1, d2) -> (d0, d1 - d2)>(%[[V0]], %[[HIGH]], %[[ARG5]])
// CHECK-NEXT: scf.parallel (%[[ARG6:.*]]) = (%[[C0]]) to (%[[V1]]) step (%[[STEP]]) {
// CHECK-NEXT: %[[V2:.*]] = arith.addi %[[ARG6]], %[[ARG5]] : index
// CHECK-NEXT: memref.store %[[X]], %[[M]][%[[V2]]] : memref<?xf32>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @last_tile_is_cut_short(%m: memref<?xf32>, %low: index, %high: index, %step: index, %x: f32) {
  scf.parallel (%i) = (%low) to (%high) step (%step) {
    memref.store %x, %m[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @whole_tiles_need_no_minimum(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT: %[[C8:.*]] = arith.constant 8 : index
// CHECK-NEXT: %[[C0_0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C4:.*]] = arith.constant 4 : index
// CHECK-NEXT: %[[V0:.*]] = arith.muli %[[C1]], %[[C4]] : index
// CHECK-NEXT: scf.parallel (%[[ARG2:.*]]) = (%[[C0]]) to (%[[C8]]) step (%[[V0]]) {
// CHECK-NEXT: scf.parallel (%[[ARG3:.*]]) = (%[[C0_0]]) to (%[[V0]]) step (%[[C1]]) {
// CHECK-NEXT: %[[V1:.*]] = arith.addi %[[ARG3]], %[[ARG2]] : index
// CHECK-NEXT: memref.store %[[X]], %[[M]][%[[V1]]] : memref<8xf32>
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @whole_tiles_need_no_minimum(%m: memref<8xf32>, %x: f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %eight = arith.constant 8 : index
  scf.parallel (%i) = (%zero) to (%eight) step (%one) {
    memref.store %x, %m[%i] : memref<8xf32>
  }
  return
}
