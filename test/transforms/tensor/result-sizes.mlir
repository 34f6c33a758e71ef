// RUN: pyopt %s --resolve-shaped-type-result-dims | filecheck %s
// RUN: pyopt %s --resolve-ranked-shaped-type-result-dims | filecheck %s
// RUN: pyopt %s --reify-result-shapes | filecheck %s --check-prefix=REIFY

!matrix = tensor<?x?xf32>

// CHECK-LABEL: @from_an_input
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c1
// CHECK-NEXT: return %[[SIZE]]
func.func @from_an_input(%x: tensor<?x?xf32>, %out: tensor<?x?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = linalg.transpose ins(%x : tensor<?x?xf32>) outs(%out : tensor<?x?xf32>) permutation = [1, 0]
  %rows = tensor.dim %0, %c0 : tensor<?x?xf32>
  return %rows : index
}

// The loops do not tell the size of a result that they index by a sum.
// CHECK-LABEL: @from_the_destination
// CHECK: tensor.dim %arg1, %c0
func.func @from_the_destination(%x: tensor<?x?xf32>, %out: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
      iterator_types = ["reduction", "reduction"]} ins(%x : tensor<?x?xf32>) outs(%out : tensor<?xf32>) {
  ^bb0(%element: f32, %old: f32):
    linalg.yield %element : f32
  } -> tensor<?xf32>
  %size = tensor.dim %0, %c0 : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: @concatenated
// CHECK: tensor.dim %concat, %arg2
// REIFY-LABEL: @concatenated
// REIFY: %[[KNOWN:.*]] = tensor.concat {{.*}} -> tensor<?x3xf32>
// REIFY-NEXT: tensor.cast %[[KNOWN]]
func.func @concatenated(%x: tensor<2x3xf32>, %y: tensor<?x?xf32>, %any: index) -> index {
  %0 = tensor.concat dim(0) %x, %y : (tensor<2x3xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %size = tensor.dim %0, %any : tensor<?x?xf32>
  return %size : index
}

// A long chain is skipped in one step. Each op of this one swaps the two sizes.
// CHECK-LABEL: @long_chain
// CHECK: tensor.dim %arg0, %c1
func.func @long_chain(%x: !matrix, %out: !matrix) -> index {
  %c0 = arith.constant 0 : index
  %1 = linalg.transpose ins(%x : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %2 = linalg.transpose ins(%1 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %3 = linalg.transpose ins(%2 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %4 = linalg.transpose ins(%3 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %5 = linalg.transpose ins(%4 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %6 = linalg.transpose ins(%5 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %7 = linalg.transpose ins(%6 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %8 = linalg.transpose ins(%7 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %9 = linalg.transpose ins(%8 : !matrix) outs(%out : !matrix) permutation = [1, 0]
  %size = tensor.dim %9, %c0 : !matrix
  return %size : index
}
