// RUN: pyopt %s --convert-bufferization-to-memref | filecheck %s

// CHECK: %[[COPY:.*]] = memref.reshape {{.*}} -> memref<*xi32>
// CHECK-NEXT: memref.copy %arg0, %[[COPY]]
func.func @of_a_ranked_buffer(%table: memref<2x3xi32>) -> memref<*xi32> {
  %copy = bufferization.clone %table : memref<2x3xi32> to memref<*xi32>
  return %copy : memref<*xi32>
}
