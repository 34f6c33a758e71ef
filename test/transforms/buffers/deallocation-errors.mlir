// RUN: pyopt %s --ownership-based-buffer-deallocation --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{Only structured control-flow loops are supported}}
func.func @loop_of_branches() {
  cf.br ^again
^again:
  cf.br ^again
}

// -----

func.func @freed_by_hand() {
  %a = memref.alloc() : memref<f32>
  // expected-error @below {{memory free side-effect on MemRef value not supported}}
  memref.dealloc %a : memref<f32>
  return
}

// -----

func.func @unknown_op(%a: memref<f32>) {
  // expected-error @below {{ops with unknown memory side effects are not supported}}
  "other.keep"(%a) : (memref<f32>) -> ()
  return
}
