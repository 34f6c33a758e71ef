// RUN: pyopt %s --convert-elementwise-to-linalg | filecheck %s

// CHECK-LABEL: @new_element_type_needs_a_new_tensor
// CHECK: %[[EMPTY:.*]] = tensor.empty(%dim) : tensor<?xi1>
// CHECK: linalg.generic {{.*}} outs(%[[EMPTY]] :
// CHECK: arith.cmpf olt, %in, %in_0 : f32
func.func @new_element_type_needs_a_new_tensor(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xi1> {
  %0 = arith.cmpf olt, %x, %y : tensor<?xf32>
  return %0 : tensor<?xi1>
}

// CHECK-LABEL: @vectors_stay
// CHECK-NEXT: arith.addf
func.func @vectors_stay(%x: vector<4xf32>) -> vector<4xf32> {
  %0 = arith.addf %x, %x : vector<4xf32>
  return %0 : vector<4xf32>
}
