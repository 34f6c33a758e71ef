// RUN: pyopt %s --convert-scf-to-openmp | filecheck %s

// A loop outside any function.
// CHECK: omp.declare_reduction @__scf_reduction : i32
// CHECK: omp.wsloop reduction(@__scf_reduction
%zero = arith.constant 0 : index
%step = arith.constant 1 : index
%one = arith.constant 1 : i32
%sum = scf.parallel (%i) = (%zero) to (%step) step (%step) init (%one) -> i32 {
  scf.reduce(%one : i32) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    scf.reduce.return %c : i32
  }
}
