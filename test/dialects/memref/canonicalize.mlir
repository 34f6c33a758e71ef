// RUN: pyopt %s --canonicalize --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @constant_size(
// CHECK-NEXT: %[[ALLOC:.*]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: %[[CAST:.*]] = memref.cast %[[ALLOC]] : memref<4xf32> to memref<?xf32>
// CHECK-NEXT: return %[[CAST]] : memref<?xf32>
func.func @constant_size() -> memref<?xf32> {
  %four = arith.constant 4 : index
  %m = memref.alloc(%four) : memref<?xf32>
  return %m : memref<?xf32>
}

// CHECK-LABEL: @negative_size_stays(
// CHECK-NEXT: %[[CM4:.*]] = arith.constant -4 : index
// CHECK-NEXT: %[[ALLOC:.*]] = memref.alloc(%[[CM4]]) : memref<?xf32>
// CHECK-NEXT: return %[[ALLOC]] : memref<?xf32>
func.func @negative_size_stays() -> memref<?xf32> {
  %bad = arith.constant -4 : index
  %m = memref.alloc(%bad) : memref<?xf32>
  return %m : memref<?xf32>
}

// CHECK-LABEL: @buffer_never_read(
// CHECK-NEXT: return
func.func @buffer_never_read(%x: f32) {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  memref.dealloc %m : memref<f32>
  return
}

// CHECK-LABEL: @stored_buffer_stays(
// CHECK-SAME: %[[OUT:[^:]+]]:
// CHECK-NEXT: %[[ALLOC:.*]] = memref.alloc() : memref<f32>
// CHECK-NEXT: memref.store %[[ALLOC]], %[[OUT]][] : memref<memref<f32>>
// CHECK-NEXT: return
func.func @stored_buffer_stays(%out: memref<memref<f32>>) {
  %m = memref.alloc() : memref<f32>
  memref.store %m, %out[] : memref<memref<f32>>
  return
}

// CHECK-LABEL: @load_through_cast(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[I:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = memref.load %[[M]][%[[I]]] : memref<4xf32>
// CHECK-NEXT: return %[[V0]] : f32
func.func @load_through_cast(%m: memref<4xf32>, %i: index) -> f32 {
  %c = memref.cast %m : memref<4xf32> to memref<?xf32>
  %x = memref.load %c[%i] : memref<?xf32>
  return %x : f32
}

// CHECK-LABEL: @size_of_reduced_subview(
// CHECK-SAME: %{{.*}}: {{.*}}, %[[N:[^:]+]]:
// CHECK-NEXT: return %[[N]] : index
func.func @size_of_reduced_subview(%m: memref<8x8xf32>, %n: index) -> index {
  %zero = arith.constant 0 : index
  %row = memref.subview %m[0, 0] [1, %n] [1, 1] : memref<8x8xf32> to memref<?xf32, strided<[1]>>
  %size = memref.dim %row, %zero : memref<?xf32, strided<[1]>>
  return %size : index
}

// CHECK-LABEL: @size_of_reshape(
// CHECK-SAME: %{{.*}}: {{.*}}, %[[SHAPE:[^:]+]]: {{.*}}, %[[I:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = memref.load %[[SHAPE]][%[[I]]] : memref<?xindex>
// CHECK-NEXT: memref.store %[[I]], %[[SHAPE]][%[[I]]] : memref<?xindex>
// CHECK-NEXT: return %[[V0]] : index
func.func @size_of_reshape(%m: memref<*xf32>, %shape: memref<?xindex>, %i: index) -> index {
  %r = memref.reshape %m(%shape) : (memref<*xf32>, memref<?xindex>) -> memref<*xf32>
  memref.store %i, %shape[%i] : memref<?xindex>
  %size = memref.dim %r, %i : memref<*xf32>
  return %size : index
}

// CHECK-LABEL: @constant_offset(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: %[[SUBVIEW:.*]] = memref.subview %[[M]][3] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 3>>
// CHECK-NEXT: %[[CAST:.*]] = memref.cast %[[SUBVIEW]] : memref<2xf32, strided<[1], offset: 3>> to memref<2xf32, strided<[1], offset: ?>>
// CHECK-NEXT: return %[[CAST]] : memref<2xf32, strided<[1], offset: ?>>
func.func @constant_offset(%m: memref<8xf32>) -> memref<2xf32, strided<[1], offset: ?>> {
  %three = arith.constant 3 : index
  %v = memref.subview %m[%three] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  return %v : memref<2xf32, strided<[1], offset: ?>>
}

// CHECK-LABEL: @offset_out_of_bounds_stays(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: %[[C9:.*]] = arith.constant 9 : index
// CHECK-NEXT: %[[SUBVIEW:.*]] = memref.subview %[[M]][%[[C9]]] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
// CHECK-NEXT: return %[[SUBVIEW]] : memref<2xf32, strided<[1], offset: ?>>
func.func @offset_out_of_bounds_stays(%m: memref<8xf32>) -> memref<2xf32, strided<[1], offset: ?>> {
  %nine = arith.constant 9 : index
  %v = memref.subview %m[%nine] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  return %v : memref<2xf32, strided<[1], offset: ?>>
}

