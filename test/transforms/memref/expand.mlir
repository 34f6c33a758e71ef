// RUN: pyopt %s --memref-expand --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @known_rank(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[SHAPE:[^:]+]]:
// CHECK-NEXT: %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT: %[[V0:.*]] = memref.load %[[SHAPE]][%[[C1]]] : memref<2xi32>
// CHECK-NEXT: %[[V1:.*]] = arith.index_cast %[[V0]] : i32 to index
// CHECK-NEXT: %[[C1_0:.*]] = arith.constant 1 : index
// CHECK-NEXT: %[[V2:.*]] = arith.muli %[[C1_0]], %[[V1]] : index
// CHECK-NEXT: %{{.*}} = arith.constant 4 : index
// CHECK-NEXT: %[[REINTERPRET_CAST:.*]] = memref.reinterpret_cast %[[M]] to offset: [0], sizes: [4, %[[V1]]], strides: [%[[V2]], 1] : memref<*xf32> to memref<4x?xf32>
// CHECK-NEXT: return %[[REINTERPRET_CAST]] : memref<4x?xf32>
func.func @known_rank(%m: memref<*xf32>, %shape: memref<2xi32>) -> memref<4x?xf32> {
  %r = memref.reshape %m(%shape) : (memref<*xf32>, memref<2xi32>) -> memref<4x?xf32>
  return %r : memref<4x?xf32>
}

// CHECK-LABEL: @unknown_rank_stays(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[SHAPE:[^:]+]]:
// CHECK-NEXT: %[[RESHAPE:.*]] = memref.reshape %[[M]](%[[SHAPE]]) : (memref<*xf32>, memref<?xi32>) -> memref<*xf32>
// CHECK-NEXT: return %[[RESHAPE]] : memref<*xf32>
func.func @unknown_rank_stays(%m: memref<*xf32>, %shape: memref<?xi32>) -> memref<*xf32> {
  %r = memref.reshape %m(%shape) : (memref<*xf32>, memref<?xi32>) -> memref<*xf32>
  return %r : memref<*xf32>
}
