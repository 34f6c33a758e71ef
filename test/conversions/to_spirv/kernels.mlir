// RUN: pyopt %s --convert-gpu-to-spirv | filecheck %s
// RUN: pyopt %s --convert-gpu-to-spirv | pyopt-translate --test-spirv-roundtrip | filecheck %s --check-prefix=BINARY

module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, GroupNonUniformShuffle], []>,
                                       #spirv.resource_limits<>>
} {
  // CHECK: spirv.module @__spv__kernels Logical GLSL450
  // CHECK: built_in("LocalInvocationId")
  // CHECK: spirv.GroupNonUniformShuffleXor <Subgroup>
  // CHECK: spirv.ControlBarrier <Workgroup>
  // CHECK: spirv.GroupNonUniformFAdd <Subgroup> <Reduce>
  // CHECK: gpu.module @kernels
  // BINARY: spirv.mlir.selection
  // BINARY: spirv.ExecutionMode @total "LocalSize", 32, 1, 1
  gpu.module @kernels {
    gpu.func @total(%data: memref<32xf32>, %limit: index) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %one = arith.constant 1 : i32
      %width = arith.constant 32 : i32
      %id = gpu.thread_id x
      %own = memref.load %data[%id] : memref<32xf32>
      %other, %valid = gpu.shuffle xor %own, %one, %width : f32
      gpu.barrier
      %sum = gpu.subgroup_reduce add %other : (f32) -> f32
      %inside = arith.cmpi ult, %id, %limit : index
      scf.if %inside {
        memref.store %sum, %data[%id] : memref<32xf32>
      }
      gpu.return
    }
  }
}
