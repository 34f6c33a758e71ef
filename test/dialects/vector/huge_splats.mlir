// RUN: pyopt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @insert
// CHECK: vector.insert
func.func @insert() -> vector<1000000000xf32> {
  %ones = arith.constant dense<1.0> : vector<1000000000xf32>
  %two = arith.constant 2.0 : f32
  %r = vector.insert %two, %ones[3] : f32 into vector<1000000000xf32>
  return %r : vector<1000000000xf32>
}

// CHECK-LABEL: func @insert_slice
// CHECK: vector.insert_strided_slice
func.func @insert_slice() -> vector<1000000000xi8> {
  %ones = arith.constant dense<1> : vector<1000000000xi8>
  %part = arith.constant dense<[2, 3]> : vector<2xi8>
  %r = vector.insert_strided_slice %part, %ones {offsets = [4], strides = [1]} : vector<2xi8> into vector<1000000000xi8>
  return %r : vector<1000000000xi8>
}

// CHECK-LABEL: func @shuffle
// CHECK: vector.shuffle
func.func @shuffle() -> vector<2xi16> {
  %ones = arith.constant dense<1> : vector<1000000000xi16>
  %pair = arith.constant dense<[2, 3]> : vector<2xi16>
  %r = vector.shuffle %pair, %ones [1, 7] : vector<2xi16>, vector<1000000000xi16>
  return %r : vector<2xi16>
}
