// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// Leading ones go; trailing ones stay.
// CHECK-LABEL: func.func @leading(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<1x4xf32>) -> vector<1x4xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][0] : vector<4xf32> from vector<1x4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.negf %[[V0]] : vector<4xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V1]] : vector<4xf32> to vector<1x4xf32>
// CHECK-NEXT:  return %[[V2]] : vector<1x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @leading(%a: vector<1x4xf32>) -> vector<1x4xf32> {
  %r = arith.negf %a : vector<1x4xf32>
  return %r : vector<1x4xf32>
}
// CHECK-LABEL: func.func @trailing(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<4x1xf32>) -> vector<4x1xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.negf %[[ARG0]] : vector<4x1xf32>
// CHECK-NEXT:  return %[[V0]] : vector<4x1xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @trailing(%a: vector<4x1xf32>) -> vector<4x1xf32> {
  %r = arith.negf %a : vector<4x1xf32>
  return %r : vector<4x1xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Any ones go.
// CHECK-LABEL: func.func @trailing(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<4x1xf32>) -> vector<4x1xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[ARG0]] : vector<4x1xf32> to vector<4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[ARG0]] : vector<4x1xf32> to vector<4xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addf %[[V0]], %[[V1]] : vector<4xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[V2]] : vector<4xf32> to vector<4x1xf32>
// CHECK-NEXT:  return %[[V3]] : vector<4x1xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @trailing(%a: vector<4x1xf32>) -> vector<4x1xf32> {
  %r = arith.addf %a, %a : vector<4x1xf32>
  return %r : vector<4x1xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.drop_unit_dims_with_shape_cast
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A column of one element.
// CHECK-LABEL: func.func @column(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x1xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<4x1xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[SUBVIEW:[-$._a-zA-Z0-9]+]] = memref.subview %[[ARG0]][0, 0] [4, 1] [1, 1] : memref<4x1xf32> to memref<4xf32, strided<[1]>>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[SUBVIEW]][%[[C0]]], %[[ARG1]] {in_bounds = [true]} : memref<4xf32, strided<[1]>>, vector<4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[V0]] : vector<4xf32> to vector<4x1xf32>
// CHECK-NEXT:  return %[[V1]] : vector<4x1xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @column(%m: memref<4x1xf32>, %x: f32) -> vector<4x1xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %x {in_bounds = [true, true]} : memref<4x1xf32>, vector<4x1xf32>
  return %r : vector<4x1xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The same, by the other family.
