// RUN: pyopt %s --convert-vector-to-scf | filecheck %s

// CHECK-LABEL: @few_rows_are_unrolled
// CHECK-NOT: scf.for
// CHECK-COUNT-2: vector.store
// CHECK: return
func.func @few_rows_are_unrolled(%v: vector<2x4xf32>, %m: memref<?x?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [true, true]} : vector<2x4xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @many_rows_take_a_loop
// CHECK: %[[ROWS:.*]] = memref.alloc() : memref<100xvector<4xf32>>
// CHECK: scf.for %[[I:[a-z0-9]+]] =
// CHECK: %[[ROW:.*]] = memref.load %[[ROWS]][%[[I]]]
// CHECK: vector.store %[[ROW]]
// CHECK: memref.dealloc %[[ROWS]]
func.func @many_rows_take_a_loop(%v: vector<100x4xf32>, %m: memref<?x?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [true, true]} : vector<100x4xf32>, memref<?x?xf32>
  return
}
