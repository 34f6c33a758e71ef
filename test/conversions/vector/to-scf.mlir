// RUN: pyopt %s --convert-vector-to-scf | filecheck %s --check-prefixes=CHECK,LOOP
// RUN: pyopt %s --convert-vector-to-scf='full-unroll lower-tensors lower-scalable' | filecheck %s --check-prefixes=CHECK,FLAT

// CHECK-LABEL: @rows
// LOOP: %[[ROWS:.*]] = vector.type_cast %{{.*}} to memref<2xvector<4xf32>>
// LOOP: scf.for %[[I:[a-z0-9]+]] =
// LOOP: scf.if
// LOOP: %[[ROW:.*]] = memref.load %[[ROWS]][%[[I]]]
// LOOP: vector.transfer_write %[[ROW]]
// FLAT-NOT: scf.for
// FLAT-COUNT-2: vector.transfer_write {{.*}} : vector<4xf32>
func.func @rows(%v: vector<2x4xf32>, %m: memref<?x?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i, %i] : vector<2x4xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @a_row_stays
// CHECK-NEXT: vector.transfer_read
func.func @a_row_stays(%m: memref<?xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %v = vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// CHECK-LABEL: @tensors_on_request
// LOOP: vector.transfer_read {{.*}} vector<2x4xf32>
// FLAT-COUNT-2: vector.transfer_read {{.*}} vector<4xf32>
func.func @tensors_on_request(%t: tensor<?x?xf32>, %i: index, %pad: f32) -> vector<2x4xf32> {
  %v = vector.transfer_read %t[%i, %i], %pad : tensor<?x?xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

// CHECK-LABEL: @scalable_rows_stop_at_the_last
// LOOP: vector.transpose
// FLAT: %[[COUNT:.*]] = arith.minsi
// FLAT: scf.for %{{.*}} to %[[COUNT]]
func.func @scalable_rows_stop_at_the_last(%v: vector<2x[4]xf32>, %m: memref<?x?xf32>, %i: index, %n: index) {
  %rows = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %mask = vector.create_mask %n, %n : vector<[4]x2xi1>
  vector.transfer_write %rows, %m[%i, %i], %mask {in_bounds = [true, true]} : vector<[4]x2xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @code_without_vectors_is_folded
// CHECK-NEXT: return %arg0
func.func @code_without_vectors_is_folded(%n: i8) -> i8 {
  %one = arith.constant 1 : i8
  %same = arith.muli %n, %one : i8
  return %same : i8
}
