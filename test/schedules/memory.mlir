// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// Buffers, with the empty tensor given its place in the result first.
// CHECK-LABEL: func.func @part(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<8xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> tensor<8xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = bufferization.to_buffer %[[ARG0]] : tensor<8xf32> to memref<8xf32, strided<[?], offset: ?>>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = bufferization.to_buffer %[[ARG0]] : tensor<8xf32> to memref<8xf32, strided<[?], offset: ?>>
// CHECK-NEXT:  %[[SUBVIEW:[-$._a-zA-Z0-9]+]] = memref.subview %[[V1]][2] [3] [1] : memref<8xf32, strided<[?], offset: ?>> to memref<3xf32, strided<[?], offset: ?>>
// CHECK-NEXT:  %[[ALLOC:[-$._a-zA-Z0-9]+]] = memref.alloc() {alignment = 64 : i64} : memref<3xf32>
// CHECK-NEXT:  linalg.fill ins(%[[ARG1]] : f32) outs(%[[ALLOC]] : memref<3xf32>)
// CHECK-NEXT:  %[[ALLOC_0:[-$._a-zA-Z0-9]+]] = memref.alloc() {alignment = 64 : i64} : memref<8xf32>
// CHECK-NEXT:  memref.copy %[[V0]], %[[ALLOC_0]] : memref<8xf32, strided<[?], offset: ?>> to memref<8xf32>
// CHECK-NEXT:  %[[SUBVIEW_1:[-$._a-zA-Z0-9]+]] = memref.subview %[[ALLOC_0]][2] [3] [1] : memref<8xf32> to memref<3xf32, strided<[1], offset: 2>>
// CHECK-NEXT:  memref.copy %[[ALLOC]], %[[SUBVIEW_1]] : memref<3xf32> to memref<3xf32, strided<[1], offset: 2>>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = bufferization.to_tensor %[[ALLOC_0]] : memref<8xf32> to tensor<8xf32>
// CHECK-NEXT:  return %[[V2]] : tensor<8xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @part(%c: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<3xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<3xf32>) -> tensor<3xf32>
  %r = tensor.insert_slice %f into %c[2] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.bufferization.eliminate_empty_tensors %op : !op
    %new = transform.bufferization.one_shot_bufferize %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The consumer's destination serves the producer too.
