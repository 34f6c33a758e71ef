// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: #map = affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d4, d3)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2, d3, d4) -> (d2, d1, d4)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d3)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Blocks, and then one operand's blocks transposed.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4x5xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<5x6xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<4x6xf32>) -> tensor<4x6xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x3x2x2xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x3x2x2xf32>
// CHECK-NEXT:  %[[PACK:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG0]] padding_value(%[[CST]] : f32) outer_dims_perm = [0, 1] inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %[[V1]] : tensor<4x5xf32> -> tensor<2x3x2x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<3x6x2xf32>
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[PACK_1:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG1]] padding_value(%[[CST_0]] : f32) inner_dims_pos = [0] inner_tiles = [2] into %[[V2]] : tensor<5x6xf32> -> tensor<3x6x2xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x6x2xf32>
// CHECK-NEXT:  %[[PACK_2:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG2]] inner_dims_pos = [0] inner_tiles = [2] into %[[V3]] : tensor<4x6xf32> -> tensor<2x6x2xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "parallel", "reduction", "parallel", "reduction"]} ins(%[[PACK]], %[[PACK_1]] : tensor<2x3x2x2xf32>, tensor<3x6x2xf32>) outs(%[[PACK_2]] : tensor<2x6x2xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_3:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = arith.mulf %[[IN]], %[[IN_3]] : f32
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = arith.addf %[[OUT]], %[[V5]] : f32
// CHECK-NEXT:  linalg.yield %[[V6]] : f32
// CHECK-NEXT:  } -> tensor<2x6x2xf32>{{ *$}}
// CHECK-NEXT:  %[[UNPACK:[-$._a-zA-Z0-9]+]] = linalg.unpack %[[V4]] inner_dims_pos = [0] inner_tiles = [2] into %[[ARG2]] : tensor<2x6x2xf32> -> tensor<4x6xf32>
// CHECK-NEXT:  return %[[UNPACK]] : tensor<4x6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<4x5xf32>, %b: tensor<5x6xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x5xf32>, tensor<5x6xf32>) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %packed = transform.structured.pack %op packed_sizes = [2, 0, 2] : (!op) -> !op
    %pack = transform.get_producer_of_operand %packed[0] : (!op) -> !op
    %made:3 = transform.structured.pack_transpose %pack with_compute_op(%packed) inner_perm = [1, 0] : (!op, !op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1, d2, d3, d4, d5) -> (d1, d0, d3, d4)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d2, d3, d5)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2, d3, d4, d5) -> (d1, d2, d4, d5)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The product is found, and blocked.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4x8xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<8x6xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<4x6xf32>) -> tensor<4x6xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x2x4x2xf32>
