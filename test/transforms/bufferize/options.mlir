// RUN: pyopt %s --one-shot-bufferize | filecheck %s --check-prefix=SEAMS
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries copy-before-write buffer-alignment=16" | filecheck %s --check-prefix=COPY
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries read-only-arguments" | filecheck %s --check-prefix=KEEP
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only" | filecheck %s --check-prefix=ANALYSIS

// SEAMS: @update(%arg0: tensor<4xf32>
// SEAMS: bufferization.to_buffer
// SEAMS: bufferization.to_tensor
// COPY: memref.alloc() {alignment = 16 : i64}
// KEEP: memref.copy %arg0
// ANALYSIS: {bufferization.access = "read-write"}
// ANALYSIS: tensor.insert {{.*}} {__inplace_operands_attr__ = ["none", "true", "none"]}
func.func @update(%x: tensor<4xf32>, %v: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.insert %v into %x[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}