// CHECK-LABEL: func.func @twice(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> tensor<4xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[ARG1]] : f32) outs(%[[ARG0]] : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.abs ins(%[[V0]] : tensor<4xf32>) outs(%[[V1]] : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT:  return %[[V2]] : tensor<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @twice(%c: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.abs ins(%f : tensor<4xf32>) outs(%c : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.structured.eliminate_empty_tensors %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An allocation of its own.
// CHECK-LABEL: func.func @empty() -> tensor<4xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = bufferization.alloc_tensor() : tensor<4xf32>
// CHECK-NEXT:  return %[[V0]] : tensor<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @empty() -> tensor<4xf32> {
  %r = tensor.empty() : tensor<4xf32>
  return %r : tensor<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!op) -> !op
    %empty = transform.cast %op : !op to !transform.op<"tensor.empty">
    %new = transform.bufferization.empty_tensor_to_alloc_tensor %empty : (!transform.op<"tensor.empty">) -> !transform.op<"bufferization.alloc_tensor">
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// One scratch buffer for all iterations.
// CHECK-LABEL: func.func @scratch(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[ALLOC:[-$._a-zA-Z0-9]+]] = memref.alloc() : memref<f32>
// CHECK-NEXT:  scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C3]] step %[[C1]] {
// CHECK-NEXT:  memref.store %[[ARG0]], %[[ALLOC]][] : memref<f32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @scratch(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %m = memref.alloc() : memref<f32>
    memref.store %x, %m[] : memref<f32>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.bufferization.buffer_loop_hoisting %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A result in a buffer of its own.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>) -> tensor<2x2xf32> {
// CHECK-NEXT:  %[[ALLOC:[-$._a-zA-Z0-9]+]] = memref.alloc() : memref<2x2xf32>
// CHECK-NEXT:  bufferization.materialize_in_destination %[[ARG2]] in writable %[[ALLOC]] : (tensor<2x2xf32>, memref<2x2xf32>) -> ()
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = bufferization.to_tensor %[[ALLOC]] restrict writable : memref<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[ARG0]], %[[ARG1]] : tensor<2x2xf32>, tensor<2x2xf32>) outs(%[[V0]] : tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT:  return %[[V1]] : tensor<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %buffer, %made = transform.structured.bufferize_to_allocation %op {bufferize_destination_only} : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An operand in another memory.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>) -> tensor<2x2xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<2x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = bufferization.materialize_in_destination %[[ARG0]] in %[[V0]] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[V1]], %[[ARG1]] : tensor<2x2xf32>, tensor<2x2xf32>) outs(%[[ARG2]] : tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT:  return %[[V2]] : tensor<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %left = transform.get_operand %op[0] : (!op) -> !transform.any_value
    %new = transform.structured.promote_tensor to 1 %left : !transform.any_value
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (-d0 + 5, 2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> (d0 - 1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Tiles are copied to dense buffers.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<5x3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<3x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: memref<5x4xf32>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C5:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C5]] step %[[C2]] {
// CHECK-NEXT:  %[[C5_0:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = affine.min #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V0]]){{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V0]]){{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V0]]){{ *$}}
// CHECK-NEXT:  %[[SUBVIEW:[-$._a-zA-Z0-9]+]] = memref.subview %[[ARG0]][%[[ARG3]], 0] [%[[V0]], 3] [1, 1] : memref<5x3xf32> to memref<?x3xf32, strided<[3, 1], offset: ?>>
// CHECK-NEXT:  %[[SUBVIEW_1:[-$._a-zA-Z0-9]+]] = memref.subview %[[ARG1]][0, 0] [3, 4] [1, 1] : memref<3x4xf32> to memref<3x4xf32, strided<[4, 1]>>
// CHECK-NEXT:  %[[SUBVIEW_2:[-$._a-zA-Z0-9]+]] = memref.subview %[[ARG2]][%[[ARG3]], 0] [%[[V0]], 4] [1, 1] : memref<5x4xf32> to memref<?x4xf32, strided<[4, 1], offset: ?>>
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C0_3:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C1_4:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C2_5:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C0_6:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3_7:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C1_8:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3_9:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C0_10:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1_11:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C2_12:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C6:[-$._a-zA-Z0-9]+]] = arith.constant 6 : index
// CHECK-NEXT:  %[[ALLOCA:[-$._a-zA-Z0-9]+]] = memref.alloca() : memref<24xi8>
// CHECK-NEXT:  %[[VIEW:[-$._a-zA-Z0-9]+]] = memref.view %[[ALLOCA]][%[[C0_10]]][%[[C2_5]], %[[C3_7]]] : memref<24xi8> to memref<?x?xf32>
// CHECK-NEXT:  %[[SUBVIEW_13:[-$._a-zA-Z0-9]+]] = memref.subview %[[VIEW]][0, 0] [%[[V0]], %[[C3_9]]] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
// CHECK-NEXT:  %[[C1_14:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C0_15:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C1_16:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C2_17:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C0_18:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C4_19:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C1_20:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C4_21:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C0_22:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1_23:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C2_24:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C8:[-$._a-zA-Z0-9]+]] = arith.constant 8 : index
// CHECK-NEXT:  %[[ALLOCA_25:[-$._a-zA-Z0-9]+]] = memref.alloca() : memref<32xi8>
// CHECK-NEXT:  %[[VIEW_26:[-$._a-zA-Z0-9]+]] = memref.view %[[ALLOCA_25]][%[[C0_22]]][%[[C2_17]], %[[C4_19]]] : memref<32xi8> to memref<?x?xf32>
// CHECK-NEXT:  %[[SUBVIEW_27:[-$._a-zA-Z0-9]+]] = memref.subview %[[VIEW_26]][0, 0] [%[[V0]], %[[C4_21]]] [1, 1] : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1]>>
// CHECK-NEXT:  linalg.copy ins(%[[SUBVIEW]] : memref<?x3xf32, strided<[3, 1], offset: ?>>) outs(%[[SUBVIEW_13]] : memref<?x?xf32, strided<[?, 1]>>)
// CHECK-NEXT:  linalg.copy ins(%[[SUBVIEW_2]] : memref<?x4xf32, strided<[4, 1], offset: ?>>) outs(%[[SUBVIEW_27]] : memref<?x?xf32, strided<[?, 1]>>)
// CHECK-NEXT:  linalg.matmul ins(%[[SUBVIEW_13]], %[[SUBVIEW_1]] : memref<?x?xf32, strided<[?, 1]>>, memref<3x4xf32, strided<[4, 1]>>) outs(%[[SUBVIEW_27]] : memref<?x?xf32, strided<[?, 1]>>)
// CHECK-NEXT:  linalg.copy ins(%[[SUBVIEW_27]] : memref<?x?xf32, strided<[?, 1]>>) outs(%[[SUBVIEW_2]] : memref<?x4xf32, strided<[4, 1], offset: ?>>)
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: memref<5x3xf32>, %b: memref<3x4xf32>, %c: memref<5x4xf32>) {
  linalg.matmul ins(%a, %b : memref<5x3xf32>, memref<3x4xf32>) outs(%c : memref<5x4xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    %new = transform.structured.promote %tile {operands_to_promote = [0, 2], use_alloca} : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// From the stack to a global.
// CHECK-LABEL: func.func @scratch(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32) -> f32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = memref.get_global @alloca : memref<f32>
// CHECK-NEXT:  memref.store %[[ARG0]], %[[V0]][] : memref<f32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = memref.load %[[V0]][] : memref<f32>
// CHECK-NEXT:  return %[[V1]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  memref.global "private" @alloca : memref<f32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @scratch(%x: f32) -> f32 {
  %m = memref.alloca() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %r = memref.load %m[] : memref<f32>
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["memref.alloca"]} in %root : (!op) -> !op
    %alloca = transform.cast %op : !op to !transform.op<"memref.alloca">
    %use, %global = transform.memref.alloca_to_global %alloca : (!transform.op<"memref.alloca">) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0 mod 2)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Iterations take turns with two buffers.
