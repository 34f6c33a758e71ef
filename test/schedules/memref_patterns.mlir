// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// Only a small buffer that is freed here moves to the stack.
// CHECK-LABEL: func.func @sizes(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32) {
// CHECK-NEXT:  %[[ALLOCA:[-$._a-zA-Z0-9]+]] = memref.alloca() : memref<2xf32>
// CHECK-NEXT:  %[[ALLOC:[-$._a-zA-Z0-9]+]] = memref.alloc() : memref<200xf32>
// CHECK-NEXT:  linalg.fill ins(%[[ARG0]] : f32) outs(%[[ALLOCA]] : memref<2xf32>)
// CHECK-NEXT:  linalg.fill ins(%[[ARG0]] : f32) outs(%[[ALLOC]] : memref<200xf32>)
// CHECK-NEXT:  memref.dealloc %[[ALLOC]] : memref<200xf32>
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sizes(%x: f32) {
  %small = memref.alloc() : memref<2xf32>
  %large = memref.alloc() : memref<200xf32>
  linalg.fill ins(%x : f32) outs(%small : memref<2xf32>)
  linalg.fill ins(%x : f32) outs(%large : memref<200xf32>)
  memref.dealloc %small : memref<2xf32>
  memref.dealloc %large : memref<200xf32>
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.memref.alloc_to_alloca size_limit(64)
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A reshape by a list of sizes.
// CHECK-LABEL: func.func @reshape(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<*xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<2xindex>) -> memref<?x?xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG1]][%[[C1]]] : memref<2xindex>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG1]][%[[C0]]] : memref<2xindex>
// CHECK-NEXT:  %[[REINTERPRET_CAST:[-$._a-zA-Z0-9]+]] = memref.reinterpret_cast %[[ARG0]] to offset: [0], sizes: [%[[V1]], %[[V0]]], strides: [%[[V0]], 1] : memref<*xf32> to memref<?x?xf32>
// CHECK-NEXT:  return %[[REINTERPRET_CAST]] : memref<?x?xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @reshape(%m: memref<*xf32>, %shape: memref<2xindex>) -> memref<?x?xf32> {
  %r = memref.reshape %m(%shape) : (memref<*xf32>, memref<2xindex>) -> memref<?x?xf32>
  return %r : memref<?x?xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.memref.expand_ops
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A view becomes arithmetic.
// CHECK-LABEL: func.func @viewed(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x4xf32>) -> f32 {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[BASE_BUFFER:[-$._a-zA-Z0-9]+]], %[[OFFSET:[-$._a-zA-Z0-9]+]], %[[SIZES:[-$._a-zA-Z0-9]+]]:2, %[[STRIDES:[-$._a-zA-Z0-9]+]]:2 = memref.extract_strided_metadata %[[ARG0]] : memref<4x4xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT:  %[[REINTERPRET_CAST:[-$._a-zA-Z0-9]+]] = memref.reinterpret_cast %[[BASE_BUFFER]] to offset: [6], sizes: [2, 2], strides: [4, 1] : memref<f32> to memref<2x2xf32, strided<[4, 1], offset: 6>>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = memref.load %[[REINTERPRET_CAST]][%[[C1]], %[[C1]]] : memref<2x2xf32, strided<[4, 1], offset: 6>>
// CHECK-NEXT:  return %[[V0]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @viewed(%m: memref<4x4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[1, 2] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32, strided<[4, 1], offset: 6>>
  %r = memref.load %v[%c1, %c1] : memref<2x2xf32, strided<[4, 1], offset: 6>>
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.memref.expand_strided_metadata
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A load looks through it.
// CHECK-LABEL: func.func @viewed(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x4xf32>) -> f32 {
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG0]][%[[C2]], %[[C3]]] : memref<4x4xf32>
// CHECK-NEXT:  return %[[V0]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @viewed(%m: memref<4x4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %m[1, 2] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32, strided<[4, 1], offset: 6>>
  %r = memref.load %v[%c1, %c1] : memref<2x2xf32, strided<[4, 1], offset: 6>>
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.memref.fold_memref_alias_ops
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The reverse; a load of the first element stays.
// CHECK-LABEL: func.func @loads(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: index) -> (f32, f32) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[SUBVIEW:[-$._a-zA-Z0-9]+]] = memref.subview %[[ARG0]][2, 0] [1, 1] [1, 1] : memref<4x4xf32> to memref<1x1xf32, strided<[4, 1], offset: 8>>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = memref.load %[[SUBVIEW]][%[[C0]], %[[C0]]] : memref<1x1xf32, strided<[4, 1], offset: 8>>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG0]][%[[C0]], %[[C0]]] : memref<4x4xf32>
// CHECK-NEXT:  return %[[V0]], %[[V1]] : f32, f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @loads(%m: memref<4x4xf32>, %i: index) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %a = memref.load %m[%c2, %c0] : memref<4x4xf32>
  %b = memref.load %m[%c0, %c0] : memref<4x4xf32>
  return %a, %b : f32, f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.memref.extract_address_computations
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<()[s0] -> (s0 + 3)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The size of a result, from the operands.
// CHECK-LABEL: func.func @size(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<?xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> index {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[DIM:[-$._a-zA-Z0-9]+]] = tensor.dim %[[ARG0]], %[[C0]] : tensor<?xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = affine.apply #map()[%[[DIM]]]{{ *$}}
// CHECK-NEXT:  return %[[V0]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @size(%a: tensor<?xf32>, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %p = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  %r = tensor.dim %p, %c0 : tensor<?xf32>
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } : !op
    transform.yield
  }
}
