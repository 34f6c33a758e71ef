// RUN: pyopt %s --affine-loop-unroll=unroll-factor=2 --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @second_loop_runs_the_rest(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[N:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: affine.for %[[ARG3:.*]] = 0 to affine_map<()[s0] -> ((s0 floordiv 2) * 2)>()[%[[N]]] step 2 {
// CHECK-NEXT: affine.store %[[X]], %[[M]][%[[ARG3]]] : memref<?xf32>
// CHECK-NEXT: %[[V0:.*]] = affine.apply affine_map<(d0) -> (d0 + 1)>(%[[ARG3]])
// CHECK-NEXT: affine.store %[[X]], %[[M]][%[[V0]]] : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: affine.for %[[ARG3:.*]] = max affine_map<()[s0] -> ((s0 floordiv 2) * 2, 0)>()[%[[N]]] to %[[N]] {
// CHECK-NEXT: affine.store %[[X]], %[[M]][%[[ARG3]]] : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @second_loop_runs_the_rest(%m: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @last_copy_is_yielded(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[START:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = affine.for %[[ARG2:.*]] = 0 to 4 step 2 iter_args(%[[ARG3:.*]] = %[[START]]) -> (index) {
// CHECK-NEXT: affine.store %[[ARG3]], %[[M]][] : memref<index>
// CHECK-NEXT: %[[V1:.*]] = affine.apply affine_map<(d0) -> (d0 + 1)>(%[[ARG2]])
// CHECK-NEXT: affine.store %[[ARG2]], %[[M]][] : memref<index>
// CHECK-NEXT: affine.yield %[[V1]] : index
// CHECK-NEXT: }
// CHECK-NEXT: return %[[V0]] : index
func.func @last_copy_is_yielded(%m: memref<index>, %start: index) -> index {
  %r = affine.for %i = 0 to 4 iter_args(%before = %start) -> index {
    affine.store %before, %m[] : memref<index>
    affine.yield %i : index
  }
  return %r : index
}

// CHECK-LABEL: @short_loop_stays(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: affine.for %{{.*}} = 0 to 1 {
// CHECK-NEXT: affine.store %[[X]], %[[M]][] : memref<f32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @short_loop_stays(%m: memref<f32>, %x: f32) {
  affine.for %i = 0 to 1 {
    affine.store %x, %m[] : memref<f32>
  }
  return
}
