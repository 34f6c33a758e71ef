// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: #map = affine_map<(d0, d1, d2) -> (d1, d0)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2) -> (d0, d2)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2) -> (d1, d2)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// From a name to a body, reordered.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x3xf32>) -> tensor<2x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["reduction", "parallel", "parallel"]} ins(%[[ARG0]], %[[ARG1]] : tensor<2x4xf32>, tensor<4x3xf32>) outs(%[[ARG2]] : tensor<2x3xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_0:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.mulf %[[IN]], %[[IN_0]] : f32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addf %[[OUT]], %[[V1]] : f32
// CHECK-NEXT:  linalg.yield %[[V2]] : f32
// CHECK-NEXT:  } -> tensor<2x3xf32>{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x4xf32>, tensor<4x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %generic = transform.structured.generalize %op : (!op) -> !op
    %swapped = transform.structured.interchange %generic iterator_interchange = [2, 0, 1] : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// And back.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x3xf32>) -> tensor<2x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[ARG0]], %[[ARG1]] : tensor<2x4xf32>, tensor<4x3xf32>) outs(%[[ARG2]] : tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT:  return %[[V0]] : tensor<2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x4xf32>, tensor<4x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %generic = transform.structured.generalize %op : (!op) -> !op
    %named = transform.structured.specialize %generic : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1, d2) -> (d2, d0)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2) -> (d2, d1)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The left side is transposed first.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x3xf32>) -> tensor<2x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<4x2xf32>
