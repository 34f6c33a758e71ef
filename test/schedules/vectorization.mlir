// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: #map = affine_map<(d0, d1) -> (d0, 0, d1)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1) -> (0, d1, d0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Sizes beyond the trip counts are masked.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<3x4xf32>) -> tensor<3x4xf32> {
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C3]], %[[C2]] : vector<4x2xi1>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.mask %[[V1]] { vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]]], %[[V0]] {in_bounds = [true, true, true], permutation_map = #map} : tensor<3x2xf32>, vector<4x4x2xf32> } : vector<4x2xi1> -> vector<4x4x2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = ub.poison : f32
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG1]][%[[C0]], %[[C0]]], %[[V3]] {permutation_map = #map1} : tensor<2x4xf32>, vector<4x4x2xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = ub.poison : f32
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C3]], %[[C4]] : vector<4x4xi1>
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.mask %[[V6]] { vector.transfer_read %[[ARG2]][%[[C0]], %[[C0]]], %[[V5]] {in_bounds = [true, true]} : tensor<3x4xf32>, vector<4x4xf32> } : vector<4x4xi1> -> vector<4x4xf32>
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = arith.mulf %[[V2]], %[[V4]] : vector<4x4x2xf32>
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C3]], %[[C4]], %[[C2]] : vector<4x4x2xi1>
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = vector.mask %[[V9]] { vector.multi_reduction <add>, %[[V8]], %[[V7]] [2] : vector<4x4x2xf32> to vector<4x4xf32> } : vector<4x4x2xi1> -> vector<4x4xf32>
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = vector.mask %[[V6]] { vector.transfer_write %[[V10]], %[[ARG2]][%[[C0_0]], %[[C0_0]]] {in_bounds = [true, true]} : vector<4x4xf32>, tensor<3x4xf32> } : vector<4x4xi1> -> tensor<3x4xf32>
// CHECK-NEXT:  return %[[V11]] : tensor<3x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<3x2xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x2xf32>, tensor<2x4xf32>) outs(%c : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 4, 2] : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1, d2) -> (d0, d2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2) -> (d2, d1)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Straight to a contraction.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<3x4xf32>) -> tensor<3x4xf32> {
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]]], %[[CST]] {in_bounds = [true, true]} : tensor<3x2xf32>, vector<3x2xf32>
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_1:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG1]][%[[C0_1]], %[[C0_1]]], %[[CST_0]] {in_bounds = [true, true]} : tensor<2x4xf32>, vector<2x4xf32>
// CHECK-NEXT:  %[[CST_2:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_3:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG2]][%[[C0_3]], %[[C0_3]]], %[[CST_2]] {in_bounds = [true, true]} : tensor<3x4xf32>, vector<3x4xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %[[V0]], %[[V1]], %[[V2]] : vector<3x2xf32>, vector<2x4xf32> into vector<3x4xf32>
// CHECK-NEXT:  %[[C0_4:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.transfer_write %[[V3]], %[[ARG2]][%[[C0_4]], %[[C0_4]]] {in_bounds = [true, true]} : vector<3x4xf32>, tensor<3x4xf32>
// CHECK-NEXT:  return %[[V4]] : tensor<3x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<3x2xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x2xf32>, tensor<2x4xf32>) outs(%c : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op {create_named_contraction} : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1, d2) -> (d0, d2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2) -> (d2, d1)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The same, with masks.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<3x4xf32>) -> tensor<3x4xf32> {
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3_0:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C2_1:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C3_0]], %[[C2_1]] : vector<4x2xi1>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.mask %[[V0]] { vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]]], %[[CST]] {in_bounds = [true, true]} : tensor<3x2xf32>, vector<4x2xf32> } : vector<4x2xi1> -> vector<4x2xf32>
// CHECK-NEXT:  %[[CST_2:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_3:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG1]][%[[C0_3]], %[[C0_3]]], %[[CST_2]] {in_bounds = [true, true]} : tensor<2x4xf32>, vector<2x4xf32>
// CHECK-NEXT:  %[[CST_4:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_5:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3_6:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C4_7:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C3_6]], %[[C4_7]] : vector<4x4xi1>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.mask %[[V3]] { vector.transfer_read %[[ARG2]][%[[C0_5]], %[[C0_5]]], %[[CST_4]] {in_bounds = [true, true]} : tensor<3x4xf32>, vector<4x4xf32> } : vector<4x4xi1> -> vector<4x4xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C3]], %[[C4]], %[[C2]] : vector<4x4x2xi1>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.mask %[[V5]] { vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %[[V1]], %[[V2]], %[[V4]] : vector<4x2xf32>, vector<2x4xf32> into vector<4x4xf32> } : vector<4x4x2xi1> -> vector<4x4xf32>
// CHECK-NEXT:  %[[C0_8:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3_9:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C4_10:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C3_9]], %[[C4_10]] : vector<4x4xi1>
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = vector.mask %[[V7]] { vector.transfer_write %[[V6]], %[[ARG2]][%[[C0_8]], %[[C0_8]]] {in_bounds = [true, true]} : vector<4x4xf32>, tensor<3x4xf32> } : vector<4x4xi1> -> tensor<3x4xf32>
// CHECK-NEXT:  return %[[V8]] : tensor<3x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<3x2xf32>, %b: tensor<2x4xf32>, %c: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x2xf32>, tensor<2x4xf32>) outs(%c : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 4, 2] {create_named_contraction} : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}

