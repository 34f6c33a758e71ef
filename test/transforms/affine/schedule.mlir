// RUN: pyopt %s --affine-schedule-nests=parallel | filecheck %s

// CHECK-LABEL: @product
// CHECK:       scf.if
// CHECK:       affine.parallel
// CHECK:       linalg.generic
// CHECK:       } else {
// CHECK-COUNT-3: affine.for
func.func @product(%a: memref<200x200xi8>, %c: memref<200x200xi8>, %zero: i8) {
  affine.for %i = 0 to 200 {
    affine.for %j = 0 to 200 {
      affine.store %zero, %c[%i, %j] : memref<200x200xi8>
      affine.for %k = 0 to 200 {
        %0 = affine.load %a[%i, %k] : memref<200x200xi8>
        %1 = affine.load %a[%k, %j] : memref<200x200xi8>
        %2 = affine.load %c[%i, %j] : memref<200x200xi8>
        %3 = arith.muli %0, %1 : i8
        %4 = arith.addi %2, %3 : i8
        affine.store %4, %c[%i, %j] : memref<200x200xi8>
      }
    }
  }
  return
}

// CHECK-LABEL: @down_the_columns
// CHECK-NEXT:  affine.for %{{.*}} = 1 to 300
// CHECK-NEXT:  affine.for %{{.*}} = 0 to 200
func.func @down_the_columns(%m: memref<300x200xi8>) {
  affine.for %j = 0 to 200 {
    affine.for %i = 1 to 300 {
      %0 = affine.load %m[%i - 1, %j] : memref<300x200xi8>
      affine.store %0, %m[%i, %j] : memref<300x200xi8>
    }
  }
  return
}

// CHECK-LABEL: @interchange_would_reverse_it
// CHECK-NEXT:  affine.for %{{.*}} = 1 to 200
func.func @interchange_would_reverse_it(%m: memref<300x200xi8>) {
  affine.for %j = 1 to 200 {
    affine.for %i = 0 to 299 {
      %0 = affine.load %m[%i + 1, %j - 1] : memref<300x200xi8>
      affine.store %0, %m[%i, %j] : memref<300x200xi8>
    }
  }
  return
}
