// RUN: pyopt %s --lower-vector-multi-reduction | filecheck %s --check-prefix=COMBINE
// RUN: pyopt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction | filecheck %s --check-prefix=REDUCE
// RUN: pyopt %s --lower-vector-to-from-elements-to-shuffle-tree | filecheck %s --check-prefix=TREE
// RUN: pyopt %s --lower-vector-multi-reduction --lower-vector-to-from-elements-to-shuffle-tree | pyopt-run | filecheck %s
// RUN: pyopt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction | pyopt-run | filecheck %s

// COMBINE-LABEL: @outer_two
// COMBINE:       vector.transpose %arg0, [0, 2, 1]
// COMBINE-COUNT-4: arith.select
// REDUCE-LABEL: @outer_two
// REDUCE:       vector.transpose %arg0, [1, 0, 2]
// REDUCE-COUNT-3: vector.reduction <add>
func.func @outer_two(%v: vector<2x3x2xi32>, %acc: vector<3xi32>, %mask: vector<2x3x2xi1>) -> vector<3xi32> {
  %0 = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [0, 2] : vector<2x3x2xi32> to vector<3xi32> } : vector<2x3x2xi1> -> vector<3xi32>
  return %0 : vector<3xi32>
}

// TREE-LABEL: @mixed
// TREE-NEXT:  vector.shuffle %arg1, %arg0 [1, 5, 0, 3]
func.func @mixed(%a: vector<3xi32>, %b: vector<3xi32>) -> vector<4xi32> {
  %0:3 = vector.to_elements %a : vector<3xi32>
  %1:3 = vector.to_elements %b : vector<3xi32>
  %2 = vector.from_elements %1#1, %0#2, %1#0, %0#0 : vector<4xi32>
  return %2 : vector<4xi32>
}

// TREE-LABEL: @with_a_scalar
// TREE:       vector.from_elements
func.func @with_a_scalar(%a: vector<3xi32>, %x: i32) -> vector<2xi32> {
  %0:3 = vector.to_elements %a : vector<3xi32>
  %1 = vector.from_elements %0#1, %x : vector<2xi32>
  return %1 : vector<2xi32>
}

// CHECK: ( 118, 226, 300 )
// CHECK: ( 200, 300, 100, 118 )
func.func @main() {
  %v = arith.constant dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]> : vector<2x3x2xi32>
  %acc = arith.constant dense<[100, 200, 300]> : vector<3xi32>
  %mask = vector.constant_mask [2, 2, 2] : vector<2x3x2xi1>
  %sums = call @outer_two(%v, %acc, %mask) : (vector<2x3x2xi32>, vector<3xi32>, vector<2x3x2xi1>) -> vector<3xi32>
  vector.print %sums : vector<3xi32>
  %mixed = call @mixed(%sums, %acc) : (vector<3xi32>, vector<3xi32>) -> vector<4xi32>
  vector.print %mixed : vector<4xi32>
  return
}
