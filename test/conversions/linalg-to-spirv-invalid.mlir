// RUN: pyopt %s --convert-linalg-to-spirv=kernels=k --split-input-file --verify-diagnostics

module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @k(%a: memref<8xf64>, %b: memref<f64>) {
    // expected-error @below {{requires at least one capability in [Float64]}}
    linalg.reduce { arith.addf } ins(%a : memref<8xf64>) outs(%b : memref<f64>) dimensions = [0]
    return
  }
}

// -----

// expected-error @below {{a kernel cannot return values}}
func.func @k(%a: i32) -> i32 {
  return %a : i32
}

// -----

// expected-error @below {{its elements must be i32, i64, f32 or f64}}
func.func @k(%a: memref<8xi8>) {
  return
}

// -----

func.func @k(%a: memref<i32>) {
  // expected-error @below {{a kernel can hold only Linalg ops and scalar arithmetic, not 'memref.load'}}
  %0 = memref.load %a[] : memref<i32>
  return
}

// -----

func.func @k(%a: memref<8xf64>, %b: memref<8xf64>) {
  linalg.map ins(%a : memref<8xf64>) outs(%b : memref<8xf64>) (%x: f64, %unused: f64) {
    // expected-error @below {{SPIR-V has no counterpart of 'math.sin' on f64}}
    %0 = math.sin %x : f64
    linalg.yield %0 : f64
  }
  return
}

// -----

// expected-error @below {{a workgroup of 4096 invocations is over the target's limit of 128}}
func.func @k() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 64, 1]>} {
  return
}

// -----

func.func @k(%a: memref<?xf32>) {
  %one = arith.constant 1 : index
  // expected-error @below {{only Linalg ops and scalar arithmetic, not 'memref.dim'}}
  %beyond_the_rank = memref.dim %a, %one : memref<?xf32>
  return
}

// -----

func.func @k(%a: memref<4xf32>) {
  // expected-error @below {{only Linalg ops and scalar arithmetic, not 'arith.constant'}}
  %table = arith.constant dense<1.0> : memref<4xf32>
  linalg.copy ins(%table : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @k(%x: f32, %a: memref<f32>) {
    // expected-error @below {{Vulkan may round 'math.fma' on f32 twice}}
    %0 = math.fma %x, %x, %x : f32
    linalg.fill ins(%0 : f32) outs(%a : memref<f32>)
    return
  }
}

// -----

// expected-error @+1 {{a workgroup cannot have the size [0, 1, 1]}}
func.func @k() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [0, 1, 1]>} {
  return
}
