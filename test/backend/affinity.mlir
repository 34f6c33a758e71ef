// REQUIRES: cc
// RUN: pyopt-translate %s --emit=obj -o %t.o
// RUN: cc %S/Inputs/count_threads.c %t.o -pthread -Wl,--wrap=pthread_create -o %t
// RUN: %t | filecheck %s

// CHECK: one each: 1
// CHECK: pinned: 0 more
func.func @fill() {
  %zero = arith.constant 0 : i8
  %buffer = memref.alloca() : memref<1000xi8>
  affine.parallel (%i) = (0) to (1000) {
    affine.for %j = 0 to 1000000 {
      affine.store %zero, %buffer[%i] : memref<1000xi8>
    }
  }
  return
}
