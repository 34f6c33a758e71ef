// RUN: pyopt %s --convert-linalg-to-loops | filecheck %s --check-prefix=FOR
// RUN: pyopt %s --convert-linalg-to-affine-loops | filecheck %s --check-prefix=AFFINE
// RUN: pyopt %s --linalg-to-parallel-loops | filecheck %s --check-prefix=PARALLEL

// FOR-LABEL: @matmul
// FOR: %[[ROWS:.*]] = memref.dim %arg0
// FOR: scf.for %[[I:.*]] = %c0 to %[[ROWS]]
// FOR-NEXT: scf.for %[[J:.*]] = %c0 to %c2
// FOR-NEXT: scf.for %[[K:.*]] = %c0 to %c3
// FOR-NEXT: memref.load %arg0[%[[I]], %[[K]]]
// FOR: memref.store %{{.*}}, %arg2[%[[I]], %[[J]]]
// AFFINE-LABEL: @matmul
// AFFINE: affine.for %{{.*}} = 0 to %dim
// AFFINE: affine.store
// PARALLEL-LABEL: @matmul
// PARALLEL: scf.parallel (%{{.*}}, %{{.*}}) = (%c0, %c0) to (%dim, %c2)
// PARALLEL-NEXT: scf.for
func.func @matmul(%a: memref<?x3xf32>, %b: memref<3x2xf32>, %c: memref<?x2xf32>) {
  linalg.matmul ins(%a, %b : memref<?x3xf32>, memref<3x2xf32>) outs(%c : memref<?x2xf32>)
  return
}

// PARALLEL-LABEL: @rank_zero_needs_no_loop
// PARALLEL-NEXT: memref.store %arg0, %arg1[]
func.func @rank_zero_needs_no_loop(%v: f32, %m: memref<f32>) {
  linalg.fill ins(%v : f32) outs(%m : memref<f32>)
  return
}
