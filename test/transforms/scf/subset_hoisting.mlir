// RUN: pyopt %s --loop-invariant-subset-hoisting | filecheck %s

// CHECK-LABEL: @beside_another_part(
// CHECK:      %[[PART:.*]] = tensor.extract_slice %arg0[%arg1] [4]
// CHECK-NEXT: %[[LOOP:.*]]:2 = scf.for {{.*}} = %arg0, %{{.*}} = %[[PART]])
// CHECK-NOT:    insert_slice
// CHECK:        scf.yield
// CHECK:      tensor.insert_slice %[[LOOP]]#1 into %[[LOOP]]#0[%arg1]
func.func @beside_another_part(%all: tensor<?xi8>, %at: index, %n: index) -> tensor<?xi8> {
  %after = affine.apply affine_map<(i) -> (i + 4)>(%at)
  %result = scf.for %i = %at to %n step %n iter_args(%t = %all) -> tensor<?xi8> {
    %own = tensor.extract_slice %t[%at] [4] [1] : tensor<?xi8> to tensor<4xi8>
    %other = tensor.extract_slice %t[%after] [4] [1] : tensor<?xi8> to tensor<4xi8>
    %sum = arith.addi %own, %other : tensor<4xi8>
    %next = tensor.insert_slice %sum into %t[%at] [4] [1] : tensor<4xi8> into tensor<?xi8>
    scf.yield %next : tensor<?xi8>
  }
  return %result : tensor<?xi8>
}

// CHECK-LABEL: @overlapping(
// CHECK-NOT: tensor.extract_slice
// CHECK:     scf.for
func.func @overlapping(%all: tensor<?xi8>, %at: index, %n: index) -> tensor<?xi8> {
  %after = affine.apply affine_map<(i) -> (i + 3)>(%at)
  %result = scf.for %i = %at to %n step %n iter_args(%t = %all) -> tensor<?xi8> {
    %own = tensor.extract_slice %t[%at] [4] [1] : tensor<?xi8> to tensor<4xi8>
    %other = tensor.extract_slice %t[%after] [4] [1] : tensor<?xi8> to tensor<4xi8>
    %sum = arith.addi %own, %other : tensor<4xi8>
    %next = tensor.insert_slice %sum into %t[%at] [4] [1] : tensor<4xi8> into tensor<?xi8>
    scf.yield %next : tensor<?xi8>
  }
  return %result : tensor<?xi8>
}

// CHECK-LABEL: @read_after_its_write(
// CHECK-NEXT: scf.for
func.func @read_after_its_write(%all: tensor<8xi8>, %new: tensor<4xi8>, %at: index, %n: index) -> tensor<8xi8> {
  %result:2 = scf.for %i = %at to %n step %n iter_args(%t = %all, %seen = %new) -> (tensor<8xi8>, tensor<4xi8>) {
    %next = tensor.insert_slice %new into %t[0] [4] [1] : tensor<4xi8> into tensor<8xi8>
    %own = tensor.extract_slice %next[0] [4] [1] : tensor<8xi8> to tensor<4xi8>
    %last = tensor.insert_slice %own into %next[4] [4] [1] : tensor<4xi8> into tensor<8xi8>
    scf.yield %last, %own : tensor<8xi8>, tensor<4xi8>
  }
  return %result#0 : tensor<8xi8>
}
