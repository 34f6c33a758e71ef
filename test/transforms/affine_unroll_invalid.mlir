// RUN: pyopt %s --split-input-file --verify-diagnostics --affine-loop-unroll=unroll-factor=-1

func.func @too_large(%m: memref<f32>, %x: f32) {
  // expected-error @below {{would have 300000 ops if unrolled 150000 times; the limit is 200000}}
  affine.for %i = 0 to 150000 {
    affine.store %x, %m[] : memref<f32>
  }
  return
}
