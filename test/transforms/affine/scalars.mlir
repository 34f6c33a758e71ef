// RUN: pyopt %s --affine-scalrep | filecheck %s --check-prefix=SCALREP
// RUN: pyopt %s --affine-loop-invariant-code-motion | filecheck %s --check-prefix=HOIST

// SCALREP-LABEL: @forwarded
// SCALREP-NEXT:  affine.store %arg2, %arg0[symbol(%arg3) + 1]
// SCALREP-NEXT:  return %arg2
func.func @forwarded(%m: memref<?xi8>, %old: i8, %new: i8, %n: index) -> i8 {
  affine.store %old, %m[symbol(%n) + 1] : memref<?xi8>
  affine.store %new, %m[symbol(%n) + 1] : memref<?xi8>
  %0 = affine.load %m[1 + symbol(%n)] : memref<?xi8>
  return %0 : i8
}

// SCALREP-LABEL: @arguments_may_be_one
// SCALREP:       affine.load
func.func @arguments_may_be_one(%m: memref<i8>, %other: memref<i8>, %x: i8, %y: i8) -> i8 {
  affine.store %x, %m[] : memref<i8>
  affine.store %y, %other[] : memref<i8>
  %0 = affine.load %m[] : memref<i8>
  return %0 : i8
}

// SCALREP-LABEL: @shorter_store_kills_nothing
// SCALREP-COUNT-2: affine.vector_store
func.func @shorter_store_kills_nothing(%m: memref<8xi8>, %long: vector<8xi8>, %short: vector<3xi8>) {
  affine.vector_store %long, %m[0] : memref<8xi8>, vector<8xi8>
  affine.vector_store %short, %m[0] : memref<8xi8>, vector<3xi8>
  return
}

// SCALREP-LABEL: @store_inside_a_vector
// SCALREP:       affine.vector_load
func.func @store_inside_a_vector(%m: memref<8xi8>, %v: vector<8xi8>, %x: i8) -> vector<8xi8> {
  affine.vector_store %v, %m[0] : memref<8xi8>, vector<8xi8>
  affine.store %x, %m[5] : memref<8xi8>
  %0 = affine.vector_load %m[0] : memref<8xi8>, vector<8xi8>
  return %0 : vector<8xi8>
}

// HOIST-LABEL: @surely_runs
// HOIST-NEXT:  affine.load
// HOIST-NEXT:  affine.store
// HOIST-NEXT:  affine.for
func.func @surely_runs(%in: memref<?xi8>, %out: memref<?xi8>) {
  affine.for %i = 0 to 3 {
    %0 = affine.load %in[7] : memref<?xi8>
    affine.store %0, %out[7] : memref<?xi8>
  }
  return
}

// HOIST-LABEL: @may_not_run
// HOIST-NEXT:  affine.load %arg0[7]
// HOIST-NEXT:  affine.for
// HOIST-NEXT:  affine.load %arg1[7]
// HOIST-NEXT:  affine.store
func.func @may_not_run(%in: memref<8xi8>, %open: memref<?xi8>, %out: memref<8xi8>, %n: index) {
  affine.for %i = 0 to %n {
    %0 = affine.load %in[7] : memref<8xi8>
    %1 = affine.load %open[7] : memref<?xi8>
    affine.store %0, %out[7] : memref<8xi8>
  }
  return
}
