// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: #map = affine_map<(d0) -> (-d0 + 5, 2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> (-d0 + 7, 3)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0) -> (d0 - 1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Tiles that do not divide are cut short; the loops may be reordered.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<7x5xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<5x6xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<7x6xf32>) -> tensor<7x6xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C5:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[C7:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C5]] step %[[C2]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<7x6xf32>) {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C7]] step %[[C3]] iter_args(%[[ARG6:[-$._a-zA-Z0-9]+]] = %[[ARG4]]) -> (tensor<7x6xf32>) {
// CHECK-NEXT:  %[[C5_1:[-$._a-zA-Z0-9]+]] = arith.constant 5 : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = affine.min #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[C7_2:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.min #map1(%[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V2]]){{ *$}}
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V2]]){{ *$}}
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V2]]){{ *$}}
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG5]], %[[ARG3]]] [%[[V3]], %[[V2]]] [1, 1] : tensor<7x5xf32> to tensor<?x?xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_3:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][%[[ARG3]], 0] [%[[V2]], 6] [1, 1] : tensor<5x6xf32> to tensor<?x6xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_4:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG6]][%[[ARG5]], 0] [%[[V3]], 6] [1, 1] : tensor<7x6xf32> to tensor<?x6xf32>
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[EXTRACTED_SLICE_3]] : tensor<?x?xf32>, tensor<?x6xf32>) outs(%[[EXTRACTED_SLICE_4]] : tensor<?x6xf32>) -> tensor<?x6xf32>
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V2]]){{ *$}}
// CHECK-NEXT:  %[[V13:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V10]] into %[[ARG6]][%[[ARG5]], 0] [%[[V3]], 6] [1, 1] : tensor<?x6xf32> into tensor<7x6xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<7x6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  scf.yield %[[V1]] : tensor<7x6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<7x6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<7x5xf32>, %b: tensor<5x6xf32>, %c: tensor<7x6xf32>) -> tensor<7x6xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x5xf32>, tensor<5x6xf32>) outs(%c : tensor<7x6xf32>) -> tensor<7x6xf32>
  return %r : tensor<7x6xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %op tile_sizes [3, 0, 2] interchange = [2, 1, 0] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0 * 4)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> (d0 * -4 + 7)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0) -> (d0 * -4 + 7, 4)>{{ *$}}
