// RUN: pyopt %s --affine-super-vectorize='virtual-vector-size=8 vectorize-reductions' | filecheck %s
// RUN: not pyopt %s --affine-super-vectorize=virtual-vector-size=-1 2>&1 | filecheck %s --check-prefix=NEGATIVE
// NEGATIVE: error: Vectorization factor must be greater than zero.

// CHECK-LABEL: @whole_memref
// CHECK-NEXT:  vector.broadcast
// CHECK-NEXT:  affine.for %[[I:.*]] = 0 to 20 step 8
// CHECK-NEXT:  vector.transfer_write %{{.*}}, %arg0[%[[I]]] :
func.func @whole_memref(%m: memref<20xi8>, %x: i8) {
  affine.for %i = 0 to 20 {
    affine.store %x, %m[%i] : memref<20xi8>
  }
  return
}

// CHECK-LABEL: @ends_before_the_memref
// CHECK:       %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT:  vector.transfer_write {{.*}}, %[[MASK]] :
func.func @ends_before_the_memref(%m: memref<20xi8>, %x: i8) {
  affine.for %i = 0 to 11 {
    affine.store %x, %m[%i] : memref<20xi8>
  }
  return
}

// CHECK-LABEL: @sum
// CHECK:       arith.select
// CHECK:       vector.reduction <add>
func.func @sum(%m: memref<20xi8>, %start: i8) -> i8 {
  %sum = affine.for %i = 0 to 11 iter_args(%so_far = %start) -> i8 {
    %0 = affine.load %m[%i] : memref<20xi8>
    %1 = arith.addi %so_far, %0 : i8
    affine.yield %1 : i8
  }
  return %sum : i8
}

// CHECK-LABEL: @every_other
// CHECK-NOT:   vector
func.func @every_other(%m: memref<20xi8>, %x: i8) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i * 2] : memref<20xi8>
  }
  return
}
