// RUN: pyopt %s --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @control(
// CHECK-NEXT: %0 = affine.for %arg2 = max affine_map<()[s0] -> (s0, 0)>()[%arg0] to %arg0 step 2 iter_args(%arg3 = %arg1) -> (f32) {
// CHECK-NEXT: affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0)>(%arg2)[%arg0] {
// CHECK-NEXT: } else {
// CHECK-NEXT: }
// CHECK-NEXT: affine.yield %arg3 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = affine.parallel (%arg2, %arg3) = (0, max(0, symbol(%arg0))) to (%arg0, 8) step (1, 2) reduce ("addf") -> (f32) {
// CHECK-NEXT: affine.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @control(%n: index, %x: f32) {
  %r = affine.for %i = max affine_map<()[s] -> (s, 0)>()[%n] to %n step 2 iter_args(%a = %x) -> f32 {
    affine.if affine_set<(d)[s] : (d - s >= 0)>(%i)[%n] {
    } else {
    }
    affine.yield %a : f32
  }
  %sum = affine.parallel (%i, %j) = (0, max(0, symbol(%n))) to (%n, 8) step (1, 2) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  return
}

// CHECK-LABEL: @indices(
// CHECK-NEXT: %0 = affine.apply affine_map<(d0)[s0] -> (d0 * s0 + 1)>(%arg0)[%arg0]
// CHECK-NEXT: %1 = affine.min affine_map<(d0) -> (d0, 4)>(%arg0)
// CHECK-NEXT: %2:3 = affine.delinearize_index %arg0 into (4, %arg0) : index, index, index
// CHECK-NEXT: %3 = affine.linearize_index disjoint [%0, %1] by (4, %arg0) : index
// CHECK-NEXT: return
func.func @indices(%n: index) {
  %a = affine.apply affine_map<(d)[s] -> (d * s + 1)>(%n)[%n]
  %b = affine.min affine_map<(d) -> (d, 4)>(%n)
  %digits:3 = affine.delinearize_index %n into (4, %n) : index, index, index
  %whole = affine.linearize_index disjoint [%a, %b] by (4, %n) : index
  return
}

// CHECK-LABEL: @access(
// CHECK-NEXT: %0 = affine.load %arg0[%arg1 + 1] : memref<8xf32>
// CHECK-NEXT: affine.store %0, %arg0[symbol(%arg1) floordiv 2] : memref<8xf32>
// CHECK-NEXT: %1 = affine.vector_load %arg0[0] : memref<8xf32>, vector<4xf32>
// CHECK-NEXT: affine.vector_store %1, %arg0[4] : memref<8xf32>, vector<4xf32>
// CHECK-NEXT: affine.prefetch %arg0[%arg1], read, locality<0>, data : memref<8xf32>
// CHECK-NEXT: affine.dma_start %arg0[0], %arg0[%arg1], %arg0[7], %arg1 : memref<8xf32>, memref<8xf32>, memref<8xf32>
// CHECK-NEXT: affine.dma_wait %arg0[7], %arg1 : memref<8xf32>
// CHECK-NEXT: return
func.func @access(%m: memref<8xf32>, %n: index) {
  %x = affine.load %m[%n + 1] : memref<8xf32>
  affine.store %x, %m[symbol(%n) floordiv 2] : memref<8xf32>
  %v = affine.vector_load %m[0] : memref<8xf32>, vector<4xf32>
  affine.vector_store %v, %m[4] : memref<8xf32>, vector<4xf32>
  affine.prefetch %m[%n], read, locality<0>, data : memref<8xf32>
  affine.dma_start %m[0], %m[%n], %m[7], %n : memref<8xf32>, memref<8xf32>, memref<8xf32>
  affine.dma_wait %m[7], %n : memref<8xf32>
  return
}
