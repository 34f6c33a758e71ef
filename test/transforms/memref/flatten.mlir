// RUN: pyopt %s --flatten-memref | filecheck %s
// RUN: pyopt %s --bubble-down-memory-space-casts | filecheck %s --check-prefix=SPACE

// CHECK-LABEL: @dynamic_rows(
// CHECK: %[[FLAT:.*]] = memref.alloc(%{{.*}}) : memref<?xi8, strided<[1]>>
// CHECK: memref.store %arg2, %{{.*}}[%{{[0-9]+}}] : memref<?xi8, strided<[1]>>
func.func @dynamic_rows(%n: index, %i: index, %x: i8) -> memref<?x6xi8> {
  %rows = memref.alloc(%n) : memref<?x6xi8>
  memref.store %x, %rows[%i, %i] : memref<?x6xi8>
  return %rows : memref<?x6xi8>
}

// CHECK-LABEL: @only_single_rows(
// CHECK: vector.transfer_read %{{.*}}[%{{[0-9]+}}], %arg2, %arg3 : memref<24xi8
// CHECK: vector.load %arg0[%arg1, %arg1]
func.func @only_single_rows(%m: memref<4x6xi8>, %i: index, %pad: i8, %mask: vector<2xi1>) -> (vector<2xi8>, vector<2x2xi8>) {
  %row = vector.transfer_read %m[%i, %i], %pad, %mask {in_bounds = [true]} : memref<4x6xi8>, vector<2xi8>
  %square = vector.load %m[%i, %i] : memref<4x6xi8>, vector<2x2xi8>
  return %row, %square : vector<2xi8>, vector<2x2xi8>
}

// SPACE-LABEL: @only_to_the_default_space(
// SPACE:      %[[VIEW:.*]] = memref.subview %arg0
// SPACE-NEXT: memref.load %[[VIEW]][] : memref<i8, strided<[], offset: 2>, 3>
// SPACE-NEXT: %[[OTHER:.*]] = memref.memory_space_cast
// SPACE-NEXT: memref.store %{{.*}}, %[[OTHER]]
func.func @only_to_the_default_space(%m: memref<4xi8, 3>, %i: index) {
  %plain = memref.memory_space_cast %m : memref<4xi8, 3> to memref<4xi8>
  %cell = memref.subview %plain[2] [1] [1] : memref<4xi8> to memref<i8, strided<[], offset: 2>>
  %x = memref.load %cell[] : memref<i8, strided<[], offset: 2>>
  %other = memref.memory_space_cast %m : memref<4xi8, 3> to memref<4xi8, 1>
  memref.store %x, %other[%i] : memref<4xi8, 1>
  return
}
