// RUN: pyopt %s --finalize-memref-to-llvm | filecheck %s
// RUN: pyopt %s --finalize-memref-to-llvm="use-aligned-alloc use-generic-functions" | filecheck %s --check-prefix=ALIGNED

// CHECK-LABEL: @alignment_pads_the_allocation
// CHECK: llvm.call @malloc
// CHECK: llvm.urem
// ALIGNED: llvm.call @_mlir_memref_to_llvm_aligned_alloc
func.func @alignment_pads_the_allocation() -> memref<4xf32> {
  %m = memref.alloc() {alignment = 64} : memref<4xf32>
  return %m : memref<4xf32>
}

// CHECK-LABEL: @negative_stride_may_wrap
// CHECK: llvm.mul %{{.*}} overflow<nsw> : i64
// CHECK: llvm.getelementptr inbounds %
func.func @negative_stride_may_wrap(%m: memref<4xf32, strided<[-1], offset: 3>>, %i: index) -> f32 {
  %x = memref.load %m[%i] : memref<4xf32, strided<[-1], offset: 3>>
  return %x : f32
}

// CHECK-LABEL: @narrow_sizes_are_extended
// CHECK: %[[SIZE:.*]] = llvm.load %{{.*}} : !llvm.ptr -> i32
// CHECK: llvm.sext %[[SIZE]]
func.func @narrow_sizes_are_extended(%m: memref<?xf32>, %shape: memref<?xi32>) -> memref<*xf32> {
  %r = memref.reshape %m(%shape) : (memref<?xf32>, memref<?xi32>) -> memref<*xf32>
  return %r : memref<*xf32>
}

// CHECK-LABEL: @subview_is_left_for_expansion
// CHECK-NEXT: memref.subview
func.func @subview_is_left_for_expansion(%m: memref<4xf32>) -> memref<2xf32, strided<[1], offset: 1>> {
  %v = memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 1>>
  return %v : memref<2xf32, strided<[1], offset: 1>>
}

// CHECK-LABEL: @unit_stride_is_the_identity
// CHECK: llvm.intr.memcpy
func.func @unit_stride_is_the_identity(%source: memref<?xi8, strided<[1]>>, %target: memref<?xi8>) {
  memref.copy %source, %target : memref<?xi8, strided<[1]>> to memref<?xi8>
  return
}
