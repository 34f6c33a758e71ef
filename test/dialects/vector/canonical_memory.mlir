// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @masks
// CHECK-DAG:  vector.constant_mask [2, 3] : vector<2x4xi1>
// CHECK-DAG:  arith.constant dense<false> : vector<2x4xi1>
// CHECK-DAG:  vector.create_mask %{{.*}} : vector<[4]xi1>
func.func @masks() -> (vector<2x4xi1>, vector<2x4xi1>, vector<[4]xi1>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %some = vector.create_mask %c3, %c3 : vector<2x4xi1>
  %none = vector.create_mask %c0, %c3 : vector<2x4xi1>
  %open = vector.create_mask %c3 : vector<[4]xi1>
  return %some, %none, %open : vector<2x4xi1>, vector<2x4xi1>, vector<[4]xi1>
}

// CHECK-LABEL: @gather_of_neighbours
// CHECK-NEXT:  vector.load %arg0[%arg1]
func.func @gather_of_neighbours(%m: memref<?xi8>, %i: index, %other: vector<3xi8>) -> vector<3xi8> {
  %all = vector.constant_mask [3] : vector<3xi1>
  %lanes = vector.step : vector<3xindex>
  %0 = vector.gather %m[%i][%lanes], %all, %other : memref<?xi8>, vector<3xindex>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: @store_of_no_lanes
// CHECK-NEXT:  return
func.func @store_of_no_lanes(%m: memref<?xi8>, %i: index, %v: vector<3xi8>) {
  %none = arith.constant dense<false> : vector<3xi1>
  vector.maskedstore %m[%i], %none, %v : memref<?xi8>, vector<3xi1>, vector<3xi8>
  return
}

// CHECK-LABEL: @read_back
// CHECK-NEXT:  return %arg1
func.func @read_back(%t: tensor<9xi8>, %v: vector<3xi8>, %w: vector<3xi8>, %pad: i8) -> vector<3xi8> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %0 = vector.transfer_write %v, %t[%c0] : vector<3xi8>, tensor<9xi8>
  %1 = vector.transfer_write %w, %0[%c3] : vector<3xi8>, tensor<9xi8>
  %2 = vector.transfer_read %1[%c0], %pad : tensor<9xi8>, vector<3xi8>
  return %2 : vector<3xi8>
}

// CHECK-LABEL: @may_be_padded
// CHECK:       vector.transfer_read
func.func @may_be_padded(%t: tensor<?xi8>, %i: index, %v: vector<3xi8>, %pad: i8) -> vector<3xi8> {
  %0 = vector.transfer_write %v, %t[%i] : vector<3xi8>, tensor<?xi8>
  %1 = vector.transfer_read %0[%i], %pad : tensor<?xi8>, vector<3xi8>
  return %1 : vector<3xi8>
}

// CHECK-LABEL: @written_twice
// CHECK-NEXT:  vector.transfer_write %arg3, %arg0
// CHECK-NEXT:  return
func.func @written_twice(%t: tensor<?xi8>, %i: index, %v: vector<3xi8>, %w: vector<3xi8>) -> tensor<?xi8> {
  %0 = vector.transfer_write %v, %t[%i] : vector<3xi8>, tensor<?xi8>
  %1 = vector.transfer_write %w, %0[%i] : vector<3xi8>, tensor<?xi8>
  return %1 : tensor<?xi8>
}

// A lane that is masked off keeps the accumulator's value.
// CHECK-LABEL: @reduced_along_one
// CHECK:       %[[SUM:.*]] = arith.addi %arg1
// CHECK-NEXT:  arith.select %{{.*}}, %[[SUM]], %arg1
func.func @reduced_along_one(%v: vector<3x1xi8>, %acc: vector<3xi8>, %mask: vector<3x1xi1>) -> vector<3xi8> {
  %0 = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [1] : vector<3x1xi8> to vector<3xi8> } : vector<3x1xi1> -> vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: @reduced_along_nothing
// CHECK-NEXT:  arith.addi %arg1, %arg0
func.func @reduced_along_nothing(%v: vector<3xi8>, %acc: vector<3xi8>) -> vector<3xi8> {
  %0 = vector.multi_reduction <add>, %v, %acc [] : vector<3xi8> to vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: @step_below
// CHECK-DAG:  arith.constant dense<true>
// CHECK-DAG:  arith.cmpi ult
func.func @step_below() -> (vector<3xi1>, vector<3xi1>) {
  %lanes = vector.step : vector<3xindex>
  %three = arith.constant dense<3> : vector<3xindex>
  %two = arith.constant dense<2> : vector<3xindex>
  %0 = arith.cmpi ult, %lanes, %three : vector<3xindex>
  %1 = arith.cmpi ult, %lanes, %two : vector<3xindex>
  return %0, %1 : vector<3xi1>, vector<3xi1>
}
