// RUN: pyopt %s --linalg-generalize-named-ops --linalg-specialize-generic-ops --promote-buffers-to-stack | filecheck %s

// The unsigned poolings are tried first, and cannot be built on floats. None of them stays behind as a user.
// CHECK: memref.alloca() : memref<2xf32>
// CHECK-NEXT: linalg.pooling_nwc_min
func.func @smallest(%image: memref<1x4x1xf32>, %out: memref<1x3x1xf32>) {
  %window = memref.alloc() : memref<2xf32>
  linalg.pooling_nwc_min ins(%image, %window : memref<1x4x1xf32>, memref<2xf32>) outs(%out : memref<1x3x1xf32>)
  return
}