// CHECK-NEXT:  #map3 = affine_map<(d0) -> (d0 * 2)>{{ *$}}
// CHECK-NEXT:  #map4 = affine_map<(d0) -> (d0 - 1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A number of threads, in place of a size.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<7x5xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<5x6xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<7x6xf32>) -> tensor<7x6xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.forall (%[[ARG3:[-$._a-zA-Z0-9]+]], %[[ARG4:[-$._a-zA-Z0-9]+]]) in (2, 3) shared_outs(%[[ARG5:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<7x6xf32>) {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.min #map2(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[ARG4]]){{ *$}}
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = affine.apply #map4(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = affine.apply #map4(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[ARG4]]){{ *$}}
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = affine.apply #map4(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[ARG4]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[V6]], 0] [%[[V3]], 5] [1, 1] : tensor<7x5xf32> to tensor<?x5xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, %[[V8]]] [5, 2] [1, 1] : tensor<5x6xf32> to tensor<5x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG5]][%[[V9]], %[[V11]]] [%[[V3]], 2] [1, 1] : tensor<7x6xf32> to tensor<?x2xf32>
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[EXTRACTED_SLICE_0]] : tensor<?x5xf32>, tensor<5x2xf32>) outs(%[[EXTRACTED_SLICE_1]] : tensor<?x2xf32>) -> tensor<?x2xf32>
// CHECK-NEXT:  %[[V13:[-$._a-zA-Z0-9]+]] = affine.apply #map4(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V14:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V15:[-$._a-zA-Z0-9]+]] = affine.apply #map4(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V16:[-$._a-zA-Z0-9]+]] = affine.apply #map3(%[[ARG4]]){{ *$}}
// CHECK-NEXT:  scf.forall.in_parallel {
// CHECK-NEXT:  tensor.parallel_insert_slice %[[V12]] into %[[ARG5]][%[[V14]], %[[V16]]] [%[[V3]], 2] [1, 1] : tensor<?x2xf32> into tensor<7x6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<7x6xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<7x5xf32>, %b: tensor<5x6xf32>, %c: tensor<7x6xf32>) -> tensor<7x6xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x5xf32>, tensor<5x6xf32>) outs(%c : tensor<7x6xf32>) -> tensor<7x6xf32>
  return %r : tensor<7x6xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_forall %op num_threads [2, 3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Sizes that are not known become one.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<?x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<?x4xf32>) -> tensor<?x4xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[DIM:[-$._a-zA-Z0-9]+]] = tensor.dim %[[ARG0]], %[[C0]] : tensor<?x4xf32>
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[DIM_1:[-$._a-zA-Z0-9]+]] = tensor.dim %[[ARG2]], %[[C0_0]] : tensor<?x4xf32>
// CHECK-NEXT:  %[[C0_2:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[DIM_3:[-$._a-zA-Z0-9]+]] = tensor.dim %[[ARG0]], %[[C0_2]] : tensor<?x4xf32>
// CHECK-NEXT:  %[[C0_4:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[DIM_5:[-$._a-zA-Z0-9]+]] = tensor.dim %[[ARG2]], %[[C0_4]] : tensor<?x4xf32>
// CHECK-NEXT:  %[[C0_6:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0_6]] to %[[DIM]] step %[[C1]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<?x4xf32>) {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG3]], 0] [1, 4] [1, 1] : tensor<?x4xf32> to tensor<1x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_7:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0] [4, 4] [1, 1] : tensor<4x4xf32> to tensor<4x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_8:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG4]][%[[ARG3]], 0] [1, 4] [1, 1] : tensor<?x4xf32> to tensor<1x4xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[EXTRACTED_SLICE_7]] : tensor<1x4xf32>, tensor<4x4xf32>) outs(%[[EXTRACTED_SLICE_8]] : tensor<1x4xf32>) -> tensor<1x4xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V1]] into %[[ARG4]][%[[ARG3]], 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<?x4xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<?x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<?x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<?x4xf32>, %b: tensor<4x4xf32>, %c: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x4xf32>, tensor<4x4xf32>) outs(%c : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile = transform.structured.scalarize %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1, d2) -> (d0)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1, d2) -> (d2)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1, d2) -> (d1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Loops all the way down.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<2x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: memref<4x3xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: memref<2x3xf32>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C2]] step %[[C1]] {
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C1_1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  scf.for %[[ARG4:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C3]] step %[[C1_1]] {
// CHECK-NEXT:  %[[C0_2:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C1_3:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  scf.for %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[C0_2]] to %[[C4]] step %[[C1_3]] {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG0]][%[[V0]], %[[V1]]] : memref<2x4xf32>
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG1]][%[[V3]], %[[V4]]] : memref<4x3xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = memref.load %[[ARG2]][%[[V6]], %[[V7]]] : memref<2x3xf32>
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = arith.mulf %[[V2]], %[[V5]] : f32
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = arith.addf %[[V8]], %[[V9]] : f32
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = affine.apply #map2(%[[ARG3]], %[[ARG4]], %[[ARG5]]){{ *$}}
// CHECK-NEXT:  memref.store %[[V10]], %[[ARG2]][%[[V11]], %[[V12]]] : memref<2x3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: memref<2x4xf32>, %b: memref<4x3xf32>, %c: memref<2x3xf32>) {
  linalg.matmul ins(%a, %b : memref<2x4xf32>, memref<4x3xf32>) outs(%c : memref<2x3xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %loops = transform.structured.convert_to_loops %op : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Each tile fills its own part.
// CHECK-LABEL: func.func @filled(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<6x4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4x8xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<6x8xf32>, %[[ARG3:[-$._a-zA-Z0-9]+]]: f32) -> tensor<6x8xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C6:[-$._a-zA-Z0-9]+]] = arith.constant 6 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG4:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C6]] step %[[C2]] iter_args(%[[ARG5:[-$._a-zA-Z0-9]+]] = %[[ARG2]]) -> (tensor<6x8xf32>) {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG4]], 0] [2, 4] [1, 1] : tensor<6x4xf32> to tensor<2x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0] [4, 8] [1, 1] : tensor<4x8xf32> to tensor<4x8xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG5]][%[[ARG4]], 0] [2, 8] [1, 1] : tensor<6x8xf32> to tensor<2x8xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[ARG3]] : f32) outs(%[[EXTRACTED_SLICE_1]] : tensor<2x8xf32>) -> tensor<2x8xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_2:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG5]][%[[ARG4]], 0] [2, 8] [1, 1] : tensor<6x8xf32> to tensor<2x8xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[EXTRACTED_SLICE_0]] : tensor<2x4xf32>, tensor<4x8xf32>) outs(%[[V1]] : tensor<2x8xf32>) -> tensor<2x8xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V2]] into %[[ARG5]][%[[ARG4]], 0] [2, 8] [1, 1] : tensor<2x8xf32> into tensor<6x8xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<6x8xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<6x8xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @filled(%a: tensor<6x4xf32>, %b: tensor<4x8xf32>, %c: tensor<6x8xf32>, %x: f32) -> tensor<6x8xf32> {
  %f = linalg.fill ins(%x : f32) outs(%c : tensor<6x8xf32>) -> tensor<6x8xf32>
  %r = linalg.matmul ins(%a, %b : tensor<6x4xf32>, tensor<4x8xf32>) outs(%f : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.fuse %op tile_sizes [2, 0, 0] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0 * 4)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A producer joins a loop that exists.
// CHECK-LABEL: func.func @joined(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<8xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<8xf32>) -> tensor<8xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.abs ins(%[[ARG0]] : tensor<8xf32>) outs(%[[ARG1]] : tensor<8xf32>) -> tensor<8xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = scf.forall (%[[ARG2:[-$._a-zA-Z0-9]+]]) in (2) shared_outs(%[[ARG3:[-$._a-zA-Z0-9]+]] = %[[ARG1]]) -> (tensor<8xf32>) {
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG2]]){{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG2]]){{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG2]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[V3]]] [4] [1] : tensor<8xf32> to tensor<4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG3]][%[[V4]]] [4] [1] : tensor<8xf32> to tensor<4xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = linalg.abs ins(%[[EXTRACTED_SLICE]] : tensor<4xf32>) outs(%[[EXTRACTED_SLICE_0]] : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG3]][%[[V2]]] [4] [1] : tensor<8xf32> to tensor<4xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = linalg.negf ins(%[[V5]] : tensor<4xf32>) outs(%[[EXTRACTED_SLICE_1]] : tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT:  scf.forall.in_parallel {
// CHECK-NEXT:  tensor.parallel_insert_slice %[[V6]] into %[[ARG3]][%[[V2]]] [4] [1] : tensor<4xf32> into tensor<8xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V1]] : tensor<8xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @joined(%a: tensor<8xf32>, %c: tensor<8xf32>) -> tensor<8xf32> {
  %e = linalg.abs ins(%a : tensor<8xf32>) outs(%c : tensor<8xf32>) -> tensor<8xf32>
  %r = linalg.negf ins(%e : tensor<8xf32>) outs(%c : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.negf"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_forall %op tile_sizes [4] : (!op) -> (!op, !op)
    %abs = transform.structured.match ops{["linalg.abs"]} in %root : (!op) -> !op
    %fused, %new = transform.structured.fuse_into_containing_op %abs into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (-d0 + 10, 4)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0) -> (d0 - 1)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Partial sums in a loop.
// CHECK-LABEL: func.func @sums(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x10xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3xf32>) -> tensor<3xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<3x4xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST]] : f32) outs(%[[V0]] : tensor<3x4xf32>) -> tensor<3x4xf32>
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C10:[-$._a-zA-Z0-9]+]] = arith.constant 10 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG2:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C10]] step %[[C4]] iter_args(%[[ARG3:[-$._a-zA-Z0-9]+]] = %[[V1]]) -> (tensor<3x4xf32>) {
// CHECK-NEXT:  %[[C10_0:[-$._a-zA-Z0-9]+]] = arith.constant 10 : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.min #map(%[[ARG2]]){{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = affine.apply #map1(%[[V3]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, %[[ARG2]]] [3, %[[V3]]] [1, 1] : tensor<3x10xf32> to tensor<3x?xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG3]][0, 0] [3, %[[V3]]] [1, 1] : tensor<3x4xf32> to tensor<3x?xf32>
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel"]} ins(%[[EXTRACTED_SLICE]] : tensor<3x?xf32>) outs(%[[EXTRACTED_SLICE_1]] : tensor<3x?xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = arith.addf %[[OUT]], %[[IN]] : f32
// CHECK-NEXT:  linalg.yield %[[V7]] : f32
// CHECK-NEXT:  } -> tensor<3x?xf32>{{ *$}}
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V6]] into %[[ARG3]][0, 0] [3, %[[V3]]] [1, 1] : tensor<3x?xf32> into tensor<3x4xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED_SLICE]] : tensor<3x4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[REDUCED:[-$._a-zA-Z0-9]+]] = linalg.reduce ins(%[[V2]] : tensor<3x4xf32>) outs(%[[ARG1]] : tensor<3xf32>) dimensions = [1]
// CHECK-NEXT:  {{^ *}}(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[INIT:[-$._a-zA-Z0-9]+]]: f32) {
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.addf %[[IN]], %[[INIT]] : f32
// CHECK-NEXT:  linalg.yield %[[V3]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[REDUCED]] : tensor<3xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sums(%a: tensor<3x10xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<3x10xf32>) outs(%c : tensor<3xf32>) dimensions = [1]
  return %r : tensor<3xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %made:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 4] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0 * 2)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0, d1) -> (d0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Partial sums by thread.
// CHECK-LABEL: func.func @sums(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<3x10xi32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<3xi32>) -> tensor<3xi32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<3x5xi32>
// CHECK-NEXT:  %[[C0_I32:[-$._a-zA-Z0-9]+]] = arith.constant 0 : i32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[C0_I32]] : i32) outs(%[[V0]] : tensor<3x5xi32>) -> tensor<3x5xi32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = scf.forall (%[[ARG2:[-$._a-zA-Z0-9]+]]) in (5) shared_outs(%[[ARG3:[-$._a-zA-Z0-9]+]] = %[[V1]]) -> (tensor<3x5xi32>) {
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG2]]){{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG2]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, %[[V4]]] [3, 2] [1, 1] : tensor<3x10xi32> to tensor<3x2xi32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG3]][0, %[[ARG2]]] [3, 1] [1, 1] : tensor<3x5xi32> to tensor<3xi32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%[[EXTRACTED_SLICE]] : tensor<3x2xi32>) outs(%[[EXTRACTED_SLICE_0]] : tensor<3xi32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: i32, %[[OUT:[-$._a-zA-Z0-9]+]]: i32):{{ *$}}
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = arith.addi %[[OUT]], %[[IN]] : i32
// CHECK-NEXT:  linalg.yield %[[V6]] : i32
// CHECK-NEXT:  } -> tensor<3xi32>{{ *$}}
// CHECK-NEXT:  scf.forall.in_parallel {
// CHECK-NEXT:  tensor.parallel_insert_slice %[[V5]] into %[[ARG3]][0, %[[ARG2]]] [3, 1] [1, 1] : tensor<3xi32> into tensor<3x5xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[REDUCED:[-$._a-zA-Z0-9]+]] = linalg.reduce ins(%[[V2]] : tensor<3x5xi32>) outs(%[[ARG1]] : tensor<3xi32>) dimensions = [1]
// CHECK-NEXT:  {{^ *}}(%[[IN:[-$._a-zA-Z0-9]+]]: i32, %[[INIT:[-$._a-zA-Z0-9]+]]: i32) {
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.addi %[[IN]], %[[INIT]] : i32
// CHECK-NEXT:  linalg.yield %[[V3]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[REDUCED]] : tensor<3xi32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sums(%a: tensor<3x10xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.reduce { arith.addi } ins(%a : tensor<3x10xi32>) outs(%c : tensor<3xi32>) dimensions = [1]
  return %r : tensor<3xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %generic = transform.structured.generalize %op : (!op) -> !op
    %made:4 = transform.structured.tile_reduction_using_forall %generic by num_threads = [0, 5] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0, d1) -> (d0, d1)>{{ *$}}
