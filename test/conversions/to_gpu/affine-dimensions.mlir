// RUN: pyopt %s --pass-pipeline='builtin.module(func.func(convert-affine-for-to-gpu{gpu-block-dims=2 gpu-thread-dims=0}))' | filecheck %s --check-prefix=BLOCKS
// RUN: pyopt %s --pass-pipeline='builtin.module(func.func(convert-affine-for-to-gpu{gpu-block-dims=0 gpu-thread-dims=1}))' | filecheck %s --check-prefix=THREADS

// BLOCKS:      gpu.launch blocks({{.*}}) in (%{{.*}} = %0, %{{.*}} = %1, %{{.*}} = %c1{{.*}}) threads
// BLOCKS-NOT:  affine.for
// THREADS:     threads({{.*}}) in (%{{.*}} = %0,
// THREADS:     affine.for %{{.*}} = 0 to 5
func.func @grid(%out: memref<3x5xindex>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 5 {
      memref.store %i, %out[%i, %j] : memref<3x5xindex>
    }
  }
  return
}