// CHECK-LABEL: func.func @turns(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<4x2xf32>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[ALLOC:[-$._a-zA-Z0-9]+]] = memref.alloc() : memref<2x1x2xf32>
// CHECK-NEXT:  scf.for %[[ARG2:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C4]] step %[[C1]] {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG2]]){{ *$}}
// CHECK-NEXT:  %[[SUBVIEW:[-$._a-zA-Z0-9]+]] = memref.subview %[[ALLOC]][%[[V0]], 0, 0] [1, 1, 2] [1, 1, 1] : memref<2x1x2xf32> to memref<1x2xf32, strided<[2, 1], offset: ?>>
// CHECK-NEXT:  %[[SUBVIEW_0:[-$._a-zA-Z0-9]+]] = memref.subview %[[ARG0]][%[[ARG2]], 0] [1, 2] [1, 1] : memref<4x2xf32> to memref<1x2xf32, strided<[2, 1], offset: ?>>
// CHECK-NEXT:  memref.copy %[[SUBVIEW_0]], %[[SUBVIEW]] : memref<1x2xf32, strided<[2, 1], offset: ?>> to memref<1x2xf32, strided<[2, 1], offset: ?>>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = memref.load %[[SUBVIEW]][%[[C0]], %[[C1]]] : memref<1x2xf32, strided<[2, 1], offset: ?>>
// CHECK-NEXT:  memref.store %[[V1]], %[[ARG1]][%[[ARG2]], %[[C0]]] : memref<4x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @turns(%a: memref<4x2xf32>, %b: memref<4x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc() : memref<1x2xf32>
  scf.for %i = %c0 to %c4 step %c1 {
    %from = memref.subview %a[%i, 0] [1, 2] [1, 1] : memref<4x2xf32> to memref<1x2xf32, strided<[2, 1], offset: ?>>
    memref.copy %from, %m : memref<1x2xf32, strided<[2, 1], offset: ?>> to memref<1x2xf32>
    %x = memref.load %m[%c0, %c1] : memref<1x2xf32>
    memref.store %x, %b[%i, %c0] : memref<4x2xf32>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["memref.alloc"]} in %root : (!op) -> !op
    %alloc = transform.cast %op : !op to !transform.op<"memref.alloc">
    %new = transform.memref.multibuffer %alloc {factor = 2 : i64} : (!transform.op<"memref.alloc">) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Only the buffer that nothing reads goes.