// CHECK-NEXT:  #map1 = affine_map<(d0, d1) -> (d0)>{{ *$}}
// CHECK-NEXT:  #map2 = affine_map<(d0) -> (d0)>{{ *$}}
// CHECK-NEXT:  #map3 = affine_map<(d0) -> ()>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Partial maxima start from a finite number where an infinity would be poison.
// CHECK-LABEL: func.func @greatest(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<8xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<f32>) -> tensor<f32> {
// CHECK-NEXT:  %[[EXPANDED:[-$._a-zA-Z0-9]+]] = tensor.expand_shape %[[ARG0]] {{\[}}[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = tensor.empty() : tensor<2xf32>
// CHECK-NEXT:  %[[CST:[-$._a-zA-Z0-9]+]] = arith.constant -3.40282347E+38 : f32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.fill ins(%[[CST]] : f32) outs(%[[V0]] : tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction"]} ins(%[[EXPANDED]] : tensor<2x4xf32>) outs(%[[V1]] : tensor<2xf32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.maximumf %[[IN]], %[[OUT]] fastmath<ninf> : f32
// CHECK-NEXT:  linalg.yield %[[V4]] : f32
// CHECK-NEXT:  } -> tensor<2xf32>{{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = linalg.generic {indexing_maps = [#map2, #map3], iterator_types = ["reduction"]} ins(%[[V2]] : tensor<2xf32>) outs(%[[ARG1]] : tensor<f32>) {
// CHECK-NEXT:  ^bb0(%[[IN:[-$._a-zA-Z0-9]+]]: f32, %[[OUT:[-$._a-zA-Z0-9]+]]: f32):{{ *$}}
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.maximumf %[[IN]], %[[OUT]] fastmath<ninf> : f32
// CHECK-NEXT:  linalg.yield %[[V4]] : f32
// CHECK-NEXT:  } -> tensor<f32>{{ *$}}
// CHECK-NEXT:  return %[[V3]] : tensor<f32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @greatest(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] (%x: f32, %y: f32) {
    %m = arith.maximumf %x, %y fastmath<ninf> : f32
    linalg.yield %m : f32
  }
  return %r : tensor<f32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %made:4 = transform.structured.split_reduction %op {split_factor = 2} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Two sizes, so that no tile is partial.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<13x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<13x2xf32>) -> tensor<13x2xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, 0] [4, 2] [1, 1] : tensor<13x2xf32> to tensor<4x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG2]][0, 0] [4, 2] [1, 1] : tensor<13x2xf32> to tensor<4x2xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[EXTRACTED_SLICE_0]] : tensor<4x2xf32>, tensor<2x2xf32>) outs(%[[EXTRACTED_SLICE_1]] : tensor<4x2xf32>) -> tensor<4x2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V0]] into %[[ARG2]][0, 0] [4, 2] [1, 1] : tensor<4x2xf32> into tensor<13x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_2:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][4, 0] [9, 2] [1, 1] : tensor<13x2xf32> to tensor<9x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_3:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_4:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[INSERTED_SLICE]][4, 0] [9, 2] [1, 1] : tensor<13x2xf32> to tensor<9x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE_2]], %[[EXTRACTED_SLICE_3]] : tensor<9x2xf32>, tensor<2x2xf32>) outs(%[[EXTRACTED_SLICE_4]] : tensor<9x2xf32>) -> tensor<9x2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE_5:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V1]] into %[[INSERTED_SLICE]][4, 0] [9, 2] [1, 1] : tensor<9x2xf32> into tensor<13x2xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE_5]] : tensor<13x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<13x2xf32>, %b: tensor<2x2xf32>, %c: tensor<13x2xf32>) -> tensor<13x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<13x2xf32>, tensor<2x2xf32>) outs(%c : tensor<13x2xf32>) -> tensor<13x2xf32>
  return %r : tensor<13x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %low, %high, %point = transform.structured.multitile_sizes %op {dimension = 0, target_size = 3} : (!op) -> !transform.param<i64>
    %parts = transform.structured.split %op after %point {dimension = 0} : !op, !transform.param<i64>
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Ever smaller sizes.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<7x2xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<7x2xf32>) -> tensor<7x2xf32> {
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, 0] [4, 2] [1, 1] : tensor<7x2xf32> to tensor<4x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG2]][0, 0] [4, 2] [1, 1] : tensor<7x2xf32> to tensor<4x2xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE]], %[[EXTRACTED_SLICE_0]] : tensor<4x2xf32>, tensor<2x2xf32>) outs(%[[EXTRACTED_SLICE_1]] : tensor<4x2xf32>) -> tensor<4x2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V0]] into %[[ARG2]][0, 0] [4, 2] [1, 1] : tensor<4x2xf32> into tensor<7x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_2:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][4, 0] [3, 2] [1, 1] : tensor<7x2xf32> to tensor<3x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_3:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_4:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[INSERTED_SLICE]][4, 0] [3, 2] [1, 1] : tensor<7x2xf32> to tensor<3x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_5:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[EXTRACTED_SLICE_2]][0, 0] [2, 2] [1, 1] : tensor<3x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_6:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[EXTRACTED_SLICE_3]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_7:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[EXTRACTED_SLICE_4]][0, 0] [2, 2] [1, 1] : tensor<3x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE_5]], %[[EXTRACTED_SLICE_6]] : tensor<2x2xf32>, tensor<2x2xf32>) outs(%[[EXTRACTED_SLICE_7]] : tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE_8:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V1]] into %[[EXTRACTED_SLICE_4]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<3x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_9:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[EXTRACTED_SLICE_2]][2, 0] [1, 2] [1, 1] : tensor<3x2xf32> to tensor<1x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_10:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[EXTRACTED_SLICE_3]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_11:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[INSERTED_SLICE_8]][2, 0] [1, 2] [1, 1] : tensor<3x2xf32> to tensor<1x2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE_9]], %[[EXTRACTED_SLICE_10]] : tensor<1x2xf32>, tensor<2x2xf32>) outs(%[[EXTRACTED_SLICE_11]] : tensor<1x2xf32>) -> tensor<1x2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE_12:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V2]] into %[[INSERTED_SLICE_8]][2, 0] [1, 2] [1, 1] : tensor<1x2xf32> into tensor<3x2xf32>
// CHECK-NEXT:  %[[INSERTED_SLICE_13:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[INSERTED_SLICE_12]] into %[[INSERTED_SLICE]][4, 0] [3, 2] [1, 1] : tensor<3x2xf32> into tensor<7x2xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE_13]] : tensor<7x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<7x2xf32>, %b: tensor<2x2xf32>, %c: tensor<7x2xf32>) -> tensor<7x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x2xf32>, tensor<2x2xf32>) outs(%c : tensor<7x2xf32>) -> tensor<7x2xf32>
  return %r : tensor<7x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %sizes, %chunks = transform.structured.continuous_tile_sizes %op {dimension = 0, target_size = 4} : (!op) -> !transform.param<i64>
    %parts = transform.structured.split %op after %chunks {dimension = 0, multiway} : !op, !transform.param<i64>
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<(d0) -> (d0 * 4)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A copy is shared among threads.
// CHECK-LABEL: func.func @copy(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<8x8xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<8x8xf32>) -> tensor<8x8xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.forall (%[[ARG2:[-$._a-zA-Z0-9]+]], %[[ARG3:[-$._a-zA-Z0-9]+]]) in (8, 2) shared_outs(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG1]]) -> (tensor<8x8xf32>) {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][%[[ARG2]], %[[V2]]] [1, 4] [1, 1] : tensor<8x8xf32> to tensor<1x4xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG4]][%[[ARG2]], %[[V3]]] [1, 4] [1, 1] : tensor<8x8xf32> to tensor<1x4xf32>
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = linalg.copy ins(%[[EXTRACTED_SLICE]] : tensor<1x4xf32>) outs(%[[EXTRACTED_SLICE_0]] : tensor<1x4xf32>) -> tensor<1x4xf32>
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = affine.apply #map(%[[ARG3]]){{ *$}}
// CHECK-NEXT:  scf.forall.in_parallel {
// CHECK-NEXT:  tensor.parallel_insert_slice %[[V4]] into %[[ARG4]][%[[ARG2]], %[[V5]]] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<8x8xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  } {mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]}{{ *$}}
// CHECK-NEXT:  return %[[V0]] : tensor<8x8xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @copy(%a: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.copy ins(%a : tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    %loop, %tile = transform.structured.gpu.map_copy_to_threads %op total_num_threads = 16 desired_bit_alignment = 128 : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Only some ops have tiles.
func.func @scalar(%a: f32) -> f32 {
  // expected-note @below {{target op}}
  %r = arith.negf %a : f32
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["arith.negf"]} in %root : (!op) -> !op
    // expected-error @below {{only ops implementing TilingInterface are supported}}
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}