// CHECK-NEXT:  %[[PACK:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG0]] inner_dims_pos = [1, 0] inner_tiles = [4, 2] into %[[V0]] : tensor<4x8xf32> -> tensor<2x2x4x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x2x4x3xf32>
// CHECK-NEXT:  %[[PACK_0:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG1]] inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %[[V1]] : tensor<8x6xf32> -> tensor<2x2x4x3xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x2x2x3xf32>
// CHECK-NEXT:  %[[PACK_1:[-$._a-zA-Z0-9]+]] = linalg.pack %[[ARG2]] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %[[V2]] : tensor<4x6xf32> -> tensor<2x2x2x3xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1, #map2], iterator_types = ["reduction", "parallel", "parallel", "reduction", "parallel", "parallel"]} ins(%[[PACK]], %[[PACK_0]] : tensor<2x2x4x2xf32>, tensor<2x2x4x3xf32>) outs(%[[PACK_1]] : tensor<2x2x2x3xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[IN_2:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.mulf %[[IN]], %[[IN_2]] : f32
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = arith.addf %[[OUT]], %[[V4]] : f32
// CHECK-NEXT:  linalg.yield %[[V5]] : f32
// CHECK-NEXT:  } -> tensor<2x2x2x3xf32>{{ *$}}
// CHECK-NEXT:  %[[UNPACK:[-$._a-zA-Z0-9]+]] = linalg.unpack %[[V3]] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %[[ARG2]] : tensor<2x2x2x3xf32> -> tensor<4x6xf32>
// CHECK-NEXT:  return %[[UNPACK]] : tensor<4x6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %packed = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 3, 4] matmul_inner_dims_order = [1, 2, 0] : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A pack is a pad, a reshape and a transpose.
// CHECK-LABEL: func.func @pack(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<5x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x2x2x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: f32) -> tensor<3x2x2x2xf32> {
// CHECK-NEXT:  %[[PADDED:[-$._a-zA-Z0-9]+]] = tensor.pad %[[ARG0]] low[0, 0] high[1, 0] {
// CHECK-NEXT:  ^bb0(%[[ARG3:[-$._a-zA-Z0-9]+]]: index, %[[ARG4:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[ARG2]] : f32
// CHECK-NEXT:  } : tensor<5x4xf32> to tensor<6x4xf32>
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[PADDED]] {{\[}}[0, 1], [2, 3]] output_shape [3, 2, 2, 2] : tensor<6x4xf32> into tensor<3x2x2x2xf32>
// CHECK-NEXT:  %[[TRANSPOSED:[-$._a-zA-Z0-9]+]] = linalg.transpose ins(%[[EXPANDED]] : tensor<3x2x2x2xf32>) outs(%[[ARG1]] : tensor<3x2x2x2xf32>) permutation = [0, 2, 1, 3]
// CHECK-NEXT:  return %[[TRANSPOSED]] : tensor<3x2x2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @pack(%a: tensor<5x4xf32>, %c: tensor<3x2x2x2xf32>, %x: f32) -> tensor<3x2x2x2xf32> {
  %r = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %c : tensor<5x4xf32> -> tensor<3x2x2x2xf32>
  return %r : tensor<3x2x2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !op
    %pack = transform.cast %op : !op to !transform.op<"linalg.pack">
    %made:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// An unpack is the reverse.
// CHECK-LABEL: func.func @unpack(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x2x2x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<5x4xf32>) -> tensor<5x4xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<3x2x2x2xf32>
// CHECK-NEXT:  %[[TRANSPOSED:[-$._a-zA-Z0-9]+]] = linalg.transpose ins(%[[ARG0]] : tensor<3x2x2x2xf32>) outs(%[[V0]] : tensor<3x2x2x2xf32>) permutation = [0, 2, 1, 3]
// CHECK-NEXT:  %[[COLLAPSED:[-$._a-zA-Z0-9]+]] = tensor.collapse_shape %[[TRANSPOSED]] {{\[}}[0, 1], [2, 3]] : tensor<3x2x2x2xf32> into tensor<6x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[COLLAPSED]][0, 0] [5, 4] [1, 1] : tensor<6x4xf32> to tensor<5x4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.copy ins(%[[EXTRACTED_SLICE]] : tensor<5x4xf32>) outs(%[[ARG1]] : tensor<5x4xf32>) -> tensor<5x4xf32>
// CHECK-NEXT:  return %[[V1]] : tensor<5x4xf32>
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
    %unpack = transform.cast %op : !op to !transform.op<"linalg.unpack">
    %made:4 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (-d0 + 5, 2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> (-d0 + 2)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0) -> (d0 - 1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The last tile is padded, and the padding of the left side leaves the inner loop.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<5x3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<5x4xf32>) -> tensor<5x4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C5:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C2_1:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C5]] step %[[C2]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<5x4xf32>) {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2x3xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = affine.min #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG3]], 0] [%[[V2]], 3] [1, 1] : tensor<5x3xf32> to tensor<?x3xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V2]]){{ *$}}
// CHECK-NEXT:  %[[PADDED:[-$._a-zA-Z0-9]+]] = tensor.pad %[[EXTRACTED_SLICE]] low[0, 0] high[%[[V3]], 0] {
// CHECK-NEXT:  ^bb0(%[[ARG5:[-$._a-zA-Z0-9]+]]: index, %[[ARG6:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST]] : f32
// CHECK-NEXT:  } : tensor<?x3xf32> to tensor<2x3xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C4]] step %[[C2_1]] iter_args(%[[ARG6:[-$._a-zA-Z0-9]+]] = %[[ARG4]]) -> (tensor<5x4xf32>) {
// CHECK-NEXT:  %[[C5_2:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = affine.min #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V5]]){{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V5]]){{ *$}}
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V5]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE_3:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG3]], 0] [%[[V5]], 3] [1, 1] : tensor<5x3xf32> to tensor<?x3xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_4:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, %[[ARG5]]] [3, 2] [1, 1] : tensor<3x4xf32> to tensor<3x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_5:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG6]][%[[ARG3]], %[[ARG5]]] [%[[V5]], 2] [1, 1] : tensor<5x4xf32> to tensor<?x2xf32>
// CHECK-NEXT:  %[[CST_6:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_7:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V5]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE_8:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[PADDED]][0, 0] [2, 3] [1, 1] : tensor<2x3xf32> to tensor<2x3xf32>
// CHECK-NEXT:  %[[CST_9:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_10:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V5]]){{ *$}}
// CHECK-NEXT:  %[[PADDED_11:[-$._a-zA-Z0-9]+]] = tensor.pad %[[EXTRACTED_SLICE_5]] low[0, 0] high[%[[V10]], 0] {
// CHECK-NEXT:  ^bb0(%[[ARG7:[-$._a-zA-Z0-9]+]]: index, %[[ARG8:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST_9]] : f32
// CHECK-NEXT:  } : tensor<?x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[C0_12:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C0_13:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE_8]], %[[EXTRACTED_SLICE_4]] : tensor<2x3xf32>, tensor<3x2xf32>) outs(%[[PADDED_11]] : tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_14:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[V11]][0, 0] [%[[V5]], 2] [1, 1] : tensor<2x2xf32> to tensor<?x2xf32>
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V5]]){{ *$}}
// CHECK-NEXT:  %[[V13:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V5]]){{ *$}}
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[EXTRACTED_SLICE_14]] into %[[ARG6]][%[[ARG3]], %[[ARG5]]] [%[[V5]], 2] [1, 1] : tensor<?x2xf32> into tensor<5x4xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<5x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V4]] : tensor<5x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<5x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<5x3xf32>, %b: tensor<3x4xf32>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x3xf32>, tensor<3x4xf32>) outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %op tile_sizes [2, 2] : (!op) -> (!op, !op, !op)
    %padded, %pads, %copy = transform.structured.pad %tile {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %left = transform.get_producer_of_operand %padded[0] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %left by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1)[s0] -> ((d0 - d1) ceildiv s0)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> (-d0 + 5, 2)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0) -> (-d0 + 2)>{{ *$}}
