// RUN: pyopt %s --expand-strided-metadata -o /dev/null 2>&1 | filecheck %s

// CHECK-NOT: assumed_stride.mlir:7
// CHECK: assumed_stride.mlir:8:8: warning: the result takes the stride of dimension 1, which is wrong if its size is 1
// CHECK-NOT: warning
func.func @f(%dense: memref<?x?xi8>, %rows: memref<?x?xi8, strided<[?, 1]>>) -> (memref<?xi8>, memref<?xi8, strided<[?]>>) {
  %0 = memref.collapse_shape %dense [[0, 1]] : memref<?x?xi8> into memref<?xi8>
  %1 = memref.collapse_shape %rows [[0, 1]] : memref<?x?xi8, strided<[?, 1]>> into memref<?xi8, strided<[?]>>
  return %0, %1 : memref<?xi8>, memref<?xi8, strided<[?]>>
}