// CHECK-LABEL: func.func @dead(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32) -> f32 {
// CHECK-NEXT:  %[[ALLOC:[-$._a-zA-Z0-9]+]] = memref.alloc() : memref<f32>
// CHECK-NEXT:  memref.store %[[ARG0]], %[[ALLOC]][] : memref<f32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = memref.load %[[ALLOC]][] : memref<f32>
// CHECK-NEXT:  return %[[V0]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @dead(%x: f32) -> f32 {
  %unread = memref.alloc() : memref<f32>
  %read = memref.alloc() : memref<f32>
  memref.store %x, %unread[] : memref<f32>
  memref.store %x, %read[] : memref<f32>
  %r = memref.load %read[] : memref<f32>
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.memref.erase_dead_alloc_and_stores %op : (!op) -> ()
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The greatest size serves every iteration.
// CHECK-LABEL: func.func @growing(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32) {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C5:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C1]] to %[[C5]] step %[[C1]] {
// CHECK-NEXT:  %[[ALLOCA:[-$._a-zA-Z0-9]+]] = memref.alloca() : memref<4xf32>
// CHECK-NEXT:  %[[SUBVIEW:[-$._a-zA-Z0-9]+]] = memref.subview %[[ALLOCA]][0] [%[[ARG1]]] [1] : memref<4xf32> to memref<?xf32, strided<[1]>>
// CHECK-NEXT:  %[[ALLOCA_0:[-$._a-zA-Z0-9]+]] = memref.alloca(%[[ARG1]]) : memref<?xf32>
// CHECK-NEXT:  linalg.fill ins(%[[ARG0]] : f32) outs(%[[SUBVIEW]] : memref<?xf32, strided<[1]>>)
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @growing(%x: f32) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c1 to %c5 step %c1 {
    %m = memref.alloca(%i) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["memref.alloca"]} in %root : (!op) -> !op
    %new = transform.memref.make_loop_independent %op {num_loops = 1} : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The same for a tensor.
// CHECK-LABEL: func.func @growing(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<5xf32>) -> tensor<5xf32> {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C5:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG2:[-$._a-zA-Z0-9]+]] = %[[C1]] to %[[C5]] step %[[C1]] iter_args(%[[ARG3:[-$._a-zA-Z0-9]+]] = %[[ARG1]]) -> (tensor<5xf32>) {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[V1]][0] [%[[ARG2]]] [1] : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[ARG0]] : f32) outs(%[[EXTRACTED_SLICE]] : tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V2]] into %[[ARG3]][0] [%[[ARG2]]] [1] : tensor<?xf32> into tensor<5xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<5xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<5xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @growing(%x: f32, %c: tensor<5xf32>) -> tensor<5xf32> {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r = scf.for %i = %c1 to %c5 step %c1 iter_args(%t = %c) -> tensor<5xf32> {
    %e = tensor.empty(%i) : tensor<?xf32>
    %f = linalg.fill ins(%x : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
    %u = tensor.insert_slice %f into %t[0] [%i] [1] : tensor<?xf32> into tensor<5xf32>
    scf.yield %u : tensor<5xf32>
  }
  return %r : tensor<5xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!op) -> !op
    %new = transform.tensor.make_loop_independent %op {num_loops = 1} : (!op) -> !op
    transform.yield
  }
}
