// RUN: pyopt %s --split-input-file --verify-diagnostics --convert-scf-to-openmp=num-threads=4 | filecheck %s
// RUN: pyopt %s --split-input-file --verify-diagnostics --convert-scf-to-openmp --convert-openmp-to-llvm \
// RUN:   | filecheck %s --check-prefix=LLVM
// RUN: pyopt %s --split-input-file --verify-diagnostics --convert-scf-to-openmp --convert-openmp-to-scf \
// RUN:   | filecheck %s --check-prefix=BACK
// RUN: not pyopt %s --split-input-file --convert-scf-to-openmp 2>&1 | filecheck %s --check-prefix=FINITE

// CHECK: omp.declare_reduction @[[SUM:.*]] : f32 init
// CHECK: llvm.atomicrmw fadd
// CHECK: omp.parallel num_threads(
// CHECK-NEXT: omp.wsloop reduction(@[[SUM]]
// CHECK-NEXT: omp.loop_nest (%{{.*}}) : index
// LLVM: llvm.func @sum
// LLVM: omp.loop_nest (%{{.*}}) : i64
// BACK-NOT: omp.
// BACK: scf.parallel {{.*}} init
// BACK: scf.reduce(
func.func @sum(%n: index, %x: f32) -> f32 {
  %total = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      scf.reduce.return %sum : f32
    }
  }
  // CHECK: scf.for
  scf.for %i = %n to %n step %n {}
  return %total : f32
}

// -----

func.func @unknown_combiner(%n: index, %x: f32) -> f32 {
  %total = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{unconverted operation found}}
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %difference = arith.subf %a, %b : f32
      scf.reduce.return %difference : f32
    }
  }
  return %total : f32
}

// -----

// FINITE: warning: this reduction starts from the largest finite number, so it gives no infinity
func.func @greatest(%n: index, %x: f32) -> f32 {
  %total = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %is_less = arith.cmpf olt, %a, %b : f32
      %greater = arith.select %is_less, %b, %a : f32
      scf.reduce.return %greater : f32
    }
  }
  return %total : f32
}
