// RUN: pyopt %s --split-input-file --verify-diagnostics --affine-loop-unroll=unroll-factor=-1

func.func @too_large(%m: memref<f32>, %x: f32) {
  // expected-error @below {{unrolling this loop 150000 times would copy too many ops: the limit is 200000}}
  affine.for %i = 0 to 150000 {
    affine.store %x, %m[] : memref<f32>
  }
  return
}
