// RUN: pyopt %s --affine-raise-from-memref | filecheck %s --check-prefix=RAISE
// RUN: pyopt %s --affine-fold-memref-alias-ops --canonicalize | filecheck %s --check-prefix=VIEW
// RUN: pyopt %s --affine-expand-index-ops | filecheck %s --check-prefix=ARITH
// RUN: pyopt %s --affine-expand-index-ops-as-affine --mlir-print-local-scope | filecheck %s --check-prefix=APPLY

// RAISE-LABEL: @raised
// RAISE:       affine.load %arg0[%[[I:.*]] * 3 + symbol(%arg1)]
// RAISE:       memref.store
func.func @raised(%m: memref<?xi8>, %n: index) {
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to 4 {
    %triple = arith.muli %i, %c3 : index
    %shifted = arith.addi %triple, %n : index
    %square = arith.muli %i, %i : index
    %0 = memref.load %m[%shifted] : memref<?xi8>
    memref.store %0, %m[%square] : memref<?xi8>
  }
  return
}

// VIEW-LABEL: @through_a_view
// VIEW-NEXT:  affine.load %arg0[symbol(%arg1) * 3 + 2]
func.func @through_a_view(%m: memref<20xi8>, %n: index) -> i8 {
  %view = memref.subview %m[2] [5] [3] : memref<20xi8> to memref<5xi8, strided<[3], offset: 2>>
  %0 = affine.load %view[%n] : memref<5xi8, strided<[3], offset: 2>>
  return %0 : i8
}

// ARITH-LABEL: @digits
// ARITH:       arith.floordivsi
// ARITH:       arith.muli
// APPLY-LABEL: @digits
// APPLY-NEXT:  affine.apply affine_map<()[s0] -> (s0 floordiv 7)>
// APPLY-NEXT:  affine.apply affine_map<()[s0] -> (s0 mod 7)>
func.func @digits(%n: index, %m: index) -> (index, index) {
  %0:2 = affine.delinearize_index %n into (7) : index, index
  %1 = affine.linearize_index [%m, %0#1] by (9) : index
  return %0#0, %1 : index, index
}
