// RUN: pyopt %s --convert-parallel-to-threads | filecheck %s
// RUN: pyopt %s --convert-parallel-to-threads=threads=3 --convert-std-to-llvm | filecheck %s --check-prefix=LLVM
// RUN: pyopt-run %s --threads=1 | filecheck %s --check-prefix=RESULT
// RUN: pyopt-run %s --threads=3 | filecheck %s --check-prefix=RESULT
// LLVM: llvm.call @pyopt.fork_join
// LLVM: llvm.call @pthread_create

// CHECK-LABEL: func.func private @sum_parallel(
// CHECK:       scf.parallel
// CHECK-LABEL: func.func @sum(
// CHECK:       call @sum_parallel(
// CHECK-NOT:   scf.parallel
// CHECK:       return
func.func @sum(%from: index, %to: index) -> index {
  %three = arith.constant 3 : index
  %start = arith.constant 1000 : index
  %total = scf.parallel (%i) = (%from) to (%to) step (%three) init (%start) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }
  }
  return %total : index
}

// CHECK-LABEL: func.func @too_little_work(
// CHECK:       scf.parallel
func.func @too_little_work(%a: memref<64xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %size = arith.constant 64 : index
  scf.parallel (%i) = (%zero) to (%size) step (%one) {
    memref.store %i, %a[%i] : memref<64xindex>
  }
  return
}

// CHECK-LABEL: func.func @printing_stays_in_order(
// CHECK:       scf.parallel
func.func @printing_stays_in_order(%n: index) {
  %one = arith.constant 1 : index
  scf.parallel (%i) = (%one) to (%n) step (%one) {
    vector.print %i : index
  }
  return
}

// A parallel loop that calls another, then one with no iterations.
// RESULT:      1499999500999
// RESULT-NEXT: 1000
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %many = arith.constant 3000000 : index
  %count = arith.constant 40 : index
  %sums = memref.alloca() : memref<40xindex>
  scf.parallel (%i) = (%zero) to (%count) step (%one) {
    %total = func.call @sum(%one, %many) : (index, index) -> index
    memref.store %total, %sums[%i] : memref<40xindex>
  }
  %last = memref.load %sums[%one] : memref<40xindex>
  %direct = call @sum(%one, %many) : (index, index) -> index
  %agree = arith.cmpi eq, %last, %direct : index
  cf.assert %agree, "the nested sum differs"
  %shown = arith.subi %direct, %one : index
  vector.print %shown : index
  %empty = call @sum(%many, %one) : (index, index) -> index
  vector.print %empty : index
  return
}
