// RUN: pyopt %s --vector-unroll=tile=2,4 | filecheck %s
// RUN: not pyopt %s --vector-unroll=tile=2,0 2>&1 | filecheck %s --check-prefix=ZERO
// ZERO: needs a tile of positive sizes

// CHECK-LABEL: @tiles_meet_without_slices
// CHECK-COUNT-2: vector.transfer_read {{.*}} vector<2x4xf32>
// CHECK-NEXT: arith.negf {{.*}} vector<2x4xf32>
// CHECK-NEXT: arith.negf {{.*}} vector<2x4xf32>
// CHECK-NOT: slice
// CHECK-COUNT-2: vector.transfer_write {{.*}} vector<2x4xf32>
func.func @tiles_meet_without_slices(%m: memref<?x?xf32>, %i: index, %pad: f32) {
  %0 = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<2x8xf32>
  %1 = arith.negf %0 : vector<2x8xf32>
  vector.transfer_write %1, %m[%i, %i] : vector<2x8xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @a_reduction_passes_its_total_on
// CHECK: %[[HALF:.*]] = vector.reduction <add>, %{{[0-9]+}} : vector<4xi32>
// CHECK: vector.reduction <add>, %{{.*}}, %[[HALF]] : vector<4xi32>
func.func @a_reduction_passes_its_total_on(%v: vector<8xi32>) -> i32 {
  %0 = vector.reduction <add>, %v : vector<8xi32> into i32
  return %0 : i32
}

// CHECK-LABEL: @uneven_and_scalable_vectors_stay
// CHECK-NEXT: arith.negf %arg0
// CHECK-NEXT: arith.negf %arg1
func.func @uneven_and_scalable_vectors_stay(%a: vector<6xf32>, %b: vector<[8]xf32>) -> (vector<6xf32>, vector<[8]xf32>) {
  %0 = arith.negf %a : vector<6xf32>
  %1 = arith.negf %b : vector<[8]xf32>
  return %0, %1 : vector<6xf32>, vector<[8]xf32>
}
