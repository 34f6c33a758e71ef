// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// A pack takes in a transposition and a pad; an unpack takes in a slice.
// CHECK-LABEL: func.func @transposed(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4x6xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<6x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<3x4x2xf32>
// CHECK-NEXT:  %[[PACK:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG0]] outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %[[V0]] : tensor<4x6xf32> -> tensor<3x4x2xf32>
// CHECK-NEXT:  return %[[PACK]] : tensor<3x4x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @transposed(%a: tensor<4x6xf32>, %t: tensor<6x4xf32>, %c: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %b = linalg.transpose ins(%a : tensor<4x6xf32>) outs(%t : tensor<6x4xf32>) permutation = [1, 0]
  %r = linalg.pack %b inner_dims_pos = [0] inner_tiles = [2] into %c : tensor<6x4xf32> -> tensor<3x4x2xf32>
  return %r : tensor<3x4x2xf32>
}
// CHECK-LABEL: func.func @padded(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<5xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x2xf32>) -> tensor<3x2xf32> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:  %[[PACK:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG0]] padding_value(%[[CST]] : f32) inner_dims_pos = [0] inner_tiles = [2] into %[[ARG1]] : tensor<5xf32> -> tensor<3x2xf32>
// CHECK-NEXT:  return %[[PACK]] : tensor<3x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @padded(%a: tensor<5xf32>, %c: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %x = arith.constant 1.0 : f32
  %p = tensor.pad %a low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<5xf32> to tensor<6xf32>
  %r = linalg.pack %p inner_dims_pos = [0] inner_tiles = [2] into %c : tensor<6xf32> -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