// CHECK-NEXT:  %[[TRANSPOSED:[-$._a-zA-Z0-9]+]] = linalg.transpose ins(%[[ARG0]] : tensor<2x4xf32>) outs(%[[V0]] : tensor<4x2xf32>) permutation = [1, 0]
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul indexing_maps = [#map, #map1, #map2] ins(%[[TRANSPOSED]], %[[ARG1]] : tensor<4x2xf32>, tensor<4x3xf32>) outs(%[[ARG2]] : tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT:  return %[[V1]] : tensor<2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x4xf32>, tensor<4x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %new = transform.structured.transpose_matmul %op <lhs> : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// One loop for all elements.
// CHECK-LABEL: func.func @flat(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<3x4xf32>) {
// CHECK-NEXT:  %[[COLLAPSE_SHAPE:[-$._a-zA-Z0-9]+]] = memref.collapse_shape %[[ARG1]] {{\[}}[0, 1]] : memref<3x4xf32> into memref<12xf32>
// CHECK-NEXT:  linalg.fill ins(%[[ARG0]] : f32) outs(%[[COLLAPSE_SHAPE]] : memref<12xf32>)
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @flat(%x: f32, %c: memref<3x4xf32>) {
  linalg.fill ins(%x : f32) outs(%c : memref<3x4xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %new = transform.structured.flatten_elementwise %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A reduction has no flat form.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x3xf32>) -> tensor<2x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[ARG0]], %[[ARG1]] : tensor<2x4xf32>, tensor<4x3xf32>) outs(%[[ARG2]] : tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT:  return %[[V0]] : tensor<2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x4xf32>, tensor<4x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.sequence %op : !op failures(suppress) {
    ^bb0(%same: !op):
      %new = transform.structured.flatten_elementwise %same : (!op) -> !op
    }
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A plain copy.
// CHECK-LABEL: func.func @copy(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<4xf32>) {
// CHECK-NEXT:  memref.copy %[[ARG0]], %[[ARG1]] : memref<4xf32> to memref<4xf32>
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @copy(%a: memref<4xf32>, %c: memref<4xf32>) {
  linalg.copy ins(%a : memref<4xf32>) outs(%c : memref<4xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    %new = transform.structured.linalg_copy_to_memref %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An insertion becomes a copy into the slice.
// CHECK-LABEL: func.func @insert(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<6xf32>) -> tensor<6xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][3] [2] [1] : tensor<6xf32> to tensor<2xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.copy ins(%[[ARG0]] : tensor<2xf32>) outs(%[[EXTRACTED_SLICE]] : tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V0]] into %[[ARG1]][3] [2] [1] : tensor<2xf32> into tensor<6xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE]] : tensor<6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @insert(%a: tensor<2xf32>, %c: tensor<6xf32>) -> tensor<6xf32> {
  %r = tensor.insert_slice %a into %c[3] [2] [1] : tensor<2xf32> into tensor<6xf32>
  return %r : tensor<6xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    %new = transform.structured.insert_slice_to_copy %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Elements get a destination.
// CHECK-LABEL: func.func @pair(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> tensor<2xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2xf32>
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[INSERTED:[-$._a-zA-Z0-9]+]] = tensor.insert %[[ARG0]] into %[[V0]][%[[C0]]] : tensor<2xf32>
// CHECK-NEXT:  %[[INSERTED_0:[-$._a-zA-Z0-9]+]] = tensor.insert %[[ARG1]] into %[[INSERTED]][%[[C1]]] : tensor<2xf32>
// CHECK-NEXT:  return %[[INSERTED_0]] : tensor<2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @pair(%x: f32, %y: f32) -> tensor<2xf32> {
  %r = tensor.from_elements %x, %y : tensor<2xf32>
  return %r : tensor<2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.from_elements"]} in %root : (!op) -> !op
    %new = transform.structured.rewrite_in_destination_passing_style %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Another op in its place.
// CHECK-LABEL: func.func @answer() -> i32 {
// CHECK-NEXT:  %[[C42_I32:[-$._a-zA-Z0-9]+]] = arith.constant 42 : i32
// CHECK-NEXT:  return %[[C42_I32]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @answer() -> i32 {
  %r = arith.constant 41 : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %new = transform.structured.replace %op {
      %c = arith.constant 42 : i32
    } : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1) -> (d0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Softmax, in its four steps.
// CHECK-LABEL: func.func @softmax(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x5xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x5xf32>) -> tensor<2x5xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0xFFC00000 : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST]] : f32) outs(%[[V0]] : tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction"]} ins(%[[ARG0]] : tensor<2x5xf32>) outs(%[[V1]] : tensor<2xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = arith.maxnumf %[[IN]], %[[OUT]] : f32
// CHECK-NEXT:  linalg.yield %[[V7]] : f32
// CHECK-NEXT:  } -> tensor<2xf32>{{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%[[ARG0]], %[[V2]] : tensor<2x5xf32>, tensor<2xf32>) outs(%[[ARG1]] : tensor<2x5xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_1:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = arith.subf %[[IN]], %[[IN_1]] : f32
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = math.exp %[[V7]] : f32
// CHECK-NEXT:  linalg.yield %[[V8]] : f32
// CHECK-NEXT:  } -> tensor<2x5xf32>{{ *$}}
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST_0]] : f32) outs(%[[V0]] : tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction"]} ins(%[[V3]] : tensor<2x5xf32>) outs(%[[V4]] : tensor<2xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = arith.addf %[[IN]], %[[OUT]] : f32
// CHECK-NEXT:  linalg.yield %[[V7]] : f32
// CHECK-NEXT:  } -> tensor<2xf32>{{ *$}}
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%[[V3]], %[[V5]] : tensor<2x5xf32>, tensor<2xf32>) outs(%[[ARG1]] : tensor<2x5xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_1:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = arith.divf %[[IN]], %[[IN_1]] : f32
// CHECK-NEXT:  linalg.yield %[[V7]] : f32
// CHECK-NEXT:  } -> tensor<2x5xf32>{{ *$}}
// CHECK-NEXT:  return %[[V6]] : tensor<2x5xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @softmax(%a: tensor<2x5xf32>, %c: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %r = linalg.softmax dimension(1) ins(%a : tensor<2x5xf32>) outs(%c : tensor<2x5xf32>) -> tensor<2x5xf32>
  return %r : tensor<2x5xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %new = transform.structured.decompose_interface %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A window of one row slides along one axis.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<1x1x5x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<1x2x2x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<1x1x4x3xf32>) -> tensor<1x1x4x3xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, 0, 0, 0] [1, 1, 5, 2] [1, 1, 1, 1] : tensor<1x1x5x2xf32> to tensor<1x5x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0, 0, 0] [1, 2, 2, 3] [1, 1, 1, 1] : tensor<1x2x2x3xf32> to tensor<2x2x3xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG2]][0, 0, 0, 0] [1, 1, 4, 3] [1, 1, 1, 1] : tensor<1x1x4x3xf32> to tensor<1x4x3xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.conv_1d_nwc_wcf {dilations = dense<1> : vector<1xi64>, strides = dense<1> : vector<1xi64>} ins(%[[EXTRACTED_SLICE]], %[[EXTRACTED_SLICE_0]] : tensor<1x5x2xf32>, tensor<2x2x3xf32>) outs(%[[EXTRACTED_SLICE_1]] : tensor<1x4x3xf32>) -> tensor<1x4x3xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V0]] into %[[ARG2]][0, 0, 0, 0] [1, 1, 4, 3] [1, 1, 1, 1] : tensor<1x4x3xf32> into tensor<1x1x4x3xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE]] : tensor<1x1x4x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @rows(%a: tensor<1x1x5x2xf32>, %w: tensor<1x2x2x3xf32>, %c: tensor<1x1x4x3xf32>) -> tensor<1x1x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %w : tensor<1x1x5x2xf32>, tensor<1x2x2x3xf32>) outs(%c : tensor<1x1x4x3xf32>) -> tensor<1x1x4x3xf32>
  return %r : tensor<1x1x4x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %new = transform.structured.decompose %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1, d2) -> (d0, d1 floordiv 4 + d2 floordiv 4, d1 mod 4 + (d2 mod 4) floordiv 2, d2 mod 2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>{{ *$}}
// CHECK-NEXT:  #map3 = affine_map<(d0, d1, d2, d3) -> (d3, d2)>{{ *$}}
// CHECK-NEXT:  #map4 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Windows become the rows of a matrix.
// CHECK-LABEL: func.func @columns(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x4x5x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2x2x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x3x4x3xf32>) -> tensor<2x3x4x3xf32> {
// CHECK-NEXT:  %[[COLLAPSED:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[ARG1]] {{\[}}[0, 1, 2], [3]] : tensor<2x2x2x3xf32> into tensor<8x3xf32>
// CHECK-NEXT:  %[[COLLAPSED_0:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[ARG2]] {{\[}}[0], [1, 2], [3]] : tensor<2x3x4x3xf32> into tensor<2x12x3xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x12x8xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%[[ARG0]] : tensor<2x4x5x2xf32>) outs(%[[V0]] : tensor<2x12x8xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  linalg.yield %[[IN]] : f32
// CHECK-NEXT:  } -> tensor<2x12x8xf32>{{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map2, #map3, #map4], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%[[V1]], %[[COLLAPSED]] : tensor<2x12x8xf32>, tensor<8x3xf32>) outs(%[[COLLAPSED_0]] : tensor<2x12x3xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_1:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.mulf %[[IN]], %[[IN_1]] : f32
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.addf %[[V3]], %[[OUT]] : f32
// CHECK-NEXT:  linalg.yield %[[V4]] : f32
// CHECK-NEXT:  } -> tensor<2x12x3xf32>{{ *$}}
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[V2]] {{\[}}[0], [1, 2], [3]] output_shape [2, 3, 4, 3] : tensor<2x12x3xf32> into tensor<2x3x4x3xf32>
// CHECK-NEXT:  return %[[EXPANDED]] : tensor<2x3x4x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @columns(%a: tensor<2x4x5x2xf32>, %w: tensor<2x2x2x3xf32>, %c: tensor<2x3x4x3xf32>) -> tensor<2x3x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %w : tensor<2x4x5x2xf32>, tensor<2x2x2x3xf32>) outs(%c : tensor<2x3x4x3xf32>) -> tensor<2x3x4x3xf32>
  return %r : tensor<2x3x4x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %gather, %product = transform.structured.convert_conv2d_to_img2col %op : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The filters move to the last axis.
