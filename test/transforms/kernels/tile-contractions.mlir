// RUN: pyopt %s --linalg-tile-contractions="vector-bits=128 registers=16" | filecheck %s

// The right factor is packed into panels of two vectors, and six rows of sums stay in registers.
// CHECK-LABEL: func.func @matmul
// CHECK:       memref.alloc() {alignment = 64 : i64} : memref<4x50x8xf32>
// CHECK:       {{%.*}}:12 = scf.for {{.*}} iter_args
// CHECK:       arith.mulf {{.*}} : vector<4xf32>
// CHECK:       memref.dealloc
// CHECK-NOT:   linalg.matmul
func.func @matmul(%a: memref<60x50xf32>, %b: memref<50x32xf32>, %c: memref<60x32xf32>) {
  linalg.matmul ins(%a, %b : memref<60x50xf32>, memref<50x32xf32>) outs(%c : memref<60x32xf32>)
  return
}

// Weights are packed now, not in each call. The sums start in registers, and end in the result.
// CHECK-LABEL: func.func @layer
// CHECK-NOT:   memref.alloc()
// CHECK:       memref.alloc() : memref<512x4xf32>
// CHECK-NOT:   memref.alloc()
// CHECK:       memref.get_global @__packed{{.*}} : memref<1x2x4xf32>
// CHECK-NOT:   linalg.
// CHECK:       math.absf {{.*}} : vector<4xf32>
// CHECK-NOT:   linalg.
// CHECK:       return
memref.global "private" constant @weights : memref<2x4xf32> = dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]>
func.func @layer(%x: memref<512x2xf32>) -> memref<512x4xf32> {
  %zero = arith.constant 0.0 : f32
  %weights = memref.get_global @weights : memref<2x4xf32>
  %sums = memref.alloc() : memref<512x4xf32>
  %result = memref.alloc() : memref<512x4xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<512x4xf32>)
  linalg.matmul ins(%x, %weights : memref<512x2xf32>, memref<2x4xf32>) outs(%sums : memref<512x4xf32>)
  linalg.abs ins(%sums : memref<512x4xf32>) outs(%result : memref<512x4xf32>)
  memref.dealloc %sums : memref<512x4xf32>
  return %result : memref<512x4xf32>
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
