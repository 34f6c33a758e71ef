// RUN: pyopt %s --split-input-file --verify-diagnostics --finalize-memref-to-llvm | filecheck %s

// expected-error @+1 {{redefinition of reserved function 'free' of different type '!llvm.func<void (f32)>'}}
llvm.func @free(f32)
func.func @release(%m: memref<f32>) {
  memref.dealloc %m : memref<f32>
  return
}

// -----

// CHECK-LABEL: @named_space
// CHECK-NEXT:  memref.load
// expected-error @unknown {{conversion of memref memory space "fast" to integer address space failed}}
func.func @named_space(%m: memref<f32, "fast">) -> f32 {
  %x = memref.load %m[] : memref<f32, "fast">
  return %x : f32
}
