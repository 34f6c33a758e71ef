// RUN: pyopt-run %s | filecheck %s
// RUN: sed 's/omp.parallel {/omp.parallel num_threads(%%one : i64) {/' %s | not pyopt-run 2>&1 | filecheck %s --check-prefix=COUNTED

omp.declare_reduction @product : i64 init {
^bb0(%first: i64):
  %one = arith.constant 1 : i64
  omp.yield(%one : i64)
} combiner {
^bb0(%a: i64, %b: i64):
  %product = arith.muli %a, %b : i64
  omp.yield(%product : i64)
}

// Down from 7 to 1, by twos.
// CHECK: in the team
// CHECK-NEXT: 105
// COUNTED: error: cannot run this once for each of 'num_threads' threads
func.func @main() {
  %one = arith.constant 1 : i64
  %seven = arith.constant 7 : i64
  %step = arith.constant -2 : i64
  %total = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %one, %total : i64, !llvm.ptr
  omp.parallel {
    vector.print str "in the team\n"
    omp.barrier
    omp.wsloop reduction(@product %total -> %part : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%seven) to (%one) inclusive step (%step) {
        %old = llvm.load %part : !llvm.ptr -> i64
        %new = arith.muli %old, %i : i64
        llvm.store %new, %part : i64, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %result = llvm.load %total : !llvm.ptr -> i64
  vector.print %result : i64
  return
}
