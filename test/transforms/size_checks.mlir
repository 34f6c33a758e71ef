// RUN: pyopt %s --check-sizes | filecheck %s
// RUN: pyopt %s --check-sizes=all-views | filecheck %s --check-prefix=VIEWS

// What the arguments decide is checked before the first write.
// CHECK-LABEL: @early
// CHECK:       cf.assert %{{.*}}, "dimension 0 of operand 1 must have the size of dimension 0 of operand 0"
// CHECK:       linalg.fill
func.func @early(%a: memref<?xf32>, %b: memref<?xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%a : memref<?xf32>)
  linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}

// An op that may not run may not fail.
// CHECK-LABEL: @conditional
// CHECK-NOT:   cf.assert
// CHECK:       scf.if
// CHECK:       cf.assert
func.func @conditional(%a: memref<?xf32>, %b: memref<4xf32>, %wanted: i1) {
  scf.if %wanted {
    memref.copy %a, %b : memref<?xf32> to memref<4xf32>
  }
  return
}

// CHECK-LABEL: @unchecked
// CHECK-NOT:   cf.assert
// VIEWS-LABEL: @unchecked
// VIEWS:       cf.assert %{{.*}}, "offset 0 is out-of-bounds"
func.func @unchecked(%a: memref<?xf32>, %b: memref<4xf32>) {
  linalg.copy ins(%b : memref<4xf32>) outs(%b : memref<4xf32>)
  affine.for %i = 0 to 8 {
    %0 = memref.subview %a[%i] [4] [1] : memref<?xf32> to memref<4xf32, strided<[1], offset: ?>>
  }
  return
}
