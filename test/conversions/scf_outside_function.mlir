// RUN: pyopt %s --verify-diagnostics --convert-scf-to-cf
// RUN: pyopt %s --verify-diagnostics --convert-std-to-llvm
// RUN: pyopt %s --verify-diagnostics --lower-to-llvm

// expected-error @below {{cannot become branches inside 'builtin.module', which holds only one block}}
scf.forall (%i) in (4) {
}
