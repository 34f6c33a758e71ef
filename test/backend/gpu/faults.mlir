// RUN: not pyopt-run %s -e barrier_in_branch 2>&1 | filecheck %s --check-prefix=BRANCH
// RUN: not pyopt-run %s -e barrier_in_loop --checked 2>&1 | filecheck %s --check-prefix=LOOP
// RUN: not pyopt-run %s -e assertion --checked 2>&1 | filecheck %s --check-prefix=ASSERTION
// RUN: pyopt-run %s -e whole_blocks | filecheck %s --check-prefix=FINE

func.func @run(%below: index, %by_block: i1) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %place = arith.select %by_block, %bx, %tx : index
    %waits = arith.cmpi ult, %place, %below : index
    scf.if %waits {
      // BRANCH: not all threads of the block reach the barrier on line 15
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

func.func @barrier_in_branch() {
  %c3 = arith.constant 3 : index
  %false = arith.constant false
  call @run(%c3, %false) : (index, i1) -> ()
  return
}

// FINE: done
func.func @whole_blocks() {
  %c3 = arith.constant 3 : index
  %true = arith.constant true
  call @run(%c3, %true) : (index, i1) -> ()
  vector.print str "done\n"
  return
}

func.func @barrier_in_loop() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    scf.for %i = %tx to %c4 step %c1 {
      // LOOP: faults.mlir:45:7: error: {{.*}}not all threads of the block reach the barrier
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

func.func @assertion() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %is_other = arith.cmpi ne, %tx, %c1 : index
    // ASSERTION: faults.mlir:59:5: error: {{.*}}the second thread
    cf.assert %is_other, "the second thread"
    gpu.terminator
  }
  return
}
