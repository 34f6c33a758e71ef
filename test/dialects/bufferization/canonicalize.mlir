// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @load_from_unchanged_buffer
// CHECK-NEXT: tensor.extract %arg0[%arg1]
func.func @load_from_unchanged_buffer(%x: tensor<4xf32>, %i: index) -> f32 {
  %m = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32>
  %0 = memref.load %m[%i] : memref<4xf32>
  return %0 : f32
}

// CHECK-LABEL: @load_after_store_stays
// CHECK: memref.load
func.func @load_after_store_stays(%x: tensor<4xf32>, %i: index, %j: index, %v: f32) -> f32 {
  %m = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32>
  memref.store %v, %m[%j] : memref<4xf32>
  %0 = memref.load %m[%i] : memref<4xf32>
  return %0 : f32
}

// CHECK-LABEL: @clone_of_dying_buffer
// CHECK-NEXT: return %arg0
func.func @clone_of_dying_buffer(%m: memref<4xf32>) -> memref<4xf32> {
  %0 = bufferization.clone %m : memref<4xf32> to memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %0 : memref<4xf32>
}

// CHECK-LABEL: @clone_that_is_written_stays
// CHECK: bufferization.clone
func.func @clone_that_is_written_stays(%m: memref<f32>, %v: f32) {
  %0 = bufferization.clone %m : memref<f32> to memref<f32>
  memref.store %v, %0[] : memref<f32>
  memref.dealloc %0 : memref<f32>
  return
}

// CHECK-LABEL: @conditions_of_one_buffer_merge
// CHECK-NEXT: %[[EITHER:.*]] = arith.ori %arg1, %arg2
// CHECK-NEXT: bufferization.dealloc (%arg0 : memref<f32>) if (%[[EITHER]])
func.func @conditions_of_one_buffer_merge(%m: memref<f32>, %a: i1, %b: i1) {
  bufferization.dealloc (%m, %m : memref<f32>, memref<f32>) if (%a, %b)
  return
}

// CHECK-LABEL: @clone_that_is_only_read
// CHECK-NEXT: memref.copy %arg0, %arg1
// CHECK-NEXT: return
func.func @clone_that_is_only_read(%m: memref<f32>, %out: memref<f32>) {
  %0 = bufferization.clone %m : memref<f32> to memref<f32>
  memref.copy %0, %out : memref<f32> to memref<f32>
  memref.dealloc %0 : memref<f32>
  return
}
