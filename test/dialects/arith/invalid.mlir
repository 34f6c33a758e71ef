// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @cast_that_drops_an_encoding(%x: tensor<4xi8, "packed">) {
  // expected-error @below {{are cast incompatible}}
  %0 = arith.extsi %x : tensor<4xi8, "packed"> to tensor<4xi32>
  return
}

// -----

func.func @extension_to_fewer_bits(%x: i32) {
  // expected-error @below {{operand type 'i32' and result type 'i8' are cast incompatible}}
  %0 = arith.extui %x : i32 to i8
  return
}

// -----

func.func @operands_of_different_shapes(%x: tensor<?xi32>, %y: tensor<4xi32>) {
  // expected-error @below {{requires the same type for all operands and results}}
  %0 = "arith.muli"(%x, %y) : (tensor<?xi32>, tensor<4xi32>) -> tensor<?xi32>
  return
}