// CHECK-NEXT:  #map3 = affine_map<(d0) -> (d0 - 1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Only the nest that packs the padded tiles.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<5x3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<5x4xf32>) -> tensor<5x4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C5:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C5_0:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty(%[[C3]]) : tensor<?x2x3xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C5]] step %[[C2]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[V0]]) -> (tensor<?x2x3xf32>) {
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]], %[[C0]])[%[[C2]]]{{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.min #map1(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG3]], 0] [%[[V4]], 3] [1, 1] : tensor<5x3xf32> to tensor<?x3xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V4]]){{ *$}}
// CHECK-NEXT:  %[[PADDED:[-$._a-zA-Z0-9]+]] = tensor.pad %[[EXTRACTED_SLICE]] low[0, 0] high[%[[V5]], 0] {
// CHECK-NEXT:  ^bb0(%[[ARG5:[-$._a-zA-Z0-9]+]]: index, %[[ARG6:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST]] : f32
// CHECK-NEXT:  } : tensor<?x3xf32> to tensor<2x3xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[PADDED]] into %[[ARG4]][%[[V3]], 0, 0] [1, 2, 3] [1, 1, 1] : tensor<2x3xf32> into tensor<?x2x3xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<?x2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C5]] step %[[C2]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<5x4xf32>) {
// CHECK-NEXT:  %[[C5_1:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.min #map1(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG3]], 0] [%[[V3]], 3] [1, 1] : tensor<5x3xf32> to tensor<?x3xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_2:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0] [3, 4] [1, 1] : tensor<3x4xf32> to tensor<3x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_3:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG4]][%[[ARG3]], 0] [%[[V3]], 4] [1, 1] : tensor<5x4xf32> to tensor<?x4xf32>
// CHECK-NEXT:  %[[CST_4:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_5:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[PADDED:[-$._a-zA-Z0-9]+]] = tensor.pad %[[EXTRACTED_SLICE]] low[0, 0] high[%[[V7]], 0] {
// CHECK-NEXT:  ^bb0(%[[ARG5:[-$._a-zA-Z0-9]+]]: index, %[[ARG6:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST_4]] : f32
// CHECK-NEXT:  } : tensor<?x3xf32> to tensor<2x3xf32>
// CHECK-NEXT:  %[[CST_6:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[C0_7:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[PADDED_8:[-$._a-zA-Z0-9]+]] = tensor.pad %[[EXTRACTED_SLICE_3]] low[0, 0] high[%[[V8]], 0] {
// CHECK-NEXT:  ^bb0(%[[ARG5:[-$._a-zA-Z0-9]+]]: index, %[[ARG6:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST_6]] : f32
// CHECK-NEXT:  } : tensor<?x4xf32> to tensor<2x4xf32>
// CHECK-NEXT:  %[[C0_9:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C0_10:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[PADDED]], %[[EXTRACTED_SLICE_2]] : tensor<2x3xf32>, tensor<3x4xf32>) outs(%[[PADDED_8]] : tensor<2x4xf32>) -> tensor<2x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_11:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[V9]][0, 0] [%[[V3]], 4] [1, 1] : tensor<2x4xf32> to tensor<?x4xf32>
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[EXTRACTED_SLICE_11]] into %[[ARG4]][%[[ARG3]], 0] [%[[V3]], 4] [1, 1] : tensor<?x4xf32> into tensor<5x4xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<5x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V2]] : tensor<5x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<5x3xf32>, %b: tensor<3x4xf32>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x3xf32>, tensor<3x4xf32>) outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    %padded, %pads, %copy = transform.structured.pad %tile {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %left = transform.get_producer_of_operand %padded[0] : (!op) -> !op
    %nest = transform.structured.hoist_pad.build_packing_loop_nest %left above %loop : (!op, !op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// To a multiple.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<5x3xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<5x4xf32>) -> tensor<5x4xf32> {
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[PADDED:[-$._a-zA-Z0-9]+]] = tensor.pad %[[ARG0]] low[0, 0] high[3, 1] {
// CHECK-NEXT:  ^bb0(%[[ARG3:[-$._a-zA-Z0-9]+]]: index, %[[ARG4:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST]] : f32
// CHECK-NEXT:  } : tensor<5x3xf32> to tensor<8x4xf32>
// CHECK-NEXT:  %[[CST_0:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[PADDED_1:[-$._a-zA-Z0-9]+]] = tensor.pad %[[ARG1]] low[0, 0] high[1, 0] {
// CHECK-NEXT:  ^bb0(%[[ARG3:[-$._a-zA-Z0-9]+]]: index, %[[ARG4:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST_0]] : f32
// CHECK-NEXT:  } : tensor<3x4xf32> to tensor<4x4xf32>
// CHECK-NEXT:  %[[CST_2:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[PADDED_3:[-$._a-zA-Z0-9]+]] = tensor.pad %[[ARG2]] low[0, 0] high[3, 0] {
// CHECK-NEXT:  ^bb0(%[[ARG3:[-$._a-zA-Z0-9]+]]: index, %[[ARG4:[-$._a-zA-Z0-9]+]]: index):{{ *$}}
// CHECK-NEXT:  tensor.yield %[[CST_2]] : f32
// CHECK-NEXT:  } : tensor<5x4xf32> to tensor<8x4xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[PADDED]], %[[PADDED_1]] : tensor<8x4xf32>, tensor<4x4xf32>) outs(%[[PADDED_3]] : tensor<8x4xf32>) -> tensor<8x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[V0]][0, 0] [5, 4] [1, 1] : tensor<8x4xf32> to tensor<5x4xf32>
// CHECK-NEXT:  return %[[EXTRACTED_SLICE]] : tensor<5x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @matmul(%a: tensor<5x3xf32>, %b: tensor<3x4xf32>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x3xf32>, tensor<3x4xf32>) outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %padded, %pads = transform.structured.pad_tiling_interface %op to padding_sizes [4, 0, 2] pad_to_multiple_of {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32]} : (!op) -> (!op, !op)
    transform.yield
  }
}
