// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops free-temporaries" | filecheck %s

// CHECK-LABEL: @freed_after_its_last_use
// CHECK: memref.load %alloc
// CHECK-NEXT: memref.dealloc %alloc
// CHECK-NEXT: arith.negf
func.func @freed_after_its_last_use(%v: f32, %i: index) -> f32 {
  %0 = tensor.splat %v : tensor<4xf32>
  %1 = tensor.extract %0[%i] : tensor<4xf32>
  %2 = arith.negf %1 : f32
  return %2 : f32
}

// CHECK-LABEL: @each_result_gets_a_buffer_of_its_own
// CHECK: memref.copy %arg0, %[[COPY:[a-z_0-9]+]]
// CHECK-NEXT: return %alloc, %[[COPY]]
func.func @each_result_gets_a_buffer_of_its_own(%x: tensor<4xf32>, %v: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.splat %v : tensor<4xf32>
  return %0, %x : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @loop_frees_the_previous_iteration
// CHECK: iter_args(%[[OLD:.*]] = %
// CHECK: linalg.transpose
// CHECK-NEXT: memref.dealloc %[[OLD]]
func.func @loop_frees_the_previous_iteration(%x: tensor<4x4xf32>, %n: index, %step: index) -> tensor<4x4xf32> {
  %0 = scf.for %i = %step to %n step %step iter_args(%old = %x) -> tensor<4x4xf32> {
    %empty = tensor.empty() : tensor<4x4xf32>
    %new = linalg.transpose ins(%old : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) permutation = [1, 0]
    scf.yield %new : tensor<4x4xf32>
  }
  return %0 : tensor<4x4xf32>
}

// CHECK-LABEL: @buffer_that_the_program_keeps_is_left_alone
// CHECK-NOT: memref.dealloc
func.func @buffer_that_the_program_keeps_is_left_alone(%v: f32) -> memref<4xf32> {
  %0 = tensor.splat %v : tensor<4xf32>
  %1 = bufferization.to_buffer %0 : tensor<4xf32> to memref<4xf32>
  return %1 : memref<4xf32>
}
