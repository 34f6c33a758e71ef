// RUN: pyopt %s --mlir-print-local-scope | filecheck %s

#same = affine_map<(i) -> (i)>
#each = {args_in = 1, args_out = 1, indexing_maps = [#same, #same], iterator_types = ["parallel"]}
#called = {fun = @combine, n_views = [1, 1], n_loop_types = [1, 0, 0], indexing_maps = [#same, #same]}

func @combine(f32, f32) -> f32

// CHECK-LABEL: @named(
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: linalg.copy ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: linalg.matmul ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
// CHECK-NEXT: return
func @named(%m: memref<2x2xf32>, %x: f32) {
  linalg.fill(%m, %x) : memref<2x2xf32>, f32
  linalg.fill(%x, %m) : f32, memref<2x2xf32>
  linalg.copy(%m, %m) : memref<2x2xf32>, memref<2x2xf32>
  linalg.matmul(%m, %m, %m) : memref<2x2xf32>, memref<2x2xf32>, memref<2x2xf32>
  linalg.matmul_transpose_a ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  return
}

// CHECK-LABEL: @permuted_copy(
// CHECK-NEXT: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : memref<2x3xf32>) outs(%arg1 : memref<3x2xf32>) {
// CHECK-NEXT: ^bb0(%in: f32, %out: f32):
// CHECK-NEXT: linalg.yield %in : f32
// CHECK-NEXT: }
// CHECK-NEXT: return
func @permuted_copy(%a: memref<2x3xf32>, %b: memref<3x2xf32>) {
  linalg.copy(%a, %b) {outputPermutation = (i, j) -> (j, i)} : memref<2x3xf32>, memref<3x2xf32>
  return
}

// CHECK-LABEL: @function_as_body(
// CHECK-NEXT: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : memref<4xf32>) outs(%arg0 : memref<4xf32>) {
// CHECK-NEXT: ^bb0(%in: f32, %out: f32):
// CHECK-NEXT: %0 = func.call @combine(%in, %out) : (f32, f32) -> f32
// CHECK-NEXT: linalg.yield %0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return
func @function_as_body(%m: memref<4xf32>) {
  linalg.generic #called %m, %m : memref<4xf32>, memref<4xf32>
  return
}

// CHECK-LABEL: @indices_as_arguments(
// CHECK-NEXT: linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : memref<4xindex>) outs(%arg0 : memref<4xindex>) {
// CHECK-NEXT: ^bb0(%in: index, %out: index):
// CHECK-NEXT: %0 = linalg.index 0 : index
// CHECK-NEXT: linalg.yield %0 : index
// CHECK-NEXT: }
// CHECK-NEXT: return
func @indices_as_arguments(%m: memref<4xindex>) {
  linalg.indexed_generic #each %m, %m {
  ^bb0(%i: index, %in: index, %out: index):
    linalg.yield %i : index
  } : memref<4xindex>, memref<4xindex>
  return
}

// CHECK-LABEL: @init_tensor(
// CHECK-NEXT: %0 = tensor.empty(%arg0) : tensor<?x4xf32>
// CHECK-NEXT: return
func @init_tensor(%n: index) {
  %t = linalg.init_tensor [%n, 4] : tensor<?x4xf32>
  return
}
