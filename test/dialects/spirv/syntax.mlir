// RUN: pyopt %s --verify-roundtrip -o %t.mlir
// RUN: filecheck %s < %t.mlir
// RUN: %if mlir %{ mlir-opt-22 %s | diff - %t.mlir %}
// RUN: %if mlir %{ mlir-opt-22 %s --mlir-print-op-generic | pyopt | diff - %t.mlir %}

// CHECK: spirv.module @m Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64]
// CHECK: %cst0_i32 = spirv.Constant 0 : i32
// CHECK: %b_addr = spirv.mlir.addressof @b
// CHECK: spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %cst_f32 : f32 -> f32
// CHECK: spirv.mlir.selection control(Flatten) -> i32 {
// CHECK: spirv.ExecutionMode @k "LocalSize", 16, 1, 1
!p = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
spirv.module @m Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Int64], [SPV_KHR_storage_buffer_storage_class]> {
  spirv.GlobalVariable @b bind(0, 1) : !p
  spirv.GlobalVariable @sh : !spirv.ptr<!spirv.array<4 x i32>, Workgroup>
  spirv.GlobalVariable @id built_in("LocalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @g(%x: i32) -> i32 "Inline" { spirv.ReturnValue %x : i32 }
  spirv.func @k() "None" {
    %z = spirv.Constant 0 : i32
    %l = spirv.Constant -3 : i64
    %t = spirv.Constant true
    %f = spirv.Constant 1.5 : f32
    %v = spirv.Constant dense<[1,2]> : vector<2xi32>
    %a = spirv.mlir.addressof @b : !p
    %e = spirv.AccessChain %a[%z, %z] : !p, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %x = spirv.Load "StorageBuffer" %e ["Aligned", 4] : f32
    spirv.Store "StorageBuffer" %e, %x ["Volatile"] : f32
    %var = spirv.Variable init(%z) : !spirv.ptr<i32, Function>
    %u = spirv.Undef : i32
    %c = spirv.SLessThan %z, %z : i32
    %s = spirv.Select %c, %z, %z : i1, i32
    %cv = spirv.ConvertSToF %z : i32 to f32
    %bc = spirv.Bitcast %z : i32 to f32
    %sh = spirv.ShiftLeftLogical %z, %l : i32, i64
    %n = spirv.LogicalNot %c : i1
    %m = spirv.GL.FMax %f, %f : f32
    %fm = spirv.GL.Fma %f, %f, %f : f32
    %cl = spirv.GL.SClamp %z, %z, %z : i32
    %sq = spirv.GL.Sqrt %f : f32
    %bi = spirv.BitFieldInsert %v, %v, %z, %l : vector<2xi32>, i32, i64
    %bs = spirv.BitFieldSExtract %z, %z, %z : i32, i32, i32
    %w = spirv.Constant dense<1.0> : vector<3xf32>
    %dot = spirv.Dot %w, %w : vector<3xf32> -> f32
    %far = spirv.GL.Distance %w, %w : vector<3xf32>, vector<3xf32> -> f32
    %len = spirv.GL.Length %w : vector<3xf32> -> f32
    %cro = spirv.GL.Cross %w, %w : vector<3xf32>
    %na = spirv.IsNan %f : f32
    %cc = spirv.CompositeConstruct %z, %z : (i32, i32) -> vector<2xi32>
    %ci = spirv.CompositeInsert %z, %v[1 : i32] : i32 into vector<2xi32>
    %ce = spirv.CompositeExtract %v[1 : i32] : vector<2xi32>
    %r = spirv.FunctionCall @g(%z) : (i32) -> i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.MemoryBarrier <Device>, <None>
    %o = spirv.AtomicCompareExchange <Device> <None> <None> %var, %z, %z : !spirv.ptr<i32, Function>
    %o2 = spirv.AtomicIIncrement <Device> <None> %var : !spirv.ptr<i32, Function>
    %o3 = spirv.AtomicSMax <Device> <None> %var, %z : !spirv.ptr<i32, Function>
    %o4 = spirv.EXT.AtomicFAdd <Device> <None> %e, %f : !spirv.ptr<f32, StorageBuffer>
    %g = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %f : f32 -> f32
    %el = spirv.GroupNonUniformElect <Subgroup> : i1
    %gb = spirv.GroupNonUniformBroadcast <Subgroup> %f, %z : f32, i32
    %gs = spirv.GroupNonUniformShuffleXor <Subgroup> %f, %z : f32, i32
    %ba = spirv.GroupNonUniformBallot <Subgroup> %c : vector<4xi32>
    %an = spirv.GroupNonUniformAny <Subgroup> %c : i1
    %sel = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.BranchConditional %c [1, 2], ^t, ^m(%z : i32)
    ^t: spirv.Branch ^m(%s : i32)
    ^m(%q: i32): spirv.mlir.merge %q : i32
    }
    %lo = spirv.mlir.loop -> i32 {
      spirv.Branch ^h(%z : i32)
    ^h(%i: i32): spirv.BranchConditional %c, ^b, ^m
    ^b: spirv.Branch ^h(%i : i32)
    ^m: spirv.mlir.merge %i : i32
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k, @id
  spirv.ExecutionMode @k "LocalSize", 16, 1, 1
}
module attributes {a.t = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, NVIDIA:DiscreteGPU:12, #spirv.resource_limits<subgroup_size = 16, max_compute_workgroup_size = [1, 2, 3], max_compute_workgroup_invocations = 256>>, a.e = #spirv.entry_point_abi<workgroup_size = [1,2,3], subgroup_size = 4>, a.i = #spirv.interface_var_abi<(0, 1), StorageBuffer>} {}
