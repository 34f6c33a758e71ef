// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

!shared = memref<8xf32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  // CHECK: gpu.module @kernels [#nvvm.target]
  gpu.module @kernels [#nvvm.target] {
    // CHECK: gpu.func @ids(%arg0: f32) workgroup(%arg1 : {{.*}}) private(%arg2 : memref<1xf32>) kernel attributes {known_block_size
    gpu.func @ids(%x: f32) workgroup(%tile: !shared) private(%own: memref<1xf32>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>} {
      // CHECK: %thread_id_x = gpu.thread_id x upper_bound 8
      %0 = gpu.thread_id x upper_bound 8
      %1 = gpu.block_id y
      %2 = gpu.global_id z
      %3 = gpu.block_dim x
      %4 = gpu.grid_dim x
      %5 = gpu.cluster_id x
      %6 = gpu.cluster_dim x
      %7 = gpu.cluster_block_id x
      // CHECK: %cluster_dim_blocks_z = gpu.cluster_dim_blocks z
      %8 = gpu.cluster_dim_blocks z
      %9 = gpu.lane_id
      %10 = gpu.subgroup_id : index
      %11 = gpu.num_subgroups : index
      // CHECK: gpu.subgroup_size upper_bound 64 : index
      %12 = gpu.subgroup_size upper_bound 64 : index
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      // CHECK: gpu.printf "%f\0A", %arg0 : f32
      gpu.printf "%f\n", %x : f32
      gpu.return
    }
    gpu.func @together(%x: f32, %n: i32, %lane: index, %part: vector<2xf32>) -> f32 {
      gpu.barrier
      // CHECK: gpu.all_reduce maximumf %arg0 uniform {
      %0 = gpu.all_reduce maximumf %x uniform {} : (f32) -> f32
      // CHECK: gpu.all_reduce %arg1 {
      %1 = gpu.all_reduce %n {
      ^bb0(%a: i32, %b: i32):
        gpu.yield %a : i32
      } : (i32) -> i32
      // CHECK: gpu.subgroup_reduce add %arg0 cluster(size = 4, stride = 2)
      %2 = gpu.subgroup_reduce add %x cluster(size = 4, stride = 2) : (f32) -> f32
      // CHECK: %shuffleResult, %valid = gpu.shuffle xor %arg0, %arg1, %arg1 : f32
      %3:2 = gpu.shuffle xor %x, %n, %n : f32
      // CHECK: gpu.rotate %arg0, 1, 4 : f32
      %4:2 = gpu.rotate %x, 1, 4 : f32
      // CHECK: gpu.subgroup_broadcast %arg0, specific_lane %arg1 : f32
      %5 = gpu.subgroup_broadcast %x, specific_lane %n : f32
      // CHECK: gpu.warp_execute_on_lane_0(%arg2)[4] args(%arg3 : vector<2xf32>) -> (vector<2xf32>)
      %6 = gpu.warp_execute_on_lane_0(%lane)[4] args(%part : vector<2xf32>) -> (vector<2xf32>) {
      ^bb0(%whole: vector<8xf32>):
        gpu.yield %whole : vector<8xf32>
      }
      gpu.return %0 : f32
    }
  }

  // CHECK: gpu.binary @compiled <#gpu.select_object<0 : i64>> [#gpu.object<#nvvm.target, kernels = <[#gpu.kernel_metadata<"a"
  gpu.binary @compiled <#gpu.select_object<0>> [#gpu.object<#nvvm.target,
      kernels = <[#gpu.kernel_metadata<"b", () -> ()>, #gpu.kernel_metadata<"a", () -> (), metadata = {m}>]>, bin = "x">]

  func.func @host(%n: index, %x: f32, %device: i32, %host: memref<?xf32>, %any: memref<*xf32>) {
    gpu.set_default_device %device
    gpu.host_register %any : memref<*xf32>
    %start = gpu.wait async
    // CHECK: %memref, %asyncToken = gpu.alloc async [%0] host_shared (%arg0) : memref<?xf32>
    %buffer, %made = gpu.alloc async [%start] host_shared (%n) : memref<?xf32>
    %set = gpu.memset async [%made] %buffer, %x : memref<?xf32>, f32
    // CHECK: gpu.launch_func async [%1] @kernels::@ids blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0) args(%arg1 : f32)
    %done = gpu.launch_func async [%set] @kernels::@ids blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32)
    gpu.wait [%done]
    gpu.memcpy %host, %buffer : memref<?xf32>, memref<?xf32>
    gpu.dealloc %buffer : memref<?xf32>
    gpu.host_unregister %any : memref<*xf32>
    // CHECK: gpu.launch clusters(%arg17, %arg18, %arg19) in {{.*}} dynamic_shared_memory_size %arg2 function(@named) workgroup(%arg23
    gpu.launch clusters(%c0, %c1, %c2) in (%d0 = %n, %d1 = %n, %d2 = %n) blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n)
        threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) dynamic_shared_memory_size %device function(@named)
        workgroup(%tile: !shared) {
      gpu.terminator
    }
    // CHECK: {mapping = [#gpu.block<x>, #gpu.warp<linear_dim_1>, #gpu.mask<3>]}
    scf.forall (%i, %j) in (2, 2) {} {mapping = [#gpu.block<x>, #gpu.warp<linear_dim_1>, #gpu.mask<3>]}
    // CHECK: {mapping = [#gpu.thread<y>, #gpu.lane<linear_dim_0>, #gpu.warpgroup<z>, #gpu.memory_space<private>]}
    scf.forall (%i, %j, %k, %l) in (2, 2, 2, 2) {}
        {mapping = [#gpu.thread<y>, #gpu.lane<linear_dim_0>, #gpu.warpgroup<z>, #gpu.memory_space<private>]}
    return
  }
}
