// RUN: pyopt %s --convert-index-to-spirv=use-64bit-index | filecheck %s --check-prefix=INDEX
// RUN: pyopt %s --convert-gpu-to-spirv=use-64bit-index | filecheck %s --check-prefix=KERNEL
// RUN: pyopt %s --map-memref-spirv-storage-class --convert-memref-to-spirv=use-64bit-index | filecheck %s --check-prefix=MEMREF
// RUN: pyopt %s --map-memref-spirv-storage-class --convert-memref-to-spirv=bool-num-bits=32 | filecheck %s --check-prefix=WORDS

module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Int8, Int64, StorageBuffer8BitAccess], [SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>
} {
  // KERNEL: spirv.func @kernel(%arg0: i64
  gpu.module @kernels {
    gpu.func @kernel(%n: index) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      gpu.return
    }
  }

  // INDEX:  spirv.IAdd {{.*}} : i64
  // MEMREF: spirv.AccessChain {{.*}}, i64, i64 -> !spirv.ptr<i8, StorageBuffer>
  // Only bools of 8 bits can be lowered.
  // WORDS:  memref.load
  func.func @flag(%flags: memref<8xi1>, %i: index) -> i1 {
    %twice = index.add %i, %i
    %flag = memref.load %flags[%twice] : memref<8xi1>
    return %flag : i1
  }
}
