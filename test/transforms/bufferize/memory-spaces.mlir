// RUN: pyopt %s --one-shot-bufferize='bufferize-function-boundaries use-encoding-for-memory-space' | filecheck %s
// RUN: pyopt %s --one-shot-bufferize=bufferize-function-boundaries | filecheck %s --check-prefix=PLAIN
// RUN: pyopt %s --one-shot-bufferize='bufferize-function-boundaries must-infer-memory-space' --verify-diagnostics

// CHECK: memref.global {{.*}} : memref<2xi32, 4>
// CHECK: @spaces(%arg0: memref<2xi32, strided<[?], offset: ?>, 3>) -> (memref<2xi32, 3>, memref<2xi32, 4>)
// PLAIN: @spaces(%arg0: memref<2xi32, strided<[?], offset: ?>>) -> (memref<2xi32>, memref<2xi32>)
func.func @spaces(%given: tensor<2xi32, 3>) -> (tensor<2xi32, 3>, tensor<2xi32, 4>) {
  %placed = bufferization.alloc_tensor() copy(%given) : tensor<2xi32, 3>
  // expected-error @+2 {{could not infer memory space}}
  // expected-error @+1 {{failed to bufferize op}}
  %table = arith.constant dense<[1, 2]> : tensor<2xi32, 4>
  return %placed, %table : tensor<2xi32, 3>, tensor<2xi32, 4>
}
