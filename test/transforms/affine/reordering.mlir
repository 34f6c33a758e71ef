// RUN: pyopt %s --affine-loop-tile=tile-size=4 2>%t | filecheck %s --check-prefix=TILE
// RUN: filecheck %s --check-prefix=WARN < %t
// RUN: pyopt %s --affine-loop-tile='tile-sizes=4,5 separate' | filecheck %s --check-prefix=SEPARATE
// RUN: pyopt %s --affine-loop-unroll-jam=unroll-jam-factor=2 | filecheck %s --check-prefix=JAM
// RUN: pyopt %s --affine-parallelize=parallel-reductions | filecheck %s --check-prefix=PARALLEL
// RUN: not pyopt %s --affine-loop-tile=tile-sizes=0 2>&1 | filecheck %s --check-prefix=NONE
// NONE: expected at least 1

// TILE-LABEL: @independent
// TILE-NEXT:  affine.for %{{.*}} = 0 to 10 step 4
// TILE-NEXT:  affine.for %{{.*}} = 0 to 10 step 4
// TILE-NEXT:  to min
// SEPARATE: affine_set<(d0) : (-d0 + 6 >= 0)>
// SEPARATE: affine.if
// JAM-LABEL: @independent
// JAM-NEXT:  step 2
// JAM-NEXT:  affine.for
// JAM-COUNT-2: affine.store
// PARALLEL-LABEL: @independent
// PARALLEL-COUNT-2: affine.parallel
func.func @independent(%m: memref<10x10xi8>, %x: i8) {
  affine.for %i = 0 to 10 {
    affine.for %j = 0 to 10 {
      affine.store %x, %m[%i, %j] : memref<10x10xi8>
    }
  }
  return
}

// TILE-LABEL: @up_and_to_the_right
// TILE-NOT:   step
// WARN: is not tiled
// JAM-LABEL: @up_and_to_the_right
// JAM-NOT:   step
// PARALLEL-LABEL: @up_and_to_the_right
// PARALLEL-NEXT:  affine.for
// PARALLEL-NEXT:  affine.parallel
func.func @up_and_to_the_right(%m: memref<10x10xi8>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %0 = affine.load %m[%i - 1, %j + 2] : memref<10x10xi8>
      affine.store %0, %m[%i, %j] : memref<10x10xi8>
    }
  }
  return
}

// TILE-LABEL: @sum
// JAM-LABEL: @sum
// JAM:       %[[ZERO:.*]] = arith.constant 0 : i8
// JAM-NEXT:  iter_args(%{{.*}} = %arg1, %{{.*}} = %[[ZERO]])
// PARALLEL-LABEL: @sum
// PARALLEL-NEXT:  %[[TOTAL:.*]] = affine.parallel {{.*}} reduce ("addi")
// PARALLEL:       arith.addi %arg1, %[[TOTAL]]
func.func @sum(%m: memref<10xi8>, %start: i8) -> i8 {
  %sum = affine.for %i = 0 to 10 iter_args(%so_far = %start) -> i8 {
    %0 = affine.load %m[%i] : memref<10xi8>
    %1 = arith.addi %so_far, %0 : i8
    affine.yield %1 : i8
  }
  return %sum : i8
}

// PARALLEL-LABEL: @vectors_overlap
// PARALLEL-NEXT:  affine.for
func.func @vectors_overlap(%m: memref<20xi8>, %v: vector<4xi8>) {
  affine.for %i = 0 to 4 {
    affine.vector_store %v, %m[%i * 2] : memref<20xi8>, vector<4xi8>
  }
  return
}
