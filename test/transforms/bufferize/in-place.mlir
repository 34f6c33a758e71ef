// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" | filecheck %s

// CHECK-LABEL: @last_use_is_updated_in_place
// CHECK-NEXT: memref.store %arg1, %arg0[%arg2]
func.func @last_use_is_updated_in_place(%x: tensor<4xf32>, %v: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.insert %v into %x[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @later_read_forces_a_copy
// CHECK: memref.copy %arg0, %alloc
// CHECK-NEXT: memref.store %arg1, %alloc
func.func @later_read_forces_a_copy(%x: tensor<4xf32>, %v: f32, %i: index) -> (tensor<4xf32>, f32) {
  %0 = tensor.insert %v into %x[%i] : tensor<4xf32>
  %1 = tensor.extract %x[%i] : tensor<4xf32>
  return %0, %1 : tensor<4xf32>, f32
}

// CHECK-LABEL: @read_in_a_later_block_forces_a_copy
// CHECK: memref.copy
func.func @read_in_a_later_block_forces_a_copy(%x: tensor<4xf32>, %v: f32, %i: index) -> (tensor<4xf32>, f32) {
  cf.br ^next
^next:
  %0 = tensor.insert %v into %x[%i] : tensor<4xf32>
  %1 = tensor.extract %x[%i] : tensor<4xf32>
  return %0, %1 : tensor<4xf32>, f32
}

// CHECK-LABEL: @overwritten_tensor_needs_no_contents
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: linalg.fill
func.func @overwritten_tensor_needs_no_contents(%x: tensor<4xf32> {bufferization.writable = false}, %v: f32) -> tensor<4xf32> {
  %0 = linalg.fill ins(%v : f32) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @tiles_are_updated_where_they_lie
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @tiles_are_updated_where_they_lie(%x: tensor<8xf32>, %start: index, %end: index, %step: index) -> tensor<8xf32> {
  %0 = scf.for %i = %start to %end step %step iter_args(%all = %x) -> tensor<8xf32> {
    %tile = tensor.extract_slice %all[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %new = linalg.exp ins(%tile : tensor<2xf32>) outs(%tile : tensor<2xf32>) -> tensor<2xf32>
    %next = tensor.insert_slice %new into %all[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}

func.func private @ones() -> tensor<4xf32> {
  %0 = arith.constant dense<1.0> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @returned_constant_is_not_written
// CHECK: memref.copy
// CHECK-NEXT: memref.store %arg0, %alloc
func.func @returned_constant_is_not_written(%v: f32, %i: index) -> tensor<4xf32> {
  %0 = call @ones() : () -> tensor<4xf32>
  %1 = tensor.insert %v into %0[%i] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @masked_vector_write
// CHECK-NEXT: vector.mask %arg2 { vector.transfer_write %arg1, %arg0[%arg3]
// CHECK-NEXT: return %arg0
func.func @masked_vector_write(%x: tensor<8xf32>, %v: vector<4xf32>, %mask: vector<4xi1>, %i: index) -> tensor<8xf32> {
  %0 = vector.mask %mask { vector.transfer_write %v, %x[%i] : vector<4xf32>, tensor<8xf32> } : vector<4xi1> -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
