// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// By rows; one row stays.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x2xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2xi32>) -> (vector<2x4xi16>, vector<4xi16>) {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : vector<2x4xi16>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][0] : vector<2xi32> from vector<2x2xi32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.bitcast %[[V1]] : vector<2xi32> to vector<4xi16>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.insert %[[V2]], %[[V0]] [0] : vector<4xi16> into vector<2x4xi16>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][1] : vector<2xi32> from vector<2x2xi32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.bitcast %[[V4]] : vector<2xi32> to vector<4xi16>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.insert %[[V5]], %[[V3]] [1] : vector<4xi16> into vector<2x4xi16>
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.bitcast %[[ARG1]] : vector<2xi32> to vector<4xi16>
// CHECK-NEXT:  return %[[V6]], %[[V7]] : vector<2x4xi16>, vector<4xi16>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @rows(%a: vector<2x2xi32>, %b: vector<2xi32>) -> (vector<2x4xi16>, vector<4xi16>) {
  %x = vector.bitcast %a : vector<2x2xi32> to vector<2x4xi16>
  %y = vector.bitcast %b : vector<2xi32> to vector<4xi16>
  return %x, %y : vector<2x4xi16>, vector<4xi16>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_bitcast
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A broadcast.
// CHECK-LABEL: func.func @broadcast(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<3xf32>) -> vector<2x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : vector<2x3xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.insert %[[ARG0]], %[[V0]] [0] : vector<3xf32> into vector<2x3xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.insert %[[ARG0]], %[[V1]] [1] : vector<3xf32> into vector<2x3xf32>
// CHECK-NEXT:  return %[[V2]] : vector<2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @broadcast(%a: vector<3xf32>) -> vector<2x3xf32> {
  %r = vector.broadcast %a : vector<3xf32> to vector<2x3xf32>
  return %r : vector<2x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_broadcast
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An interleaving, by rows and then as shuffles.
// CHECK-LABEL: func.func @interleave(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2x2xf32>) -> vector<2x4xf32> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<0.000000e+00> : vector<2x4xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][0] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][0] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.shuffle %[[V0]], %[[V1]] [0, 2, 1, 3] : vector<2xf32>, vector<2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.insert %[[V2]], %[[CST]] [0] : vector<4xf32> into vector<2x4xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.shuffle %[[V4]], %[[V5]] [0, 2, 1, 3] : vector<2xf32>, vector<2xf32>
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.insert %[[V6]], %[[V3]] [1] : vector<4xf32> into vector<2x4xf32>
// CHECK-NEXT:  return %[[V7]] : vector<2x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @interleave(%a: vector<2x2xf32>, %b: vector<2x2xf32>) -> vector<2x4xf32> {
  %r = vector.interleave %a, %b : vector<2x2xf32> -> vector<2x4xf32>
  return %r : vector<2x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_interleave
      transform.apply_patterns.vector.interleave_to_shuffle
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A mask, by rows.
// CHECK-LABEL: func.func @mask(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index, %[[ARG1:[-$._a-zA-Z0-9]+]]: index) -> vector<2x3xi1> {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<false> : vector<2x3xi1>
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant dense<false> : vector<3xi1>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[ARG1]] : vector<3xi1>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.cmpi sgt, %[[ARG0]], %[[C0]] : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.select %[[V1]], %[[V0]], %[[CST_0]] : vector<3xi1>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.insert %[[V2]], %[[CST]] [0] : vector<3xi1> into vector<2x3xi1>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.cmpi sgt, %[[ARG0]], %[[C1]] : index
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = arith.select %[[V4]], %[[V0]], %[[CST_0]] : vector<3xi1>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.insert %[[V5]], %[[V3]] [1] : vector<3xi1> into vector<2x3xi1>
// CHECK-NEXT:  return %[[V6]] : vector<2x3xi1>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @mask(%i: index, %j: index) -> vector<2x3xi1> {
  %r = vector.create_mask %i, %j : vector<2x3xi1>
  return %r : vector<2x3xi1>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_create_mask
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// And then as comparisons.
// CHECK-LABEL: func.func @mask(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> (vector<2x3xi1>, vector<3xi1>) {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<{{\[}}[true, true, false], [false, false, false]]> : vector<2x3xi1>
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant dense<[0, 1, 2]> : vector<3xi64>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.index_cast %[[ARG0]] : index to i64
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V0]] : i64 to vector<3xi64>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.cmpi sgt, %[[V1]], %[[CST_0]] : vector<3xi64>
// CHECK-NEXT:  return %[[CST]], %[[V2]] : vector<2x3xi1>, vector<3xi1>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @mask(%i: index) -> (vector<2x3xi1>, vector<3xi1>) {
  %a = vector.constant_mask [1, 2] : vector<2x3xi1>
  %b = vector.create_mask %i : vector<3xi1>
  return %a, %b : vector<2x3xi1>, vector<3xi1>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_masks
      transform.apply_patterns.vector.materialize_masks
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The mask becomes an operand.
// CHECK-LABEL: func.func @masked(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<4xi1>, %[[ARG2:[-$._a-zA-Z0-9]+]]: f32) -> vector<4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]]], %[[ARG2]], %[[ARG1]] {in_bounds = [true]} : memref<4xf32>, vector<4xf32>
// CHECK-NEXT:  return %[[V0]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @masked(%m: memref<4xf32>, %mask: vector<4xi1>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.mask %mask { vector.transfer_read %m[%c0], %x : memref<4xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_masked_transfers
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A gather.
// CHECK-LABEL: func.func @gather(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<8xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2x2xi1>, %[[ARG2:[-$._a-zA-Z0-9]+]]: vector<2x2xf32>) -> vector<2x2xf32> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<3> : vector<2xindex>
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : vector<2x2xf32>
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant dense<[7, 0]> : vector<2xindex>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][0] : vector<2xi1> from vector<2x2xi1>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG2]][0] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.gather %[[ARG0]][%[[C0]]] [%[[CST_0]]], %[[V1]], %[[V2]] : memref<8xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> into vector<2xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.insert %[[V3]], %[[V0]] [0] : vector<2xf32> into vector<2x2xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][1] : vector<2xi1> from vector<2x2xi1>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG2]][1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.gather %[[ARG0]][%[[C0]]] [%[[CST]]], %[[V5]], %[[V6]] : memref<8xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> into vector<2xf32>
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = vector.insert %[[V7]], %[[V4]] [1] : vector<2xf32> into vector<2x2xf32>
// CHECK-NEXT:  return %[[V8]] : vector<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @gather(%m: memref<8xf32>, %mask: vector<2x2xi1>, %else: vector<2x2xf32>) -> vector<2x2xf32> {
  %c0 = arith.constant 0 : index
  %at = arith.constant dense<[[7, 0], [3, 3]]> : vector<2x2xindex>
  %r = vector.gather %m[%c0] [%at], %mask, %else : memref<8xf32>, vector<2x2xindex>, vector<2x2xi1>, vector<2x2xf32> into vector<2x2xf32>
  return %r : vector<2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_gather
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A product, as outer products and then by rows.
// CHECK-LABEL: func.func @product(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: vector<2xf32>) -> vector<2xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transpose %[[ARG0]], [1, 0] : vector<2x2xf32> to vector<2x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.extract %[[V0]][0] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][0] : f32 from vector<2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V2]] : f32 to vector<2xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.fma %[[V1]], %[[V3]], %[[ARG2]] : vector<2xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.extract %[[V0]][1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][1] : f32 from vector<2xf32>
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V6]] : f32 to vector<2xf32>
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = vector.fma %[[V5]], %[[V7]], %[[V4]] : vector<2xf32>
// CHECK-NEXT:  return %[[V8]] : vector<2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @product(%a: vector<2x2xf32>, %b: vector<2xf32>, %c: vector<2xf32>) -> vector<2xf32> {
  %r = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x2xf32>, vector<2xf32> into vector<2xf32>
  return %r : vector<2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.lower_outerproduct
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A reduction for each row.
// CHECK-LABEL: func.func @sums(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x3xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2xi32>) -> vector<2xi32> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<0> : vector<2xi32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][0] : vector<3xi32> from vector<2x3xi32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][0] : i32 from vector<2xi32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.reduction <add>, %[[V0]], %[[V1]] : vector<3xi32> into i32
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.insert %[[V2]], %[[CST]] [0] : i32 into vector<2xi32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][1] : vector<3xi32> from vector<2x3xi32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG1]][1] : i32 from vector<2xi32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.reduction <add>, %[[V4]], %[[V5]] : vector<3xi32> into i32
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.insert %[[V6]], %[[V3]] [1] : i32 into vector<2xi32>
// CHECK-NEXT:  return %[[V7]] : vector<2xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sums(%a: vector<2x3xi32>, %c: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %a, %c [1] : vector<2x3xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = "innerreduction"
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A scan.
// CHECK-LABEL: func.func @scan(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x2xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<2xi32>) -> (vector<2x2xi32>, vector<2xi32>) {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<0> : vector<2x2xi32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.extract_strided_slice %[[ARG0]] {offsets = [0, 0], sizes = [1, 2], strides = [1, 1]} : vector<2x2xi32> to vector<1x2xi32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.insert_strided_slice %[[V0]], %[[CST]] {offsets = [0, 0], strides = [1, 1]} : vector<1x2xi32> into vector<2x2xi32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.extract_strided_slice %[[ARG0]] {offsets = [1, 0], sizes = [1, 2], strides = [1, 1]} : vector<2x2xi32> to vector<1x2xi32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.addi %[[V0]], %[[V2]] : vector<1x2xi32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.insert_strided_slice %[[V3]], %[[V1]] {offsets = [1, 0], strides = [1, 1]} : vector<1x2xi32> into vector<2x2xi32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[V3]] : vector<1x2xi32> to vector<2xi32>
// CHECK-NEXT:  return %[[V4]], %[[V5]] : vector<2x2xi32>, vector<2xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @scan(%a: vector<2x2xi32>, %c: vector<2xi32>) -> (vector<2x2xi32>, vector<2xi32>) {
  %all, %last = vector.scan <add>, %a, %c {inclusive = true, reduction_dim = 0} : vector<2x2xi32>, vector<2xi32>
  return %all, %last : vector<2x2xi32>, vector<2xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_scan
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A change of shape.
// CHECK-LABEL: func.func @flat(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x2xf32>) -> vector<4xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : vector<4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][0] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.insert_strided_slice %[[V1]], %[[V0]] {offsets = [0], strides = [1]} : vector<2xf32> into vector<4xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.insert_strided_slice %[[V3]], %[[V2]] {offsets = [2], strides = [1]} : vector<2xf32> into vector<4xf32>
// CHECK-NEXT:  return %[[V4]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @flat(%a: vector<2x2xf32>) -> vector<4xf32> {
  %r = vector.shape_cast %a : vector<2x2xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_shape_cast
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A transposition, as one shuffle.
// CHECK-LABEL: func.func @transpose(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x3xf32>) -> vector<3x2xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[ARG0]] : vector<2x3xf32> to vector<6xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.shuffle %[[V0]], %[[V0]] [0, 3, 1, 4, 2, 5] : vector<6xf32>, vector<6xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[V1]] : vector<6xf32> to vector<3x2xf32>
// CHECK-NEXT:  return %[[V2]] : vector<3x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @transpose(%a: vector<2x3xf32>) -> vector<3x2xf32> {
  %r = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.lower_transpose lowering_strategy = "shuffle_1d"
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Elements, by rows.
// CHECK-LABEL: func.func @elements(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x1xf32>) -> vector<2x1xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : vector<2x1xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][0] : vector<1xf32> from vector<2x1xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][1] : vector<1xf32> from vector<2x1xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.insert %[[V2]], %[[V0]] [0] : vector<1xf32> into vector<2x1xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.insert %[[V1]], %[[V3]] [1] : vector<1xf32> into vector<2x1xf32>
// CHECK-NEXT:  return %[[V4]] : vector<2x1xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @elements(%a: vector<2x1xf32>) -> vector<2x1xf32> {
  %e:2 = vector.to_elements %a : vector<2x1xf32>
  %r = vector.from_elements %e#1, %e#0 : vector<2x1xf32>
  return %r : vector<2x1xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.unroll_to_elements
      transform.apply_patterns.vector.unroll_from_elements
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A read for each row, and each of them a load.
// CHECK-LABEL: func.func @read(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<2x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<2x4xf32> {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[ARG1]] : f32 to vector<2x4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.load %[[ARG0]][%[[C0]], %[[C0]]] : memref<2x4xf32>, vector<4xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.insert %[[V1]], %[[V0]] [0] : vector<4xf32> into vector<2x4xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.load %[[ARG0]][%[[C1]], %[[C0]]] : memref<2x4xf32>, vector<4xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.insert %[[V3]], %[[V2]] [1] : vector<4xf32> into vector<2x4xf32>
// CHECK-NEXT:  return %[[V4]] : vector<2x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @read(%m: memref<2x4xf32>, %x: f32) -> vector<2x4xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0], %x : memref<2x4xf32>, vector<2x4xf32>
  return %r : vector<2x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 1 full_unroll = true
      transform.apply_patterns.vector.lower_transfer max_transfer_rank = 1
    } : !op
    transform.yield
  }
}