// CHECK-LABEL: func.func @column(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x1xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<4x1xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[SUBVIEW:[-$._a-zA-Z0-9]+]] = memref.subview %[[ARG0]][0, 0] [4, 1] [1, 1] : memref<4x1xf32> to memref<4xf32, strided<[1]>>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[SUBVIEW]][%[[C0]]], %[[ARG1]] {in_bounds = [true]} : memref<4xf32, strided<[1]>>, vector<4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[V0]] : vector<4xf32> to vector<4x1xf32>
// CHECK-NEXT:  return %[[V1]] : vector<4x1xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @column(%m: memref<4x1xf32>, %x: f32) -> vector<4x1xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %x {in_bounds = [true, true]} : memref<4x1xf32>, vector<4x1xf32>
  return %r : vector<4x1xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.rank_reducing_subview_patterns
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A product of two broadcasts.
// CHECK-LABEL: func.func @outer(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<3xf32>) -> vector<3x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.outerproduct %[[ARG0]], %[[ARG1]] : vector<3xf32>, vector<3xf32>
// CHECK-NEXT:  return %[[V0]] : vector<3x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @outer(%a: vector<3xf32>, %b: vector<3xf32>) -> vector<3x3xf32> {
  %x = vector.broadcast %a : vector<3xf32> to vector<3x3xf32>
  %t = vector.transpose %x, [1, 0] : vector<3x3xf32> to vector<3x3xf32>
  %y = vector.broadcast %b : vector<3xf32> to vector<3x3xf32>
  %r = arith.mulf %t, %y : vector<3x3xf32>
  return %r : vector<3x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.elementwise_to_vector
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> ()>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The contraction widens its factors itself.
// CHECK-LABEL: func.func @wide(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<4xf16>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<4xf16>, %[[ARG2:[-$._a-zA-Z0-9]+]]: f32) -> f32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.contract {indexing_maps = [#map, #map, #map1], iterator_types = ["reduction"], kind = #vector.kind<add>} %[[ARG0]], %[[ARG1]], %[[ARG2]] : vector<4xf16>, vector<4xf16> into f32
// CHECK-NEXT:  return %[[V0]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @wide(%a: vector<4xf16>, %b: vector<4xf16>, %c: f32) -> f32 {
  %x = arith.extf %a : vector<4xf16> to vector<4xf32>
  %y = arith.extf %b : vector<4xf16> to vector<4xf32>
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %x, %y, %c : vector<4xf32>, vector<4xf32> into f32
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.fold_arith_extension
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1) -> (d0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A sum of products is a contraction; a maximum is not.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x3xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2x3xi32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: vector<2xi32>) -> vector<2xi32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.contract {indexing_maps = [#map, #map, #map1], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %[[ARG0]], %[[ARG1]], %[[ARG2]] : vector<2x3xi32>, vector<2x3xi32> into vector<2xi32>
// CHECK-NEXT:  return %[[V0]] : vector<2xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @sum(%a: vector<2x3xi32>, %b: vector<2x3xi32>, %c: vector<2xi32>) -> vector<2xi32> {
  %p = arith.muli %a, %b : vector<2x3xi32>
  %r = vector.multi_reduction <add>, %p, %c [1] : vector<2x3xi32> to vector<2xi32>
  return %r : vector<2xi32>
}
// CHECK-LABEL: func.func @greatest(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x3xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2x3xi32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: vector<2xi32>) -> vector<2xi32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.muli %[[ARG0]], %[[ARG1]] : vector<2x3xi32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.multi_reduction <maxsi>, %[[V0]], %[[ARG2]] [1] : vector<2x3xi32> to vector<2xi32>
// CHECK-NEXT:  return %[[V1]] : vector<2xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @greatest(%a: vector<2x3xi32>, %b: vector<2x3xi32>, %c: vector<2xi32>) -> vector<2xi32> {
  %p = arith.muli %a, %b : vector<2x3xi32>
  %r = vector.multi_reduction <maxsi>, %p, %c [1] : vector<2x3xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.reduction_to_contract
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The scalars are added first.
// CHECK-LABEL: func.func @sunk(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32, %[[ARG1:[-$._a-zA-Z0-9]+]]: i32) -> vector<4xi32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG0]], %[[ARG1]] : i32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V0]] : i32 to vector<4xi32>
// CHECK-NEXT:  return %[[V1]] : vector<4xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sunk(%a: i32, %b: i32) -> vector<4xi32> {
  %x = vector.broadcast %a : i32 to vector<4xi32>
  %y = vector.broadcast %b : i32 to vector<4xi32>
  %r = arith.addi %x, %y : vector<4xi32>
  return %r : vector<4xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.sink_ops
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// One element is loaded, in place of all.
// CHECK-LABEL: func.func @element(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<8xf32>) -> f32 {
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG0]][%[[C3]]] : memref<8xf32>
// CHECK-NEXT:  return %[[V0]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @element(%m: memref<8xf32>) -> f32 {
  %c2 = arith.constant 2 : index
  %v = vector.load %m[%c2] : memref<8xf32>, vector<4xf32>
  %r = vector.extract %v[1] : f32 from vector<4xf32>
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.sink_mem_ops
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Nibbles are widened a byte at a time.
// CHECK-LABEL: func.func @nibbles(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<4xi8>) -> vector<8xi32> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<4> : vector<4xi8>
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant dense<15> : vector<4xi8>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.andi %[[ARG0]], %[[CST_0]] : vector<4xi8>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.shrui %[[ARG0]], %[[CST]] : vector<4xi8>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.interleave %[[V0]], %[[V1]] : vector<4xi8> -> vector<8xi8>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.extui %[[V2]] : vector<8xi8> to vector<8xi32>
// CHECK-NEXT:  return %[[V3]] : vector<8xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @nibbles(%a: vector<4xi8>) -> vector<8xi32> {
  %n = vector.bitcast %a : vector<4xi8> to vector<8xi4>
  %r = arith.extui %n : vector<8xi4> to vector<8xi32>
  return %r : vector<8xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.rewrite_narrow_types
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The permutation leaves the read.
// CHECK-LABEL: func.func @permuted(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<2x3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<3x2xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]]], %[[ARG1]] {in_bounds = [true, true]} : memref<2x3xf32>, vector<2x3xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.transpose %[[V0]], [1, 0] : vector<2x3xf32> to vector<3x2xf32>
// CHECK-NEXT:  return %[[V1]] : vector<3x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @permuted(%m: memref<2x3xf32>, %x: f32) -> vector<3x2xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %x {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3xf32>, vector<3x2xf32>
  return %r : vector<3x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A fast way for a read that is in bounds.
// CHECK-LABEL: func.func @unsure(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<?xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<4xf32> {
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[ALLOCA:[-$._a-zA-Z0-9]+]] = memref.alloca() {alignment = 32 : i64} : memref<4xf32>
// CHECK-NEXT:  %[[DIM:[-$._a-zA-Z0-9]+]] = memref.dim %[[ARG0]], %[[C0]] : memref<?xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.cmpi sge, %[[DIM]], %[[C4]] : index
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]]:2 = scf.if %[[V0]] -> (memref<?xf32>, index) {
// CHECK-NEXT:  scf.yield %[[ARG0]], %[[C0]] : memref<?xf32>, index
// CHECK-NEXT:  } else {
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]]], %[[ARG1]] : memref<?xf32>, vector<4xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.type_cast %[[ALLOCA]] : memref<4xf32> to memref<vector<4xf32>>
// CHECK-NEXT:  memref.store %[[V3]], %[[V4]][] : memref<vector<4xf32>>
// CHECK-NEXT:  %[[CAST:[-$._a-zA-Z0-9]+]] = memref.cast %[[ALLOCA]] : memref<4xf32> to memref<?xf32>
// CHECK-NEXT:  scf.yield %[[CAST]], %[[C0]] : memref<?xf32>, index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[V1]]#0[%[[V1]]#1], %[[ARG1]] {in_bounds = [true]} : memref<?xf32>, vector<4xf32>
// CHECK-NEXT:  return %[[V2]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @unsure(%m: memref<?xf32>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0], %x : memref<?xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "vector-transfer"
    } : !op
    transform.yield
  }
}
