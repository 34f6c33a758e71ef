// RUN: pyopt %s --split-input-file --verify-diagnostics --convert-scf-to-cf

func.func @inside_affine_loop(%c: i1) {
  affine.for %i = 0 to 4 {
    // expected-error @below {{cannot become branches inside 'affine.for', which holds only one block}}
    scf.if %c {
    }
  }
  return
}

// -----

func.func @shared_outputs(%t: tensor<4xf32>) {
  // expected-error @below {{cannot be lowered while it has shared outputs, which are tensors}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
  }
  return
}
