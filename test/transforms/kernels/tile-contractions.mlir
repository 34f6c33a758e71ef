// RUN: pyopt %s --linalg-tile-contractions="vector-bits=128 registers=16" | filecheck %s

// The right factor is packed into panels of two vectors, and six rows of sums stay in registers.
// CHECK-LABEL: func.func @matmul
// CHECK:       memref.alloc() {alignment = 64 : i64} : memref<4x50x8xf32>
// CHECK:       iter_args({{.*}}) -> (vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>)
// CHECK:       arith.mulf {{.*}} : vector<8xf32>
// CHECK:       memref.dealloc
// CHECK-NOT:   linalg.matmul
func.func @matmul(%a: memref<60x50xf32>, %b: memref<50x32xf32>, %c: memref<60x32xf32>) {
  linalg.matmul ins(%a, %b : memref<60x50xf32>, memref<50x32xf32>) outs(%c : memref<60x32xf32>)
  return
}

// CHECK-LABEL: func.func @too_small
// CHECK-NEXT:  linalg.matmul
func.func @too_small(%a: memref<4x4xf32>, %c: memref<4x4xf32>) {
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>)
  return
}

// CHECK-LABEL: func.func @output_is_an_input
// CHECK-NEXT:  linalg.matmul
func.func @output_is_an_input(%a: memref<64x64xf32>, %c: memref<64x64xf32>) {
  linalg.matmul ins(%a, %c : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
  return
}