// CHECK-LABEL: @reinterpret_own_metadata(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: return %[[M]] : memref<?xf32>
func.func @reinterpret_own_metadata(%m: memref<?xf32>) -> memref<?xf32> {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xf32> -> memref<f32>, index, index, index
  %r = memref.reinterpret_cast %base to offset: [0], sizes: [%size], strides: [1] : memref<f32> to memref<?xf32>
  return %r : memref<?xf32>
}

// CHECK-LABEL: @shifted_view_stays(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[SHIFT:[^:]+]]:
// CHECK-NEXT: %[[VIEW:.*]] = memref.view %[[M]][%[[SHIFT]]][] : memref<8xi8> to memref<8xi8>
// CHECK-NEXT: return %[[VIEW]] : memref<8xi8>
func.func @shifted_view_stays(%m: memref<8xi8>, %shift: index) -> memref<8xi8> {
  %v = memref.view %m[%shift][] : memref<8xi8> to memref<8xi8>
  return %v : memref<8xi8>
}

// CHECK-LABEL: @transposed_twice(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: return %[[M]] : memref<2x3xf32>
func.func @transposed_twice(%m: memref<2x3xf32>) -> memref<2x3xf32> {
  %a = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  %b = memref.transpose %a (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 3]>> to memref<2x3xf32>
  return %b : memref<2x3xf32>
}

// CHECK-LABEL: @expansion_of_collapse(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: %[[COLLAPSE_SHAPE:.*]] = memref.collapse_shape %[[M]] {{\[\[}}0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
// CHECK-NEXT: return %[[COLLAPSE_SHAPE]] : memref<6x4xf32>
func.func @expansion_of_collapse(%m: memref<2x3x4xf32>) -> memref<6x4xf32> {
  %flat = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %r = memref.expand_shape %flat [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  return %r : memref<6x4xf32>
}

// CHECK-LABEL: @regrouping_stays(
// CHECK-SAME: %[[M:[^:]+]]:
// CHECK-NEXT: %[[COLLAPSE_SHAPE:.*]] = memref.collapse_shape %[[M]] {{\[\[}}0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
// CHECK-NEXT: %[[EXPAND_SHAPE:.*]] = memref.expand_shape %[[COLLAPSE_SHAPE]] {{\[\[}}0, 1]] output_shape [3, 8] : memref<24xf32> into memref<3x8xf32>
// CHECK-NEXT: return %[[EXPAND_SHAPE]] : memref<3x8xf32>
func.func @regrouping_stays(%m: memref<2x3x4xf32>) -> memref<3x8xf32> {
  %flat = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %r = memref.expand_shape %flat [[0, 1]] output_shape [3, 8] : memref<24xf32> into memref<3x8xf32>
  return %r : memref<3x8xf32>
}

// CHECK-LABEL: @copy_to_itself(
// CHECK-NEXT: return
func.func @copy_to_itself(%m: memref<4xf32>) {
  memref.copy %m, %m : memref<4xf32> to memref<4xf32>
  return
}

// CHECK-LABEL: @scope_stays_only_with_allocations(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: memref.alloca_scope  {
// CHECK-NEXT: %[[ALLOCA:.*]] = memref.alloca() : memref<f32>
// CHECK-NEXT: memref.copy %[[ALLOCA]], %[[M]] : memref<f32> to memref<f32>
// CHECK-NEXT: }
// CHECK-NEXT: memref.store %[[X]], %[[M]][] : memref<f32>
// CHECK-NEXT: return
func.func @scope_stays_only_with_allocations(%m: memref<f32>, %x: f32) {
  memref.alloca_scope {
    %t = memref.alloca() : memref<f32>
    memref.copy %t, %m : memref<f32> to memref<f32>
  }
  memref.alloca_scope {
    memref.store %x, %m[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @guarded_size_is_not_read_early
// CHECK-NOT: memref.load
// CHECK: memref.dim
func.func @guarded_size_is_not_read_early(%m: memref<*xi8>, %shape: memref<?xindex>, %i: index, %valid: i1) -> index {
  %reshaped = memref.reshape %m(%shape) : (memref<*xi8>, memref<?xindex>) -> memref<*xi8>
  %r = scf.if %valid -> index {
    %size = memref.dim %reshaped, %i : memref<*xi8>
    scf.yield %size : index
  } else {
    scf.yield %i : index
  }
  return %r : index
}

func.func private @use_scratch(memref<?xi8>)

// CHECK-LABEL: @guarded_allocation_is_not_made_early
// CHECK-NEXT: scf.if
// CHECK: memref.alloca(
func.func @guarded_allocation_is_not_made_early(%n: index, %is_small: i1) {
  scf.if %is_small {
    memref.alloca_scope {
      %scratch = memref.alloca(%n) : memref<?xi8>
      func.call @use_scratch(%scratch) : (memref<?xi8>) -> ()
    }
  }
  return
}
