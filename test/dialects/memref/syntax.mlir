// RUN: pyopt %s --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt --mlir-print-local-scope | filecheck %s

// CHECK: memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16 : i64}
// CHECK: memref.global @scratch : memref<2xi32> = uninitialized
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16}
memref.global @scratch : memref<2xi32> = uninitialized

// CHECK-LABEL: @allocation(
// CHECK-NEXT: %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?xf32>
// CHECK-NEXT: %alloca = memref.alloca()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
// CHECK-NEXT: %0 = memref.realloc %alloc : memref<?xf32> to memref<8xf32>
// CHECK-NEXT: memref.dealloc %0 : memref<8xf32>
// CHECK-NEXT: %1 = memref.get_global @table : memref<2xi32>
// CHECK-NEXT: %2 = memref.alloca_scope  -> (index) {
// CHECK-NEXT: memref.alloca_scope.return %arg0 : index
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @allocation(%n: index) {
  %heap = memref.alloc(%n) {alignment = 64} : memref<?xf32>
  %stack = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %grown = memref.realloc %heap : memref<?xf32> to memref<8xf32>
  memref.dealloc %grown : memref<8xf32>
  %table = memref.get_global @table : memref<2xi32>
  %kept = memref.alloca_scope -> index {
    memref.alloca_scope.return %n : index
  }
  return
}

// CHECK-LABEL: @access(
// CHECK-NEXT: %0 = memref.load %arg0[%arg1] {nontemporal = true} : memref<4xi32>
// CHECK-NEXT: memref.store %0, %arg0[%arg1] : memref<4xi32>
// CHECK-NEXT: memref.copy %arg0, %arg0 : memref<4xi32> to memref<4xi32>
// CHECK-NEXT: %1 = memref.atomic_rmw maxs %0, %arg0[%arg1] : (i32, memref<4xi32>) -> i32
// CHECK-NEXT: %2 = memref.generic_atomic_rmw %arg0[%arg1] : memref<4xi32> {
// CHECK-NEXT: ^bb0(%arg2: i32):
// CHECK-NEXT: memref.atomic_yield %arg2 : i32
// CHECK-NEXT: }
// CHECK-NEXT: memref.prefetch %arg0[%arg1], write, locality<2>, instr : memref<4xi32>
// CHECK-NEXT: memref.dma_start %arg0[%arg1], %arg0[%arg1], %arg1, %arg0[%arg1], %arg1, %arg1 : memref<4xi32>, memref<4xi32>, memref<4xi32>
// CHECK-NEXT: memref.dma_wait %arg0[%arg1], %arg1 : memref<4xi32>
// CHECK-NEXT: return
func.func @access(%m: memref<4xi32>, %i: index) {
  %x = memref.load %m[%i] {nontemporal = true} : memref<4xi32>
  memref.store %x, %m[%i] : memref<4xi32>
  memref.copy %m, %m : memref<4xi32> to memref<4xi32>
  %old = memref.atomic_rmw maxs %x, %m[%i] : (i32, memref<4xi32>) -> i32
  %new = memref.generic_atomic_rmw %m[%i] : memref<4xi32> {
  ^bb0(%current: i32):
    memref.atomic_yield %current : i32
  }
  memref.prefetch %m[%i], write, locality<2>, instr : memref<4xi32>
  memref.dma_start %m[%i], %m[%i], %i, %m[%i], %i, %i : memref<4xi32>, memref<4xi32>, memref<4xi32>
  memref.dma_wait %m[%i], %i : memref<4xi32>
  return
}

// CHECK-LABEL: @views(
// CHECK-NEXT: %cast = memref.cast %arg0 : memref<4x6xi8> to memref<*xi8>
// CHECK-NEXT: %memspacecast = memref.memory_space_cast %arg0 : memref<4x6xi8> to memref<4x6xi8, 1>
// CHECK-NEXT: %subview = memref.subview %arg0[%arg2, 0] [1, 3] [1, 2] : memref<4x6xi8> to memref<3xi8, strided<[2], offset: ?>>
// CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x6xi8> to memref<6x4xi8, strided<[1, 6]>>
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[\[}}0, 1]] : memref<4x6xi8> into memref<24xi8>
// CHECK-NEXT: %expand_shape = memref.expand_shape %collapse_shape {{\[\[}}0, 1]] output_shape [2, 12] : memref<24xi8> into memref<2x12xi8>
// CHECK-NEXT: %view = memref.view %collapse_shape[%arg2][] : memref<24xi8> to memref<2xi32>
// CHECK-NEXT: %reshape = memref.reshape %arg0(%arg1) : (memref<4x6xi8>, memref<1xindex>) -> memref<?xi8>
// CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %cast to offset: [0], sizes: [%arg2], strides: [1] : memref<*xi8> to memref<?xi8>
// CHECK-NEXT: %assume_align = memref.assume_alignment %arg0, 8 : memref<4x6xi8>
// CHECK-NEXT: %0:2 = memref.distinct_objects %arg0, %arg1 : memref<4x6xi8>, memref<1xindex>
// CHECK-NEXT: return
func.func @views(%m: memref<4x6xi8>, %shape: memref<1xindex>, %i: index) {
  %any = memref.cast %m : memref<4x6xi8> to memref<*xi8>
  %far = memref.memory_space_cast %m : memref<4x6xi8> to memref<4x6xi8, 1>
  %row = memref.subview %m[%i, 0] [1, 3] [1, 2] : memref<4x6xi8> to memref<3xi8, strided<[2], offset: ?>>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<4x6xi8> to memref<6x4xi8, strided<[1, 6]>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x6xi8> into memref<24xi8>
  %split = memref.expand_shape %flat [[0, 1]] output_shape [2, 12] : memref<24xi8> into memref<2x12xi8>
  %words = memref.view %flat[%i][] : memref<24xi8> to memref<2xi32>
  %again = memref.reshape %m(%shape) : (memref<4x6xi8>, memref<1xindex>) -> memref<?xi8>
  %raw = memref.reinterpret_cast %any to offset: [0], sizes: [%i], strides: [1] : memref<*xi8> to memref<?xi8>
  %aligned = memref.assume_alignment %m, 8 : memref<4x6xi8>
  %apart:2 = memref.distinct_objects %m, %shape : memref<4x6xi8>, memref<1xindex>
  return
}

// CHECK-LABEL: @queries(
// CHECK-NEXT: %dim = memref.dim %arg0, %arg1 : memref<?x?xf32>
// CHECK-NEXT: %0 = memref.rank %arg0 : memref<?x?xf32>
// CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<?x?xf32> -> index
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<?x?xf32> -> memref<f32>, index, index, index, index, index
// CHECK-NEXT: return
func.func @queries(%m: memref<?x?xf32>, %i: index) {
  %size = memref.dim %m, %i : memref<?x?xf32>
  %rank = memref.rank %m : memref<?x?xf32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<?x?xf32> -> index
  %all:6 = memref.extract_strided_metadata %m : memref<?x?xf32> -> memref<f32>, index, index, index, index, index
  return
}