// Sizes that are not known, and not given.
func.func @unknown(%x: f32, %c: memref<?xf32>) {
  // expected-error @below {{Attempted to vectorize, but failed}}
  linalg.fill ins(%x : f32) outs(%c : memref<?xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A pack.
// CHECK-LABEL: func.func @pack(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<5x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x2x2x2xf32>) -> tensor<3x2x2x2xf32> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C5:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.create_mask %[[C5]], %[[C4]] : vector<6x4xi1>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.mask %[[V0]] { vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]]], %[[CST]] {in_bounds = [true, true]} : tensor<5x4xf32>, vector<6x4xf32> } : vector<6x4xi1> -> vector<6x4xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[V1]] : vector<6x4xf32> to vector<3x2x2x2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.transpose %[[V2]], [0, 2, 1, 3] : vector<3x2x2x2xf32> to vector<3x2x2x2xf32>
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.transfer_write %[[V3]], %[[ARG1]][%[[C0_0]], %[[C0_0]], %[[C0_0]], %[[C0_0]]] {in_bounds = [true, true, true, true]} : vector<3x2x2x2xf32>, tensor<3x2x2x2xf32>
// CHECK-NEXT:  return %[[V4]] : tensor<3x2x2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @pack(%a: tensor<5x4xf32>, %c: tensor<3x2x2x2xf32>) -> tensor<3x2x2x2xf32> {
  %x = arith.constant 1.0 : f32
  %r = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %c : tensor<5x4xf32> -> tensor<3x2x2x2xf32>
  return %r : tensor<3x2x2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [3, 2, 2, 2] : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An unpack.
// CHECK-LABEL: func.func @unpack(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x2x2x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<5x4xf32>) -> tensor<5x4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]], %[[C0]], %[[C0]]], %[[V0]] {in_bounds = [true, true, true, true]} : tensor<3x2x2x2xf32>, vector<3x2x2x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.transpose %[[V1]], [0, 2, 1, 3] : vector<3x2x2x2xf32> to vector<3x2x2x2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.shape_cast %[[V2]] : vector<3x2x2x2xf32> to vector<6x4xf32>
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.transfer_write %[[V3]], %[[ARG1]][%[[C0_0]], %[[C0_0]]] {in_bounds = [false, true]} : vector<6x4xf32>, tensor<5x4xf32>
// CHECK-NEXT:  return %[[V4]] : tensor<5x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @unpack(%a: tensor<3x2x2x2xf32>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %r = linalg.unpack %a inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %c : tensor<3x2x2x2xf32> -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A convolution is a sum over its taps.
// CHECK-LABEL: func.func @taps(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<1x4x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<2x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: memref<1x3x2xf32>) {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C2_0:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]], %[[C0]]], %[[CST]] : memref<1x4x2xf32>, vector<1x4x2xf32>
// CHECK-NEXT:  %[[CST_1:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG1]][%[[C0]], %[[C0]]], %[[CST_1]] : memref<2x2xf32>, vector<2x2xf32>
// CHECK-NEXT:  %[[CST_2:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG2]][%[[C0]], %[[C0]], %[[C0]]], %[[CST_2]] : memref<1x3x2xf32>, vector<1x3x2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.extract_strided_slice %[[V0]] {offsets = [0, 0, 0], sizes = [1, 3, 2], strides = [1, 1, 1]} : vector<1x4x2xf32> to vector<1x3x2xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.extract_strided_slice %[[V0]] {offsets = [0, 1, 0], sizes = [1, 3, 2], strides = [1, 1, 1]} : vector<1x4x2xf32> to vector<1x3x2xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.extract %[[V1]][0] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = vector.extract %[[V1]][1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = vector.extract_strided_slice %[[V2]] {offsets = [0, 0, 0], sizes = [1, 3, 2], strides = [1, 1, 1]} : vector<1x3x2xf32> to vector<1x3x2xf32>
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V5]] : vector<2xf32> to vector<1x3x2xf32>
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = vector.fma %[[V3]], %[[V8]], %[[V7]] : vector<1x3x2xf32>
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V6]] : vector<2xf32> to vector<1x3x2xf32>
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = vector.fma %[[V4]], %[[V10]], %[[V9]] : vector<1x3x2xf32>
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = vector.insert_strided_slice %[[V11]], %[[V2]] {offsets = [0, 0, 0], strides = [1, 1, 1]} : vector<1x3x2xf32> into vector<1x3x2xf32>
// CHECK-NEXT:  vector.transfer_write %[[V12]], %[[ARG2]][%[[C0]], %[[C0]], %[[C0]]] : vector<1x3x2xf32>, memref<1x3x2xf32>
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @taps(%a: memref<1x4x2xf32>, %w: memref<2x2xf32>, %c: memref<1x3x2xf32>) {
  linalg.depthwise_conv_1d_nwc_wc ins(%a, %w : memref<1x4x2xf32>, memref<2x2xf32>) outs(%c : memref<1x3x2xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.depthwise_conv_1d_nwc_wc"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1, d2) -> (d0, d2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2) -> (d2, d1)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// All that a function holds.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<2x8xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<8x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: memref<2x4xf32>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = ub.poison : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]], %[[C0]]], %[[V0]] {in_bounds = [true, true]} : memref<2x8xf32>, vector<2x8xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG1]][%[[C0]], %[[C0]]], %[[V0]] {in_bounds = [true, true]} : memref<8x4xf32>, vector<8x4xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG2]][%[[C0]], %[[C0]]], %[[V0]] {in_bounds = [true, true]} : memref<2x4xf32>, vector<2x4xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %[[V1]], %[[V2]], %[[V3]] : vector<2x8xf32>, vector<8x4xf32> into vector<2x4xf32>
// CHECK-NEXT:  vector.transfer_write %[[V4]], %[[ARG2]][%[[C0]], %[[C0]]] {in_bounds = [true, true]} : vector<2x4xf32>, memref<2x4xf32>
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: memref<2x8xf32>, %b: memref<8x4xf32>, %c: memref<2x4xf32>) {
  linalg.matmul ins(%a, %b : memref<2x8xf32>, memref<8x4xf32>) outs(%c : memref<2x4xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %new = transform.structured.vectorize_children_and_apply_patterns %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A sum stays in a register, unless the loop also reads it from memory in another way.
// CHECK-LABEL: func.func @carried(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: f32) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C9:[-$._a-zA-Z0-9]+]] = arith.constant 9 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]]], %[[ARG2]] {in_bounds = [true]} : memref<4xf32>, vector<4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C9]] step %[[C1]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[V0]]) -> (vector<4xf32>) {
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addf %[[ARG4]], %[[ARG1]] : vector<4xf32>
// CHECK-NEXT:  scf.yield %[[V2]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  vector.transfer_write %[[V1]], %[[ARG0]][%[[C0]]] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @carried(%m: memref<4xf32>, %v: vector<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  scf.for %i = %c0 to %c9 step %c1 {
    %old = vector.transfer_read %m[%c0], %x {in_bounds = [true]} : memref<4xf32>, vector<4xf32>
    %new = arith.addf %old, %v : vector<4xf32>
    vector.transfer_write %new, %m[%c0] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>
  }
  return
}
// CHECK-LABEL: func.func @watched(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: vector<4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: f32) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C9:[-$._a-zA-Z0-9]+]] = arith.constant 9 : index
// CHECK-NEXT:  scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C9]] step %[[C1]] {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]]], %[[ARG2]] {in_bounds = [true]} : memref<4xf32>, vector<4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.addf %[[V0]], %[[ARG1]] : vector<4xf32>
// CHECK-NEXT:  vector.transfer_write %[[V1]], %[[ARG0]][%[[C0]]] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>
// CHECK-NEXT:  memref.store %[[ARG2]], %[[ARG0]][%[[C1]]] : memref<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @watched(%m: memref<4xf32>, %v: vector<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  scf.for %i = %c0 to %c9 step %c1 {
    %old = vector.transfer_read %m[%c0], %x {in_bounds = [true]} : memref<4xf32>, vector<4xf32>
    %new = arith.addf %old, %v : vector<4xf32>
    vector.transfer_write %new, %m[%c0] {in_bounds = [true]} : vector<4xf32>, memref<4xf32>
    memref.store %x, %m[%c1] : memref<4xf32>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %new = transform.structured.hoist_redundant_vector_transfers %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The loop carries the row, not its broadcast.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2x4xf32>) -> vector<2x4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.extract %[[ARG0]][0] : vector<4xf32> from vector<2x4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C3]] step %[[C1]] iter_args(%[[ARG2:[-$._a-zA-Z0-9]+]] = %[[V0]]) -> (vector<4xf32>) {
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.addf %[[ARG2]], %[[ARG2]] : vector<4xf32>
// CHECK-NEXT:  scf.yield %[[V3]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.broadcast %[[V1]] : vector<4xf32> to vector<2x4xf32>
// CHECK-NEXT:  return %[[V2]] : vector<2x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @rows(%v: vector<2x4xf32>) -> vector<2x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%all = %v) -> vector<2x4xf32> {
    %row = vector.extract %all[0] : vector<4xf32> from vector<2x4xf32>
    %twice = arith.addf %row, %row : vector<4xf32>
    %wide = vector.broadcast %twice : vector<4xf32> to vector<2x4xf32>
    scf.yield %wide : vector<2x4xf32>
  }
  return %r : vector<2x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %new = transform.structured.hoist_redundant_vector_broadcasts %op : (!op) -> !op
    transform.yield
  }
}
