// RUN: pyopt %s --map-memref-spirv-storage-class=client-api=opencl | filecheck %s --check-prefix=OPENCL
// RUN: pyopt %s --spirv-attach-target='exts=SPV_KHR_8bit_storage vendor=Intel device_type=IntegratedGPU device_id=7' | filecheck %s --check-prefix=TARGET
// RUN: pyopt %s --convert-linalg-to-spirv='kernels=fill workgroup-size=16' | filecheck %s --check-prefix=GROUPS

// TARGET: gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [], [SPV_KHR_8bit_storage]>, Intel:IntegratedGPU:7,
gpu.module @kernels {
}

// OPENCL: memref<48xi32, #spirv.storage_class<CrossWorkgroup>>
// GROUPS: workgroup_size = [16, 1, 1]
// GROUPS: workgroup_count = 3
func.func @fill(%out: memref<48xi32>) {
  %seven = arith.constant 7 : i32
  linalg.fill ins(%seven : i32) outs(%out : memref<48xi32>)
  return
}