// CHECK-LABEL: func.func @filters(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<1x4x4x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x2x2x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x2x2x3xf32>
// CHECK-NEXT:  %[[TRANSPOSED:[-$._a-zA-Z0-9]+]] = linalg.transpose ins(%[[ARG1]] : tensor<3x2x2x2xf32>) outs(%[[V0]] : tensor<2x2x2x3xf32>) permutation = [1, 2, 3, 0]
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} ins(%[[ARG0]], %[[TRANSPOSED]] : tensor<1x4x4x2xf32>, tensor<2x2x2x3xf32>) outs(%[[ARG2]] : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
// CHECK-NEXT:  return %[[V1]] : tensor<1x3x3x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @filters(%a: tensor<1x4x4x2xf32>, %w: tensor<3x2x2x2xf32>, %c: tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%a, %w : tensor<1x4x4x2xf32>, tensor<3x2x2x2xf32>) outs(%c : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %r : tensor<1x3x3x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!op) -> !op
    %new = transform.structured.transpose_conv2d %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Winograd's transforms, for a result that is no multiple of the tile.
// CHECK-LABEL: func.func @winograd(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<1x7x7x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x3x3x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<1x5x5x3xf32>) -> tensor<1x5x5x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<4x4x2x3xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.winograd_filter_transform fmr(F_2_3) ins(%[[ARG1]] : tensor<3x3x3x2xf32>) outs(%[[V0]] : tensor<4x4x2x3xf32>) -> tensor<4x4x2x3xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[PADDED:[-$._a-zA-Z0-9]+]] = tensor.pad %[[ARG0]] low[0, 0, 0, 0] high[0, 1, 1, 0] {
// CHECK-NEXT:  ^bb0(%[[ARG3:[-$._a-zA-Z0-9]+]]: index, %[[ARG4:[-$._a-zA-Z0-9]+]]: index, %[[ARG5:[-$._a-zA-Z0-9]+]]: index, %[[ARG6:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST]] : f32
// CHECK-NEXT:  } : tensor<1x7x7x2xf32> to tensor<1x8x8x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<4x4x3x3x1x2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = linalg.winograd_input_transform fmr(F_2_3) ins(%[[PADDED]] : tensor<1x8x8x2xf32>) outs(%[[V2]] : tensor<4x4x3x3x1x2xf32>) -> tensor<4x4x3x3x1x2xf32>
// CHECK-NEXT:  %[[COLLAPSED:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[V1]] {{\[}}[0, 1], [2], [3]] : tensor<4x4x2x3xf32> into tensor<16x2x3xf32>
// CHECK-NEXT:  %[[COLLAPSED_0:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[V3]] {{\[}}[0, 1], [2, 3, 4], [5]] : tensor<4x4x3x3x1x2xf32> into tensor<16x9x2xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<16x9x3xf32>
// CHECK-NEXT:  %[[CST_1:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST_1]] : f32) outs(%[[V4]] : tensor<16x9x3xf32>) -> tensor<16x9x3xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = linalg.batch_matmul ins(%[[COLLAPSED_0]], %[[COLLAPSED]] : tensor<16x9x2xf32>, tensor<16x2x3xf32>) outs(%[[V5]] : tensor<16x9x3xf32>) -> tensor<16x9x3xf32>
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[V6]] {{\[}}[0, 1], [2, 3, 4], [5]] output_shape [4, 4, 3, 3, 1, 3] : tensor<16x9x3xf32> into tensor<4x4x3x3x1x3xf32>
// CHECK-NEXT:  %[[CST_2:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[PADDED_3:[-$._a-zA-Z0-9]+]] = tensor.pad %[[ARG2]] low[0, 0, 0, 0] high[0, 1, 1, 0] {
// CHECK-NEXT:  ^bb0(%[[ARG3:[-$._a-zA-Z0-9]+]]: index, %[[ARG4:[-$._a-zA-Z0-9]+]]: index, %[[ARG5:[-$._a-zA-Z0-9]+]]: index, %[[ARG6:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST_2]] : f32
// CHECK-NEXT:  } : tensor<1x5x5x3xf32> to tensor<1x6x6x3xf32>
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = linalg.winograd_output_transform fmr(F_2_3) ins(%[[EXPANDED]] : tensor<4x4x3x3x1x3xf32>) outs(%[[PADDED_3]] : tensor<1x6x6x3xf32>) -> tensor<1x6x6x3xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[V7]][0, 0, 0, 0] [1, 5, 5, 3] [1, 1, 1, 1] : tensor<1x6x6x3xf32> to tensor<1x5x5x3xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE]] : tensor<1x5x5x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @winograd(%a: tensor<1x7x7x2xf32>, %w: tensor<3x3x3x2xf32>, %c: tensor<1x5x5x3xf32>) -> tensor<1x5x5x3xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%a, %w : tensor<1x7x7x2xf32>, tensor<3x3x3x2xf32>) outs(%c : tensor<1x5x5x3xf32>) -> tensor<1x5x5x3xf32>
  return %r : tensor<1x5x5x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!op) -> !op
    %new = transform.structured.winograd_conv2d %op {fmr = 0 : i32} : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> (d0 * 2)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// And spelled out, along one axis.
