// RUN: pyopt %s --linalg-block-pack-matmul=block-factors=2,4,3 | filecheck %s
// RUN: pyopt %s --linalg-block-pack-matmul='block-factors=2,4,3 allow-padding=false' | filecheck %s --check-prefix=EXACT
// RUN: not pyopt %s --linalg-block-pack-matmul=block-factors=2,4 2>&1 | filecheck %s --check-prefix=TWO

// TWO: 'block-factors' takes three numbers

// CHECK-LABEL: @ragged
// CHECK: linalg.pack %arg0 padding_value({{.*}} -> tensor<3x2x2x3xf32>
// CHECK: linalg.pack %arg1 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] {{.*}} -> tensor<2x2x4x3xf32>
// CHECK: iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "reduction"]
// CHECK: linalg.unpack {{.*}} into %arg2
// EXACT-LABEL: @ragged
// EXACT-NEXT: linalg.matmul
func.func @ragged(%a: tensor<5x6xf32>, %b: tensor<6x8xf32>, %c: tensor<5x8xf32>) -> tensor<5x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<5x6xf32>, tensor<6x8xf32>) outs(%c : tensor<5x8xf32>) -> tensor<5x8xf32>
  return %0 : tensor<5x8xf32>
}

// CHECK-LABEL: @on_buffers
// CHECK-NEXT: linalg.matmul
func.func @on_buffers(%a: memref<12x12xf32>, %c: memref<12x12xf32>) {
  linalg.matmul ins(%a, %a : memref<12x12xf32>, memref<12x12xf32>) outs(%c : memref<12x12xf32>)
  return
}
