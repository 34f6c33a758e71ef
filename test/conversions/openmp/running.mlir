// RUN: pyopt-run %s | filecheck %s
// RUN: pyopt %s --convert-scf-to-openmp | pyopt-run --threads=3 | filecheck %s
// RUN: pyopt %s --convert-scf-to-openmp=num-threads=2 --convert-scf-to-cf --convert-openmp-to-llvm | pyopt-run | filecheck %s

// Each of 20,000 points has i + j. The greatest is 199 + 298, and the sum 100 × 19,900 + 200 × 19,900.
// CHECK: 5970000
// CHECK-NEXT: 497
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c100 = arith.constant 100 : index
  %c200 = arith.constant 200 : index
  %c300 = arith.constant 300 : index
  %zero = arith.constant 0 : i64
  %table = memref.alloc() : memref<200x300xi64>
  scf.parallel (%i, %j) = (%c0, %c100) to (%c200, %c300) step (%c1, %c2) {
    %sum = arith.addi %i, %j : index
    %value = arith.index_cast %sum : index to i64
    memref.store %value, %table[%i, %j] : memref<200x300xi64>
  }
  %total, %most = scf.parallel (%i, %j) = (%c0, %c100) to (%c200, %c300) step (%c1, %c2) init (%zero, %zero) -> (i64, i64) {
    %value = memref.load %table[%i, %j] : memref<200x300xi64>
    scf.reduce(%value, %value : i64, i64) {
    ^bb0(%a: i64, %b: i64):
      %sum = arith.addi %a, %b : i64
      scf.reduce.return %sum : i64
    }, {
    ^bb0(%a: i64, %b: i64):
      %is_less = arith.cmpi slt, %a, %b : i64
      %greater = arith.select %is_less, %b, %a : i64
      scf.reduce.return %greater : i64
    }
  }
  vector.print %total : i64
  vector.print %most : i64
  memref.dealloc %table : memref<200x300xi64>
  return
}
