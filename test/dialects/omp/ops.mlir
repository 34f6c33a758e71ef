// RUN: pyopt %s --split-input-file --verify-diagnostics | filecheck %s
// RUN: pyopt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | pyopt --split-input-file | filecheck %s

// CHECK: omp.declare_reduction @sum : i32 init {
omp.declare_reduction @sum : i32 init {
^bb0(%first: i32):
  %zero = arith.constant 0 : i32
  // CHECK: omp.yield(%c0_i32 : i32)
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  omp.yield(%sum : i32)
}

func.func @team(%wanted: i1, %n: i32, %total: !llvm.ptr) {
  // CHECK: omp.parallel if(%arg0) num_threads(%arg1 : i32) {
  omp.parallel num_threads(%n : i32) if(%wanted) {
    // CHECK: omp.wsloop nowait reduction(@sum %arg2 -> %arg3 : !llvm.ptr) {
    omp.wsloop nowait reduction(@sum %total -> %part : !llvm.ptr) {
      // CHECK: omp.loop_nest (%arg4, %arg5) : i32 = (%arg1, %arg1) to (%arg1, %arg1) inclusive step (%arg1, %arg1) collapse(2)
      omp.loop_nest (%i, %j) : i32 = (%n, %n) to (%n, %n) inclusive step (%n, %n) collapse(2) {
        omp.yield
      }
    }
    // CHECK: omp.barrier
    omp.barrier
    // CHECK-NEXT: omp.terminator
    omp.terminator
  }
  return
}

// -----

func.func @no_wrapper(%n: index) {
  // expected-error @below {{expects parent op to be a loop wrapper}}
  omp.loop_nest (%i) : index = (%n) to (%n) step (%n) { omp.yield }
  return
}

// -----

func.func @no_declaration(%n: index, %total: !llvm.ptr) {
  // expected-error @below {{expected symbol reference @sum to point to a reduction declaration}}
  omp.wsloop reduction(@sum %total -> %part : !llvm.ptr) {
    omp.loop_nest (%i) : index = (%n) to (%n) step (%n) { omp.yield }
  }
  return
}

// -----

// expected-error @below {{expects initializer region to yield a value of the reduction type}}
omp.declare_reduction @sum : i32 init {
^bb0(%first: i32):
  omp.yield
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
