// RUN: not pyopt %s --split-input-file --convert-std-to-llvm=use-bare-ptr 2>&1 | filecheck %s

// CHECK: error: argument 1 of @dynamic cannot be a bare pointer: 'memref<4xi8, strided<[?]>>' has a dynamic layout
// CHECK: note: give it a static shape, or drop use-bare-ptr to pass a descriptor
func.func @dynamic(%x: i8, %m: memref<4xi8, strided<[?]>>) {
  return
}

// -----

// CHECK: error: argument 0 of @unranked cannot be a bare pointer: 'memref<*xi8>' has no static rank
func.func @unranked(%m: memref<*xi8>) {
  return
}

// -----

// CHECK: error: cannot lower 'linalg.fill' to the LLVM dialect
// CHECK: note: run --convert-linalg-to-loops first
func.func @too_early(%x: f32, %m: memref<4xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  return
}

// -----

// CHECK: error: cannot lower 'func.func' to the LLVM dialect
// CHECK: note: 'tensor<4xf32>' is a tensor: run --one-shot-bufferize
func.func private @on_tensors(tensor<4xf32>)
