// RUN: pyopt %s --fold-memref-alias-ops --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @load_of_subview(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[I:[^:]+]]: {{.*}}, %[[J:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = affine.apply affine_map<()[s0] -> (s0 * 2 + 1)>()[%[[J]]]
// CHECK-NEXT: %[[V1:.*]] = memref.load %[[M]][%[[I]], %[[V0]]] : memref<4x8xf32>
// CHECK-NEXT: return %[[V1]] : f32
func.func @load_of_subview(%m: memref<4x8xf32>, %i: index, %j: index) -> f32 {
  %v = memref.subview %m[%i, 1] [1, 4] [1, 2] : memref<4x8xf32> to memref<4xf32, strided<[2], offset: ?>>
  %x = memref.load %v[%j] : memref<4xf32, strided<[2], offset: ?>>
  return %x : f32
}

// CHECK-LABEL: @store_to_expansion(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[I:[^:]+]]: {{.*}}, %[[J:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = affine.linearize_index disjoint [%[[I]], %[[J]]] by (4, 8) : index
// CHECK-NEXT: memref.store %[[X]], %[[M]][%[[V0]]] : memref<32xf32>
// CHECK-NEXT: return
func.func @store_to_expansion(%m: memref<32xf32>, %i: index, %j: index, %x: f32) {
  %v = memref.expand_shape %m [[0, 1]] output_shape [4, 8] : memref<32xf32> into memref<4x8xf32>
  memref.store %x, %v[%i, %j] : memref<4x8xf32>
  return
}

// CHECK-LABEL: @load_of_collapse(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[I:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]]:2 = affine.delinearize_index %[[I]] into (4, 8) : index, index
// CHECK-NEXT: %[[V1:.*]] = memref.load %[[M]][%[[V0]]#0, %[[V0]]#1] : memref<4x8xf32>
// CHECK-NEXT: return %[[V1]] : f32
func.func @load_of_collapse(%m: memref<4x8xf32>, %i: index) -> f32 {
  %v = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32>
  %x = memref.load %v[%i] : memref<32xf32>
  return %x : f32
}

// CHECK-LABEL: @subview_of_subview(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: %[[SUBVIEW:.*]] = memref.subview %[[M]][3] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 3>>
// CHECK-NEXT: return %[[SUBVIEW]] : memref<2xf32, strided<[1], offset: 3>>
func.func @subview_of_subview(%m: memref<8xf32>) -> memref<2xf32, strided<[1], offset: 3>> {
  %a = memref.subview %m[1] [6] [1] : memref<8xf32> to memref<6xf32, strided<[1], offset: 1>>
  %b = memref.subview %a[2] [2] [1] : memref<6xf32, strided<[1], offset: 1>> to memref<2xf32, strided<[1], offset: 3>>
  return %b : memref<2xf32, strided<[1], offset: 3>>
}

// CHECK-LABEL: @transfer_past_the_view_stays(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[I:[^:]+]]: {{.*}}, %[[PAD:[^:]+]]:
// CHECK-NEXT: %[[SUBVIEW:.*]] = memref.subview %[[M]][0] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1]>>
// CHECK-NEXT: %[[V0:.*]] = vector.transfer_read %[[SUBVIEW]][%[[I]]], %[[PAD]] : memref<2xf32, strided<[1]>>, vector<4xf32>
// CHECK-NEXT: return %[[V0]] : vector<4xf32>
func.func @transfer_past_the_view_stays(%m: memref<8xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %v = memref.subview %m[0] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1]>>
  %x = vector.transfer_read %v[%i], %pad : memref<2xf32, strided<[1]>>, vector<4xf32>
  return %x : vector<4xf32>
}
