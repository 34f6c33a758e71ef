// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// One tile needs no reshape; several are left.
// CHECK-LABEL: func.func @one(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<1x1x3x2xf32>) -> tensor<1x1x3x2xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<3x2xf32>
// CHECK-NEXT:  %[[TRANSPOSED:[-$._a-zA-Z0-9]+]] = linalg.transpose ins(%[[ARG0]] : tensor<2x3xf32>) outs(%[[V0]] : tensor<3x2xf32>) permutation = [1, 0]
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[TRANSPOSED]] into %[[ARG1]][0, 0, 0, 0] [1, 1, 3, 2] [1, 1, 1, 1] : tensor<3x2xf32> into tensor<1x1x3x2xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE]] : tensor<1x1x3x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @one(%a: tensor<2x3xf32>, %c: tensor<1x1x3x2xf32>) -> tensor<1x1x3x2xf32> {
  %r = linalg.pack %a inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %c : tensor<2x3xf32> -> tensor<1x1x3x2xf32>
  return %r : tensor<1x1x3x2xf32>
}
// CHECK-LABEL: func.func @back(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<1x1x3x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>) -> tensor<2x2xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, 0, 0, 0] [1, 1, 3, 2] [1, 1, 1, 1] : tensor<1x1x3x2xf32> to tensor<3x2xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x3xf32>
// CHECK-NEXT:  %[[TRANSPOSED:[-$._a-zA-Z0-9]+]] = linalg.transpose ins(%[[EXTRACTED_SLICE]] : tensor<3x2xf32>) outs(%[[V0]] : tensor<2x3xf32>) permutation = [1, 0]
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[TRANSPOSED]][0, 0] [2, 2] [1, 1] : tensor<2x3xf32> to tensor<2x2xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE_0]] : tensor<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @back(%a: tensor<1x1x3x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.unpack %a inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %c : tensor<1x1x3x2xf32> -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
// CHECK-LABEL: func.func @several(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>) -> tensor<2x2xf32> {
// CHECK-NEXT:  %[[PACK:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG0]] inner_dims_pos = [0] inner_tiles = [2] into %[[ARG1]] : tensor<4xf32> -> tensor<2x2xf32>
// CHECK-NEXT:  return %[[PACK]] : tensor<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @several(%a: tensor<4xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %c : tensor<4xf32> -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.decompose_pack_unpack
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A fill and an insertion.
// CHECK-LABEL: func.func @pad(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> tensor<6xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<6xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[ARG1]] : f32) outs(%[[V0]] : tensor<6xf32>) -> tensor<6xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[ARG0]] into %[[V1]][1] [3] [1] : tensor<3xf32> into tensor<6xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE]] : tensor<6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @pad(%a: tensor<3xf32>, %x: f32) -> tensor<6xf32> {
  %r = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %r : tensor<6xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.decompose_pad
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The read does the padding.
// CHECK-LABEL: func.func @read(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: f32) -> vector<5xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ARG0]][%[[C0]]], %[[ARG1]] : tensor<3xf32>, vector<5xf32>
// CHECK-NEXT:  return %[[V0]] : vector<5xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @read(%a: tensor<3xf32>, %x: f32) -> vector<5xf32> {
  %c0 = arith.constant 0 : index
  %p = tensor.pad %a low[0] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<5xf32>
  %r = vector.transfer_read %p[%c0], %x : tensor<5xf32>, vector<5xf32>
  return %r : vector<5xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.pad_vectorization
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An input that is the destination.
!t = tensor<4xf32>
#same = affine_map<(i) -> (i)>
// CHECK-LABEL: func.func @same(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4xf32>) -> tensor<4xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%[[ARG0]] : tensor<4xf32>) outs(%[[ARG1]] : tensor<4xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.subf %[[IN]], %[[OUT]] : f32
// CHECK-NEXT:  linalg.yield %[[V1]] : f32
// CHECK-NEXT:  } -> tensor<4xf32>{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @same(%a: !t, %b: !t) -> !t {
  %r = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]} ins(%a, %b : !t, !t) outs(%b : !t) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %s = arith.subf %x, %y : f32
    linalg.yield %s : f32
  } -> !t
  return %r : !t
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.erase_unnecessary_inputs
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A sum starts from the other term, if it started from zero.
!t = tensor<2x2xi32>
// CHECK-LABEL: func.func @from_zero(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x2xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xi32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x2xi32>) -> tensor<2x2xi32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[ARG0]], %[[ARG1]] : tensor<2x2xi32>, tensor<2x2xi32>) outs(%[[ARG2]] : tensor<2x2xi32>) -> tensor<2x2xi32>
// CHECK-NEXT:  return %[[V0]] : tensor<2x2xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @from_zero(%a: !t, %b: !t, %c: !t) -> !t {
  %zero = arith.constant 0 : i32
  %e = tensor.empty() : !t
  %f = linalg.fill ins(%zero : i32) outs(%e : !t) -> !t
  %p = linalg.matmul ins(%a, %b : !t, !t) outs(%f : !t) -> !t
  %r = linalg.add ins(%p, %c : !t, !t) outs(%e : !t) -> !t
  return %r : !t
}
// CHECK-LABEL: func.func @from_other(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x2xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xi32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x2xi32>) -> tensor<2x2xi32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x2xi32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[ARG0]], %[[ARG1]] : tensor<2x2xi32>, tensor<2x2xi32>) outs(%[[ARG0]] : tensor<2x2xi32>) -> tensor<2x2xi32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.add ins(%[[V1]], %[[ARG2]] : tensor<2x2xi32>, tensor<2x2xi32>) outs(%[[V0]] : tensor<2x2xi32>) -> tensor<2x2xi32>
// CHECK-NEXT:  return %[[V2]] : tensor<2x2xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @from_other(%a: !t, %b: !t, %c: !t) -> !t {
  %e = tensor.empty() : !t
  %p = linalg.matmul ins(%a, %b : !t, !t) outs(%a : !t) -> !t
  %r = linalg.add ins(%p, %c : !t, !t) outs(%e : !t) -> !t
  return %r : !t
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_add_into_dest
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1) -> (d1)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1) -> (d1, d0)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1) -> (d0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Unit dimensions go, by reshapes.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<1x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<1x3xf32>) -> tensor<1x3xf32> {
// CHECK-NEXT:  %[[COLLAPSED:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[ARG0]] {{\[}}[0, 1]] : tensor<1x4xf32> into tensor<4xf32>
// CHECK-NEXT:  %[[COLLAPSED_0:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[ARG2]] {{\[}}[0, 1]] : tensor<1x3xf32> into tensor<3xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%[[COLLAPSED]], %[[ARG1]] : tensor<4xf32>, tensor<4x3xf32>) outs(%[[COLLAPSED_0]] : tensor<3xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_1:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.mulf %[[IN]], %[[IN_1]] : f32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addf %[[OUT]], %[[V1]] : f32
// CHECK-NEXT:  linalg.yield %[[V2]] : f32
// CHECK-NEXT:  } -> tensor<3xf32>{{ *$}}
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[V0]] {{\[}}[0, 1]] output_shape [1, 3] : tensor<3xf32> into tensor<1x3xf32>
// CHECK-NEXT:  return %[[EXPANDED]] : tensor<1x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<1x4xf32>, %b: tensor<4x3xf32>, %c: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<1x4xf32>, tensor<4x3xf32>) outs(%c : tensor<1x3xf32>) -> tensor<1x3xf32>
  return %r : tensor<1x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %named = transform.structured.match ops{["linalg.matmul"]} in %op : (!op) -> !op
    %generic = transform.structured.generalize %named : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1) -> (d1)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1) -> (d1, d0)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1) -> (d0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Or by slices.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<1x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<1x3xf32>) -> tensor<1x3xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, 0] [1, 4] [1, 1] : tensor<1x4xf32> to tensor<4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG2]][0, 0] [1, 3] [1, 1] : tensor<1x3xf32> to tensor<3xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%[[EXTRACTED_SLICE]], %[[ARG1]] : tensor<4xf32>, tensor<4x3xf32>) outs(%[[EXTRACTED_SLICE_0]] : tensor<3xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_1:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.mulf %[[IN]], %[[IN_1]] : f32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addf %[[OUT]], %[[V1]] : f32
// CHECK-NEXT:  linalg.yield %[[V2]] : f32
// CHECK-NEXT:  } -> tensor<3xf32>{{ *$}}
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V0]] into %[[ARG2]][0, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<1x3xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE]] : tensor<1x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<1x4xf32>, %b: tensor<4x3xf32>, %c: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<1x4xf32>, tensor<4x3xf32>) outs(%c : tensor<1x3xf32>) -> tensor<1x3xf32>
  return %r : tensor<1x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %named = transform.structured.match ops{["linalg.matmul"]} in %op : (!op) -> !op
    %generic = transform.structured.generalize %named : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// After tiling, sizes that always come to the same are constants.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<6x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<6x3xf32>) -> tensor<6x3xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C6:[-$._a-zA-Z0-9]+]] = arith.constant 6 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C6]] step %[[C2]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<6x3xf32>) {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG3]], 0] [2, 4] [1, 1] : tensor<6x4xf32> to tensor<2x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG4]][%[[ARG3]], 0] [2, 3] [1, 1] : tensor<6x3xf32> to tensor<2x3xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[ARG1]] : tensor<2x4xf32>, tensor<4x3xf32>) outs(%[[EXTRACTED_SLICE_0]] : tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V1]] into %[[ARG4]][%[[ARG3]], 0] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<6x3xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<6x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<6x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<6x4xf32>, %b: tensor<4x3xf32>, %c: tensor<6x3xf32>) -> tensor<6x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<6x4xf32>, tensor<4x3xf32>) outs(%c : tensor<6x3xf32>) -> tensor<6x3xf32>
  return %r : tensor<6x3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    %function = transform.get_parent_op %loop {isolated_from_above} : (!op) -> !op
    transform.apply_patterns to %function {
      transform.apply_patterns.linalg.tiling_canonicalization
      transform.apply_patterns.canonicalization
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (4, -d0 + 7)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A minimum that the loop's bounds decide, and one that they do not.
// CHECK-LABEL: func.func @minima(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<2xindex>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C8:[-$._a-zA-Z0-9]+]] = arith.constant 8 : index
// CHECK-NEXT:  scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C8]] step %[[C4]] {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = affine.min #map(%[[ARG1]]){{ *$}}
// CHECK-NEXT:  memref.store %[[C4]], %[[ARG0]][%[[C0]]] : memref<2xindex>
// CHECK-NEXT:  memref.store %[[V0]], %[[ARG0]][%[[C1]]] : memref<2xindex>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @minima(%m: memref<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c4 {
    %a = affine.min affine_map<(i) -> (4, 8 - i)>(%i)
    %b = affine.min affine_map<(i) -> (4, 7 - i)>(%i)
    memref.store %a, %m[%c0] : memref<2xindex>
    memref.store %b, %m[%c1] : memref<2xindex>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.scf.for_loop_canonicalization
    } : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Nothing, packed, is nothing.
// CHECK-LABEL: func.func @nothing(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>) -> tensor<2x2xf32> {
// CHECK-NEXT:  return %[[ARG0]] : tensor<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @nothing(%c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %r = linalg.pack %e inner_dims_pos = [0] inner_tiles = [2] into %c : tensor<4xf32> -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_pack_unpack_into_empty
    } : !op
    transform.yield
  }
}
