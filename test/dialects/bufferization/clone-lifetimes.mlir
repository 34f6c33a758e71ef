// RUN: pyopt %s --canonicalize | filecheck %s

// A realloc frees the clone, but has a result and so cannot go in its place.
// CHECK-LABEL: @reallocated
// CHECK-NEXT: bufferization.clone
func.func @reallocated(%given: memref<2xf32>) -> memref<4xf32> {
  %copy = bufferization.clone %given : memref<2xf32> to memref<2xf32>
  %larger = memref.realloc %copy : memref<2xf32> to memref<4xf32>
  return %larger : memref<4xf32>
}