// CHECK-LABEL: func.func @winograd(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<1x1x4x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x1x3x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<1x4x2x3xf32>
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C3]] step %[[C1]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[V0]]) -> (tensor<1x4x2x3xf32>) {
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C2]] step %[[C1]] iter_args(%[[ARG6:[-$._a-zA-Z0-9]+]] = %[[ARG4]]) -> (tensor<1x4x2x3xf32>) {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][%[[ARG3]], %[[C0]], %[[C0]], %[[ARG5]]] [1, 1, 3, 1] [1, 1, 1, 1] : tensor<3x1x3x2xf32> to tensor<1x3xf32>
// CHECK-NEXT:  %[[CST_13:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<1x4xf32>
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST_13]] : f32) outs(%[[V9]] : tensor<1x4xf32>) -> tensor<1x4xf32>
// CHECK-NEXT:  %[[CST_14:[-$._a-zA-Z0-9]+]] = arith.constant dense<{{\[}}[-1.000000e+00, 5.000000e-01, 5.000000e-01, 0.000000e+00], [0.000000e+00, -5.000000e-01, 5.000000e-01, 0.000000e+00], [0.000000e+00, 5.000000e-01, 5.000000e-01, 1.000000e+00]]> : tensor<3x4xf32>
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[CST_14]] : tensor<1x3xf32>, tensor<3x4xf32>) outs(%[[V10]] : tensor<1x4xf32>) -> tensor<1x4xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V11]] into %[[ARG6]][%[[C0]], %[[C0]], %[[ARG5]], %[[ARG3]]] [1, 4, 1, 1] [1, 1, 1, 1] : tensor<1x4xf32> into tensor<1x4x2x3xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<1x4x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V8]] : tensor<1x4x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<1x4x1x1x1x2xf32>
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1_1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C1_2:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C1_3:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C2_4:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C1_5:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C1_1]] step %[[C1_5]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[V2]]) -> (tensor<1x4x1x1x1x2xf32>) {
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C1_2]] step %[[C1_5]] iter_args(%[[ARG6:[-$._a-zA-Z0-9]+]] = %[[ARG4]]) -> (tensor<1x4x1x1x1x2xf32>) {
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG7:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C1_3]] step %[[C1_5]] iter_args(%[[ARG8:[-$._a-zA-Z0-9]+]] = %[[ARG6]]) -> (tensor<1x4x1x1x1x2xf32>) {
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG9:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C2_4]] step %[[C1_5]] iter_args(%[[ARG10:[-$._a-zA-Z0-9]+]] = %[[ARG8]]) -> (tensor<1x4x1x1x1x2xf32>) {
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG7]], %[[V11]], %[[V12]], %[[ARG9]]] [1, 1, 4, 1] [1, 1, 1, 1] : tensor<1x1x4x2xf32> to tensor<1x4xf32>
// CHECK-NEXT:  %[[CST_13:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V13:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<1x4xf32>
// CHECK-NEXT:  %[[V14:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST_13]] : f32) outs(%[[V13]] : tensor<1x4xf32>) -> tensor<1x4xf32>
// CHECK-NEXT:  %[[CST_14:[-$._a-zA-Z0-9]+]] = arith.constant dense<{{\[}}[-1.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, -1.000000e+00, 1.000000e+00, -1.000000e+00], [1.000000e+00, 1.000000e+00, 1.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 1.000000e+00]]> : tensor<4x4xf32>
// CHECK-NEXT:  %[[V15:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[CST_14]] : tensor<1x4xf32>, tensor<4x4xf32>) outs(%[[V14]] : tensor<1x4xf32>) -> tensor<1x4xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V15]] into %[[ARG10]][0, 0, %[[ARG3]], %[[ARG5]], %[[ARG7]], %[[ARG9]]] [1, 4, 1, 1, 1, 1] [1, 1, 1, 1, 1, 1] : tensor<1x4xf32> into tensor<1x4x1x1x1x2xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<1x4x1x1x1x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V10]] : tensor<1x4x1x1x1x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V9]] : tensor<1x4x1x1x1x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V8]] : tensor<1x4x1x1x1x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[COLLAPSED:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[V1]] {{\[}}[0, 1], [2], [3]] : tensor<1x4x2x3xf32> into tensor<4x2x3xf32>
// CHECK-NEXT:  %[[COLLAPSED_6:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[V3]] {{\[}}[0, 1], [2, 3, 4], [5]] : tensor<1x4x1x1x1x2xf32> into tensor<4x1x2xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<4x1x3xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST]] : f32) outs(%[[V4]] : tensor<4x1x3xf32>) -> tensor<4x1x3xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = linalg.batch_matmul ins(%[[COLLAPSED_6]], %[[COLLAPSED]] : tensor<4x1x2xf32>, tensor<4x2x3xf32>) outs(%[[V5]] : tensor<4x1x3xf32>) -> tensor<4x1x3xf32>
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[V6]] {{\[}}[0, 1], [2, 3, 4], [5]] output_shape [1, 4, 1, 1, 1, 3] : tensor<4x1x3xf32> into tensor<1x4x1x1x1x3xf32>
// CHECK-NEXT:  %[[C0_7:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1_8:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C1_9:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C1_10:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3_11:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C1_12:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0_7]] to %[[C1_8]] step %[[C1_12]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<1x1x2x3xf32>) {
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[C0_7]] to %[[C1_9]] step %[[C1_12]] iter_args(%[[ARG6:[-$._a-zA-Z0-9]+]] = %[[ARG4]]) -> (tensor<1x1x2x3xf32>) {
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG7:[-$._a-zA-Z0-9]+]] = %[[C0_7]] to %[[C1_10]] step %[[C1_12]] iter_args(%[[ARG8:[-$._a-zA-Z0-9]+]] = %[[ARG6]]) -> (tensor<1x1x2x3xf32>) {
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG9:[-$._a-zA-Z0-9]+]] = %[[C0_7]] to %[[C3_11]] step %[[C1_12]] iter_args(%[[ARG10:[-$._a-zA-Z0-9]+]] = %[[ARG8]]) -> (tensor<1x1x2x3xf32>) {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[EXPANDED]][0, 0, %[[ARG3]], %[[ARG5]], %[[ARG7]], %[[ARG9]]] [1, 4, 1, 1, 1, 1] [1, 1, 1, 1, 1, 1] : tensor<1x4x1x1x1x3xf32> to tensor<1x4xf32>
// CHECK-NEXT:  %[[CST_13:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE_14:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG10]][%[[ARG7]], %[[V11]], %[[V12]], %[[ARG9]]] [1, 1, 2, 1] [1, 1, 1, 1] : tensor<1x1x2x3xf32> to tensor<1x2xf32>
// CHECK-NEXT:  %[[CST_15:[-$._a-zA-Z0-9]+]] = arith.constant dense<{{\[}}[1.000000e+00, 0.000000e+00], [1.000000e+00, -1.000000e+00], [1.000000e+00, 1.000000e+00], [0.000000e+00, 1.000000e+00]]> : tensor<4x2xf32>
// CHECK-NEXT:  %[[V13:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[CST_15]] : tensor<1x4xf32>, tensor<4x2xf32>) outs(%[[EXTRACTED_SLICE_14]] : tensor<1x2xf32>) -> tensor<1x2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V13]] into %[[ARG10]][%[[ARG7]], %[[V11]], %[[V12]], %[[ARG9]]] [1, 1, 2, 1] [1, 1, 1, 1] : tensor<1x2xf32> into tensor<1x1x2x3xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<1x1x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V10]] : tensor<1x1x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V9]] : tensor<1x1x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V8]] : tensor<1x1x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V7]] : tensor<1x1x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @winograd(%a: tensor<1x1x4x2xf32>, %w: tensor<3x1x3x2xf32>, %c: tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%a, %w : tensor<1x1x4x2xf32>, tensor<3x1x3x2xf32>) outs(%c : tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32>
  return %r : tensor<1x1x2x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!op) -> !op
    %new = transform.structured.winograd_conv2d %op {fmr = 0 : i32} : (!op) -> !op
    %parts = transform.structured.match ops{["linalg.winograd_filter_transform", "linalg.winograd_input_transform", "linalg.winograd_output_transform"]} in %root : (!op) -> !op
    %loops = transform.structured.decompose_winograd_op %parts : (!op) -> !op
    transform.yield
  }
}