// CHECK-LABEL: func.func @sliced(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<6xf32>) -> tensor<5xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<5xf32>
// CHECK-NEXT:  %[[UNPACK:[-$._a-zA-Z0-9]+]] = linalg.unpack %[[ARG0]] inner_dims_pos = [0] inner_tiles = [2] into %[[V0]] : tensor<3x2xf32> -> tensor<5xf32>
// CHECK-NEXT:  return %[[UNPACK]] : tensor<5xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @sliced(%a: tensor<3x2xf32>, %c: tensor<6xf32>) -> tensor<5xf32> {
  %u = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %c : tensor<3x2xf32> -> tensor<6xf32>
  %r = tensor.extract_slice %u[0] [5] [1] : tensor<6xf32> to tensor<5xf32>
  return %r : tensor<5xf32>
}
// CHECK-LABEL: func.func @shifted(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<6xf32>) -> tensor<5xf32> {
// CHECK-NEXT:  %[[UNPACK:[-$._a-zA-Z0-9]+]] = linalg.unpack %[[ARG0]] inner_dims_pos = [0] inner_tiles = [2] into %[[ARG1]] : tensor<3x2xf32> -> tensor<6xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[UNPACK]][1] [5] [1] : tensor<6xf32> to tensor<5xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE]] : tensor<5xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @shifted(%a: tensor<3x2xf32>, %c: tensor<6xf32>) -> tensor<5xf32> {
  %u = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %c : tensor<3x2xf32> -> tensor<6xf32>
  %r = tensor.extract_slice %u[1] [5] [1] : tensor<6xf32> to tensor<5xf32>
  return %r : tensor<5xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.fold_into_pack_and_unpack
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Whole rows are sliced before the reshape; a column is not.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<12xf32>) -> tensor<2x3xf32> {
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[C3]]] [6] [1] : tensor<12xf32> to tensor<6xf32>
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[EXTRACTED_SLICE]] {{\[}}[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
// CHECK-NEXT:  return %[[EXPANDED]] : tensor<2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @rows(%a: tensor<12xf32>) -> tensor<2x3xf32> {
  %e = tensor.expand_shape %a [[0, 1]] output_shape [4, 3] : tensor<12xf32> into tensor<4x3xf32>
  %r = tensor.extract_slice %e[1, 0] [2, 3] [1, 1] : tensor<4x3xf32> to tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// CHECK-LABEL: func.func @column(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<12xf32>) -> tensor<2x1xf32> {
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[ARG0]] {{\[}}[0, 1]] output_shape [4, 3] : tensor<12xf32> into tensor<4x3xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[EXPANDED]][1, 0] [2, 1] [1, 1] : tensor<4x3xf32> to tensor<2x1xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE]] : tensor<2x1xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @column(%a: tensor<12xf32>) -> tensor<2x1xf32> {
  %e = tensor.expand_shape %a [[0, 1]] output_shape [4, 3] : tensor<12xf32> into tensor<4x3xf32>
  %r = tensor.extract_slice %e[1, 0] [2, 1] [1, 1] : tensor<4x3xf32> to tensor<2x1xf32>
  return %r : tensor<2x1xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.bubble_up_extract_slice
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<()[s0] -> (s0 + 2)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An insertion for each part.
// CHECK-LABEL: func.func @concat(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<?xf32>) -> tensor<?xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[DIM:[-$._a-zA-Z0-9]+]] = tensor.dim %[[ARG1]], %[[C0]] : tensor<?xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = affine.apply #map()[%[[DIM]]]{{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = tensor.empty(%[[V0]]) : tensor<?xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[ARG0]] into %[[V1]][0] [2] [1] : tensor<2xf32> into tensor<?xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[ARG1]] into %[[INSERTED_SLICE]][2] [%[[DIM]]] [1] : tensor<?xf32> into tensor<?xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE_0]] : tensor<?xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @concat(%a: tensor<2xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<2xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.decompose_concat
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A unit dimension that is added, and dropped again.
// CHECK-LABEL: func.func @again(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<1x3x4xf32>) -> tensor<2x4xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][1, 0] [2, 4] [1, 1] : tensor<3x4xf32> to tensor<2x4xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE]] : tensor<2x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @again(%a: tensor<3x4xf32>, %c: tensor<1x3x4xf32>) -> tensor<2x4xf32> {
  %w = tensor.insert_slice %a into %c[0, 0, 0] [1, 3, 4] [1, 1, 1] : tensor<3x4xf32> into tensor<1x3x4xf32>
  %r = tensor.extract_slice %w[0, 1, 0] [1, 2, 4] [1, 1, 1] : tensor<1x3x4xf32> to tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A read looks through a slice, unless that has strides.
// CHECK-LABEL: func.func @dense(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<9xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<4xf32> {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C1]]], %[[ARG1]] {in_bounds = [true]} : tensor<9xf32>, vector<4xf32>
// CHECK-NEXT:  return %[[V0]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @dense(%a: tensor<9xf32>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %a[1] [4] [1] : tensor<9xf32> to tensor<4xf32>
  %r = vector.transfer_read %s[%c0], %x {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
// CHECK-LABEL: func.func @strided(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<9xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][1] [4] [2] : tensor<9xf32> to tensor<4xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[EXTRACTED_SLICE]][%[[C0]]], %[[ARG1]] {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
// CHECK-NEXT:  return %[[V0]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @strided(%a: tensor<9xf32>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %a[1] [4] [2] : tensor<9xf32> to tensor<4xf32>
  %r = vector.transfer_read %s[%c0], %x {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.fold_tensor_subset_ops
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The same, alone.
// CHECK-LABEL: func.func @dense(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<9xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<4xf32> {
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C1]]], %[[ARG1]] {in_bounds = [true]} : tensor<9xf32>, vector<4xf32>
// CHECK-NEXT:  return %[[V0]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @dense(%a: tensor<9xf32>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %a[1] [4] [1] : tensor<9xf32> to tensor<4xf32>
  %r = vector.transfer_read %s[%c0], %x {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
// CHECK-LABEL: func.func @strided(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<9xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][1] [4] [2] : tensor<9xf32> to tensor<4xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[EXTRACTED_SLICE]][%[[C0]]], %[[ARG1]] {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
// CHECK-NEXT:  return %[[V0]] : vector<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @strided(%a: tensor<9xf32>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %s = tensor.extract_slice %a[1] [4] [2] : tensor<9xf32> to tensor<4xf32>
  %r = vector.transfer_read %s[%c0], %x {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A slice of a slice.
// CHECK-LABEL: func.func @twice(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<16xf32>) -> tensor<2xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][5] [2] [6] : tensor<16xf32> to tensor<2xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE]] : tensor<2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @twice(%a: tensor<16xf32>) -> tensor<2xf32> {
  %s = tensor.extract_slice %a[1] [7] [2] : tensor<16xf32> to tensor<7xf32>
  %r = tensor.extract_slice %s[2] [2] [3] : tensor<7xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The slice can drop the dimension itself.
// CHECK-LABEL: func.func @row(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>) -> tensor<3xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][1, 0] [1, 3] [1, 1] : tensor<4x3xf32> to tensor<3xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE]] : tensor<3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @row(%a: tensor<4x3xf32>) -> tensor<3xf32> {
  %s = tensor.extract_slice %a[1, 0] [1, 3] [1, 1] : tensor<4x3xf32> to tensor<1x3xf32>
  %r = tensor.collapse_shape %s [[0, 1]] : tensor<1x3xf32> into tensor<3xf32>
  return %r : tensor<3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.reassociative_reshape_folding
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A part of nothing.
// CHECK-LABEL: func.func @part() -> tensor<2xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2xf32>
// CHECK-NEXT:  return %[[V0]] : tensor<2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @part() -> tensor<2xf32> {
  %e = tensor.empty() : tensor<8xf32>
  %r = tensor.extract_slice %e[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.fold_tensor_empty
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Only what is the same everywhere becomes a constant.
// CHECK-LABEL: func.func @same() -> tensor<3xindex> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant dense<7> : tensor<3xindex>
// CHECK-NEXT:  return %[[CST]] : tensor<3xindex>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @same() -> tensor<3xindex> {
  %c7 = arith.constant 7 : index
  %r = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %c7 : index
  } : tensor<3xindex>
  return %r : tensor<3xindex>
}
// CHECK-LABEL: func.func @counting() -> tensor<3xindex> {
// CHECK-NEXT:  %[[GENERATED:[-$._a-zA-Z0-9]+]] = tensor.generate  {
// CHECK-NEXT:  ^bb0(%[[ARG0:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[ARG0]] : index
// CHECK-NEXT:  } : tensor<3xindex>
// CHECK-NEXT:  return %[[GENERATED]] : tensor<3xindex>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @counting() -> tensor<3xindex> {
  %r = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex>
  return %r : tensor<3xindex>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.rewrite_as_constant
    } : !op
    transform.yield
  }
}
