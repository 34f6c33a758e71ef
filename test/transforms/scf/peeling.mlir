// RUN: pyopt %s --scf-for-loop-peeling | filecheck %s --check-prefixes=CHECK,LAST
// RUN: pyopt %s --scf-for-loop-peeling=peel-front | filecheck %s --check-prefixes=CHECK,FIRST
// RUN: pyopt %s --scf-for-loop-canonicalization | filecheck %s --check-prefixes=CHECK,DECIDED
// RUN: pyopt %s --scf-for-loop-peeling | pyopt-run | filecheck %s --check-prefix=EMPTY
// RUN: pyopt %s --scf-for-loop-peeling=peel-front | pyopt-run | filecheck %s --check-prefix=EMPTY

#tile = affine_map<(i)[n] -> (8, n - i)>

// CHECK-LABEL: @covered(
// LAST:          scf.for
// LAST-NEXT:       arith.addi %{{.*}}, %c8
// LAST:          scf.for
// LAST-NEXT:       affine.apply
// FIRST-COUNT-2: affine.min
// DECIDED:       affine.min
func.func @covered(%n: index) -> index {
  %zero = arith.constant 0 : index
  %eight = arith.constant 8 : index
  %total = scf.for %i = %zero to %n step %eight iter_args(%sum = %zero) -> index {
    %size = affine.min #tile(%i)[%n]
    %next = arith.addi %sum, %size : index
    scf.yield %next : index
  }
  return %total : index
}

// CHECK-LABEL: @whole_steps(
// LAST:         scf.for
// LAST-NOT:     scf.for
// DECIDED:      scf.for
// DECIDED-NEXT: memref.store %c8
func.func @whole_steps(%cell: memref<index>) {
  %zero = arith.constant 0 : index
  %eight = arith.constant 8 : index
  %n = arith.constant 24 : index
  scf.for %i = %zero to %n step %eight {
    %size = affine.min #tile(%i)[%n]
    memref.store %size, %cell[] : memref<index>
  }
  return
}

// CHECK-LABEL: @main(
// EMPTY: {{^0$}}
func.func @main() -> i64 {
  %negative = arith.constant -3 : index
  %total = call @covered(%negative) : (index) -> index
  %number = arith.index_cast %total : index to i64
  return %number : i64
}
