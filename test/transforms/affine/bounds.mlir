// RUN: pyopt %s --affine-loop-normalize --mlir-print-local-scope | filecheck %s --check-prefix=NORMAL
// RUN: pyopt %s --affine-loop-coalescing --mlir-print-local-scope | filecheck %s --check-prefix=ONE
// RUN: pyopt %s --affine-simplify-min-max --mlir-print-local-scope | filecheck %s --check-prefix=MIN
// RUN: pyopt %s --affine-simplify-structures | filecheck %s --check-prefix=SETS

func.func private @use(index, index)

// NORMAL-LABEL: @strided
// NORMAL-NEXT:  affine.for %[[I:.*]] = 0 to 3
// NORMAL-NEXT:  affine.apply affine_map<(d0) -> (d0 * 4 + 2)>(%[[I]])
// NORMAL-NEXT:  affine.for %{{.*}} = max
// ONE-LABEL: @strided
// ONE-COUNT-2: affine.for
func.func @strided(%n: index) {
  affine.for %i = 2 to 11 step 4 {
    affine.for %j = max affine_map<()[n] -> (n, 1)>()[%n] to 5 {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  return
}

// ONE-LABEL: @both_may_be_negative
// ONE:       affine.max affine_map<()[s0] -> (s0, 0)>
// ONE-NEXT:  affine.apply affine_map<(d0)[s0] -> (d0 * s0)>
// ONE-NEXT:  affine.for
// ONE-NOT:   affine.for
func.func @both_may_be_negative(%n: index, %m: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  return
}

// ONE-LABEL: @sizes_are_not
// ONE-NOT:   affine.max
// ONE:       affine.delinearize_index
// ONE-NOT:   scf.for
func.func @sizes_are_not(%m: memref<?xi8>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %m, %c0 : memref<?xi8>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %size step %c1 {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  return
}

// MIN-LABEL: @never_decides
// MIN:       affine.apply affine_map<(d0) -> (d0 + 1)>
// MIN-NEXT:  affine.min affine_map<(d0) -> (4, d0 + 1)>
func.func @never_decides() {
  affine.for %i = 0 to 7 {
    %0 = affine.min affine_map<(i) -> (i + 1, 9)>(%i)
    %1 = affine.min affine_map<(i) -> (i + 1, 4)>(%i)
    func.call @use(%0, %1) : (index, index) -> ()
  }
  return
}

// SETS-LABEL: @no_integer_between
// SETS-NEXT:  affine.if
// SETS-NEXT:  call @use(%arg1, %arg1)
func.func @no_integer_between(%n: index, %m: index) {
  affine.if affine_set<()[n] : (n * 3 - 1 >= 0, 2 - n * 3 >= 0)>()[%n] {
    func.call @use(%n, %n) : (index, index) -> ()
  }
  affine.if affine_set<()[m] : (m * 3 - 1 >= 0, 3 - m * 3 >= 0)>()[%m] {
    func.call @use(%m, %m) : (index, index) -> ()
  }
  return
}
