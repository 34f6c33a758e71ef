// RUN: pyopt %s --split-input-file --verify-diagnostics --convert-gpu-to-cpu | filecheck %s

// CHECK-LABEL: @host
// CHECK-NOT: gpu.
// CHECK: scf.parallel
// CHECK: func.call @[[BLOCK:.*_block]](
// CHECK-NOT: gpu.
// CHECK: func.func private @[[BLOCK]](
// CHECK: cf.assert
// CHECK-NOT: gpu.
func.func @host(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.barrier
    gpu.terminator
  }
  return
}

// -----

func.func @no_kernel() -> index {
  // expected-error @below {{cannot run 'gpu.thread_id' outside a kernel}}
  %thread = gpu.thread_id x
  return %thread : index
}

// -----

module attributes {gpu.container_module} {
  gpu.binary @compiled [#gpu.object<#nvvm.target, "x">]
  func.func @host(%n: index) {
    // expected-error @below {{cannot run '@compiled::@kernel', which is compiled already or has no body}}
    gpu.launch_func @compiled::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
