// RUN: pyopt %s --expand-strided-metadata --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @subview(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[I:[^:]+]]:
// CHECK-NEXT: %[[BASE_BUFFER:.*]], %{{.*}}, %{{.*}}:2, %{{.*}}:2 = memref.extract_strided_metadata %[[M]] : memref<4x8xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: %[[V0:.*]] = affine.apply affine_map<()[s0] -> (s0 * 8 + 1)>()[%[[I]]]
// CHECK-NEXT: %[[REINTERPRET_CAST:.*]] = memref.reinterpret_cast %[[BASE_BUFFER]] to offset: [%[[V0]]], sizes: [4], strides: [2] : memref<f32> to memref<4xf32, strided<[2], offset: ?>>
// CHECK-NEXT: return %[[REINTERPRET_CAST]] : memref<4xf32, strided<[2], offset: ?>>
func.func @subview(%m: memref<4x8xf32>, %i: index) -> memref<4xf32, strided<[2], offset: ?>> {
  %v = memref.subview %m[%i, 1] [1, 4] [1, 2] : memref<4x8xf32> to memref<4xf32, strided<[2], offset: ?>>
  return %v : memref<4xf32, strided<[2], offset: ?>>
}

// CHECK-LABEL: @collapse(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: %[[BASE_BUFFER:.*]], %{{.*}}, %[[SIZES:.*]]:2, %{{.*}}:2 = memref.extract_strided_metadata %[[M]] : memref<?x8xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: %[[V0:.*]] = affine.apply affine_map<()[s0] -> (s0 * 8)>()[%[[SIZES]]#0]
// CHECK-NEXT: %[[REINTERPRET_CAST:.*]] = memref.reinterpret_cast %[[BASE_BUFFER]] to offset: [0], sizes: [%[[V0]]], strides: [1] : memref<f32> to memref<?xf32>
// CHECK-NEXT: return %[[REINTERPRET_CAST]] : memref<?xf32>
func.func @collapse(%m: memref<?x8xf32>) -> memref<?xf32> {
  %v = memref.collapse_shape %m [[0, 1]] : memref<?x8xf32> into memref<?xf32>
  return %v : memref<?xf32>
}

// CHECK-LABEL: @expansion_with_two_dynamic_sizes(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: %[[BASE_BUFFER:.*]], %{{.*}}, %{{.*}}, %{{.*}} = memref.extract_strided_metadata %[[M]] : memref<?xf32> -> memref<f32>, index, index, index
// CHECK-NEXT: %[[REINTERPRET_CAST:.*]] = memref.reinterpret_cast %[[BASE_BUFFER]] to offset: [0], sizes: [%[[A]], %[[B]]], strides: [%[[B]], 1] : memref<f32> to memref<?x?xf32>
// CHECK-NEXT: return %[[REINTERPRET_CAST]] : memref<?x?xf32>
func.func @expansion_with_two_dynamic_sizes(%m: memref<?xf32>, %a: index, %b: index) -> memref<?x?xf32> {
  %v = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xf32> into memref<?x?xf32>
  return %v : memref<?x?xf32>
}

// CHECK-LABEL: @stride_of_allocation(
// CHECK-SAME: %[[N:[^:]+]]:
// CHECK-NEXT: return %[[N]] : index
func.func @stride_of_allocation(%n: index) -> index {
  %m = memref.alloc(%n) : memref<2x?xf32>
  %all:6 = memref.extract_strided_metadata %m : memref<2x?xf32> -> memref<f32>, index, index, index, index, index
  return %all#4 : index
}

// CHECK-LABEL: @pointer_of_shifted_view_stays(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[SHIFT:[^:]+]]:
// CHECK-NEXT: %[[VIEW:.*]] = memref.view %[[M]][%[[SHIFT]]][] : memref<8xi8> to memref<f32>
// CHECK-NEXT: %[[INTPTR:.*]] = memref.extract_aligned_pointer_as_index %[[VIEW]] : memref<f32> -> index
// CHECK-NEXT: return %[[INTPTR]] : index
func.func @pointer_of_shifted_view_stays(%m: memref<8xi8>, %shift: index) -> index {
  %v = memref.view %m[%shift][] : memref<8xi8> to memref<f32>
  %p = memref.extract_aligned_pointer_as_index %v : memref<f32> -> index
  return %p : index
}
