// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s
// RUN: pyopt-translate %s --test-spirv-roundtrip | filecheck %s

!matrix = !spirv.matrix<2 x vector<2xf32>>
!a = !spirv.coopmatrix<4x4xi32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<4x4xi32, Subgroup, MatrixB>
!c = !spirv.coopmatrix<4x4xi32, Subgroup, MatrixAcc>
!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!storage = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>
!sampled = !spirv.sampled_image<!texture>
!word = !spirv.ptr<i32, Function>
!generic = !spirv.ptr<i32, Generic>

spirv.module Physical64 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], [SPV_KHR_expect_assume]> {
  // CHECK-DAG: spirv.SpecConstant @width spec_id(7) = 16 : i32
  spirv.SpecConstant @width spec_id(7) = 16 : i32
  // CHECK-DAG: spirv.SpecConstantComposite @pair (@width, @width) : vector<2xi32>
  spirv.SpecConstantComposite @pair (@width, @width) : vector<2xi32>
  // CHECK-DAG: spirv.EXT.SpecConstantCompositeReplicate @row (@width) : !spirv.array<3 x i32>
  spirv.EXT.SpecConstantCompositeReplicate @row (@width) : !spirv.array<3 x i32>
  // CHECK-DAG: spirv.GlobalVariable @counter initializer(@width) {location = 1 : i32}
  spirv.GlobalVariable @counter initializer(@width) {location = 1 : i32} : !spirv.ptr<i32, Private>
  // CHECK-DAG: !spirv.struct<node, (f32 [0, Flat], !spirv.ptr<!spirv.struct<node>, CrossWorkgroup> [8])>
  spirv.GlobalVariable @list : !spirv.ptr<!spirv.struct<node, (f32 [0, Flat], !spirv.ptr<!spirv.struct<node>, CrossWorkgroup> [8])>, Private>
  // CHECK: spirv.func @imported(i32) "Pure" attributes {linkage_attributes = {{.*}}<Import>>}
  spirv.func @imported(i32) "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "g", linkage_type = <Import>>}

  spirv.func @constants() -> i32 "None" {
    %width = spirv.mlir.referenceof @width : i32
    // CHECK: spirv.SpecConstantOperation wraps "spirv.IMul"(%{{.*}}, %{{.*}}) : (i32, i32) -> i32
    %area = spirv.SpecConstantOperation wraps "spirv.IMul"(%width, %width) : (i32, i32) -> i32
    spirv.FunctionCall @imported(%area) : (i32) -> ()
    // CHECK: spirv.EXT.ConstantCompositeReplicate [5 : i32] : vector<2xi32>
    %fives = spirv.EXT.ConstantCompositeReplicate [5 : i32] : vector<2xi32>
    %five = spirv.VectorExtractDynamic %fives[%width] : vector<2xi32>, i32
    // CHECK: spirv.Constant [1 : i32, 2 : i32] : !spirv.array<2 x i32>
    %table = spirv.Constant [1 : i32, 2 : i32] : !spirv.array<2 x i32>
    %two = spirv.CompositeExtract %table[1 : i32] : !spirv.array<2 x i32>
    spirv.ReturnValue %two : i32
  }

  spirv.func @numbers(%f: f32, %i: i32, %v: vector<2xf32>, %w: vector<4xf32>, %m: !matrix) "None" {
    // CHECK: spirv.VectorShuffle [0 : i32, -1 : i32]
    %0 = spirv.VectorShuffle [0 : i32, -1 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
    %1 = spirv.VectorInsertDynamic %f, %v[%i] : vector<2xf32>, i32
    %2 = spirv.VectorTimesScalar %v, %f : (vector<2xf32>, f32) -> vector<2xf32>
    %3 = spirv.MatrixTimesScalar %m, %f : !matrix, f32
    %4 = spirv.MatrixTimesVector %m, %v : !matrix, vector<2xf32> -> vector<2xf32>
    %5 = spirv.VectorTimesMatrix %v, %m : vector<2xf32>, !matrix -> vector<2xf32>
    %6 = spirv.MatrixTimesMatrix %m, %m : !matrix, !matrix -> !matrix
    // CHECK: spirv.Transpose %arg4 : !spirv.matrix<2 x vector<2xf32>> -> !spirv.matrix<2 x vector<2xf32>>
    %7 = spirv.Transpose %m : !matrix -> !matrix
    %8 = spirv.GL.FMix %f : f32, %f : f32, %f : f32 -> f32
    %9 = spirv.GL.Ldexp %f : f32, %i : i32 -> f32
    %10 = spirv.GL.FrexpStruct %f : f32 -> !spirv.struct<(f32, i32)>
    %11 = spirv.GL.PackHalf2x16 %v : vector<2xf32> -> i32
    %12 = spirv.GL.UnpackHalf2x16 %i : i32 -> vector<2xf32>
    %13 = spirv.GL.PackSnorm4x8 %w : vector<4xf32> -> i32
    %14 = spirv.GL.UnpackSnorm4x8 %i : i32 -> vector<4xf32>
    %15 = spirv.INTEL.ConvertFToBF16 %f : f32 to i16
    %16 = spirv.INTEL.ConvertBF16ToF %15 : i16 to f32
    %17 = spirv.INTEL.RoundFToTF32 %f : f32 to f32
    // CHECK: spirv.FConvert %arg0 {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to bf16
    %18 = spirv.FConvert %f {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to bf16
    spirv.Return
  }

  spirv.func @pointers(%p: !word, %i: i32, %text: !spirv.ptr<i8, UniformConstant>) "None" {
    %0 = spirv.PtrAccessChain %p[%i] : !word, i32 -> !word
    %1 = spirv.InBoundsPtrAccessChain %p[%i] : !word, i32 -> !word
    %2 = spirv.PtrCastToGeneric %p : !word to !generic
    %3 = spirv.GenericCastToPtr %2 : !generic to !word
    %4 = spirv.GenericCastToPtrExplicit %2 : !generic to !word
    %5 = spirv.ConvertPtrToU %p : !word to i64
    %6 = spirv.ConvertUToPtr %5 : i64 to !word
    // CHECK: spirv.CopyMemory "Function" %arg0, "Function" %{{.*}} ["Volatile"], ["Aligned", 4] : i32
    spirv.CopyMemory "Function" %p, "Function" %6 ["Volatile"], ["Aligned", 4] : i32
    %7 = spirv.CL.printf %text %i : !spirv.ptr<i8, UniformConstant>, i32 -> i32
    // CHECK: spirv.KHR.CooperativeMatrixLoad %arg0, %arg1, <ColumnMajor>, <Aligned>, 16 :
    %a = spirv.KHR.CooperativeMatrixLoad %p, %i, <ColumnMajor>, <Aligned>, 16 : !word, i32 -> !a
    %b = spirv.KHR.CooperativeMatrixLoad %p, %i, <RowMajor> : !word, i32 -> !b
    %c = spirv.CompositeConstruct %i : (i32) -> !c
    %d = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned|AccSat> : !a, !b -> !c
    spirv.KHR.CooperativeMatrixStore %p, %d, %i, <RowMajor> : !word, !c, i32
    %8 = spirv.KHR.CooperativeMatrixLength : !c
    %9 = spirv.INTEL.SubgroupBlockRead %p : !word -> i32
    spirv.Return
  }

  spirv.func @groups(%b: i1, %f: f32, %i: i32) "None" {
    %ballot = spirv.KHR.SubgroupBallot %b : vector<4xi32>
    %0 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %ballot : vector<4xi32>, i32
    %1 = spirv.GroupNonUniformBallotFindMSB <Subgroup> %ballot : vector<4xi32>, i32
    %2 = spirv.GroupNonUniformBallotBitCount <Subgroup> <InclusiveScan> %ballot : vector<4xi32> -> i32
    %3 = spirv.GroupNonUniformAllEqual <Subgroup> %f : f32, i1
    %4 = spirv.GroupNonUniformQuadSwap <Subgroup> %f %i : f32, i32
    %four = spirv.Constant 4 : i32
    // CHECK: spirv.GroupNonUniformRotateKHR <Subgroup> %arg1, %arg2, cluster_size(%cst4_i32) : f32, i32, i32 -> f32
    %5 = spirv.GroupNonUniformRotateKHR <Subgroup> %f, %i, cluster_size(%four) : f32, i32, i32 -> f32
    spirv.INTEL.ControlBarrierArrive <Workgroup> <Device> <Release>
    spirv.INTEL.ControlBarrierWait <Workgroup> <Device> <Acquire>
    spirv.KHR.AssumeTrue %b
    spirv.EmitVertex
    spirv.EndPrimitive
    spirv.EXT.SetMeshOutputs %i, %i : i32, i32
    spirv.EXT.EmitMeshTasks %i, %i, %i : i32, i32, i32
  }

  spirv.func @images(%s: !sampled, %t: !storage, %at: vector<2xi32>, %uv: vector<2xf32>, %f: f32) "None" {
    %image = spirv.Image %s : !sampled
    %0 = spirv.ImageFetch %image, %at : !texture, vector<2xi32> -> vector<4xf32>
    %1 = spirv.ImageRead %t, %at : !storage, vector<2xi32> -> vector<4xf32>
    spirv.ImageWrite %t, %at, %1 : !storage, vector<2xi32>, vector<4xf32>
    %2 = spirv.ImageQuerySize %t : !storage -> vector<2xi32>
    // CHECK: spirv.ImageSampleExplicitLod %arg0, %arg3 ["Grad"], %arg3, %arg3 :
    %3 = spirv.ImageSampleExplicitLod %s, %uv ["Grad"], %uv, %uv : !sampled, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
    %4 = spirv.ImageSampleImplicitLod %s, %uv ["Bias"], %f : !sampled, vector<2xf32>, f32 -> vector<4xf32>
    %5 = spirv.ImageSampleProjDrefImplicitLod %s, %uv, %f : !sampled, vector<2xf32>, f32 -> f32
    %6 = spirv.ImageDrefGather %s, %uv, %f : !sampled, vector<2xf32>, f32 -> vector<4xf32>
    spirv.Kill
  }

  // CHECK: spirv.mlir.selection control(Flatten) -> i32 {
  // CHECK-NEXT: spirv.Switch %arg0 : i32, [
  // CHECK: 4294967295: ^bb1
  // CHECK: spirv.mlir.loop -> i32 {
  // CHECK: spirv.mlir.merge %{{.*}} : i32
  spirv.func @branches(%i: i32) -> i32 "None" {
    %start = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.Switch %i : i32, [default: ^end(%i : i32), -1: ^negate]
    ^negate:
      %one = spirv.SNegate %i : i32
      spirv.Branch ^end(%one : i32)
    ^end(%chosen: i32):
      spirv.mlir.merge %chosen : i32
    }
    %last = spirv.mlir.loop -> i32 {
      spirv.Branch ^head(%start : i32)
    ^head(%n: i32):
      %more = spirv.SLessThan %n, %i : i32
      spirv.BranchConditional %more, ^body, ^end
    ^body:
      %next = spirv.IAdd %n, %n : i32
      spirv.Branch ^head(%next : i32)
    ^end:
      spirv.mlir.merge %n : i32
    }
    spirv.ReturnValue %last : i32
  }
}
