// RUN: pyopt %s --split-input-file --verify-diagnostics

module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k(%x: f32) kernel { gpu.return } }
  func.func @wrong_argument(%n: index) {
    // expected-error @below {{type of function argument 0 does not match}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{expected memory space workgroup in attribution}}
  gpu.func @k() workgroup(%tile: memref<2xf32, #gpu.address_space<private>>) { gpu.return }
}

// -----

func.func @bits_of_floats(%x: f64) {
  // expected-error @below {{`xor` reduction operation is not compatible with type 'f64'}}
  %0 = gpu.subgroup_reduce xor %x : (f64) -> f64
  return
}

// -----

func.func @rotation_too_far(%x: i8) {
  // expected-error @below {{offset must be in the range [0, 4)}}
  %0:2 = gpu.rotate %x, 4, 4 : i8
  return
}

// -----

func.func @lost_token() {
  // expected-error @below {{needs to be named when marked 'async'}}
  gpu.wait async
  return
}
