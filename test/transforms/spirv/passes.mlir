// RUN: pyopt %s --spirv-canonicalize-gl | filecheck %s --check-prefix=CLAMP
// RUN: pyopt %s --spirv-webgpu-prepare | filecheck %s --check-prefix=WEB
// RUN: pyopt %s --spirv-rewrite-inserts | filecheck %s --check-prefix=INSERT
// RUN: pyopt %s --spirv-promote-to-replicated-constants | filecheck %s --check-prefix=SPLAT
// RUN: pyopt %s --spirv-unify-aliased-resource | filecheck %s --check-prefix=UNIFY
// RUN: pyopt %s --decorate-spirv-composite-type-layout | filecheck %s --check-prefix=LAYOUT
// RUN: pyopt %s --spirv-attach-target='module=^ker ver=v1.3 caps=Shader client_api=Vulkan' | filecheck %s --check-prefix=TARGET

// TARGET: gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan,
// TARGET: gpu.module @markers {
gpu.module @kernels {}
gpu.module @markers {}

!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  // LAYOUT: @mixed : !spirv.ptr<!spirv.struct<(f32 [0], vector<3xf32> [16], !spirv.array<2 x i16, stride=2> [28])>, Uniform>
  // LAYOUT: @own : !spirv.ptr<!spirv.struct<(f32)>, Private>
  spirv.GlobalVariable @mixed : !spirv.ptr<!spirv.struct<(f32, vector<3xf32>, !spirv.array<2 x i16>)>, Uniform>
  spirv.GlobalVariable @own : !spirv.ptr<!spirv.struct<(f32)>, Private>
  // UNIFY: @words bind(0, 1) : !
  // UNIFY-NOT: @longs
  // UNIFY-COUNT-2: spirv.Load "StorageBuffer" %{{.*}} : f32
  // UNIFY: spirv.Bitcast %{{.*}} : vector<2xf32> to i64
  spirv.GlobalVariable @words bind(0, 1) {aliased} : !words
  spirv.GlobalVariable @longs bind(0, 1) {aliased} : !longs
  spirv.func @read(%i: i32) -> i64 "None" {
    %zero = spirv.Constant 0 : i32
    %base = spirv.mlir.addressof @longs : !longs
    %place = spirv.AccessChain %base[%zero, %i] : !longs, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    %long = spirv.Load "StorageBuffer" %place : i64
    spirv.ReturnValue %long : i64
  }

  // CLAMP-LABEL: @clamp
  // CLAMP: spirv.GL.SClamp %arg0, %arg1, %arg2
  // CLAMP: spirv.ULessThan
  spirv.func @clamp(%x: i32, %low: i32, %high: i32) -> i32 "None" {
    %above = spirv.SLessThan %low, %x : i32
    %raised = spirv.Select %above, %x, %low : i1, i32
    %below = spirv.SLessThan %raised, %high : i32
    %clamped = spirv.Select %below, %raised, %high : i1, i32
    %other = spirv.ULessThan %raised, %high : i32
    %mixed = spirv.Select %other, %raised, %high : i1, i32
    %sum = spirv.IAdd %clamped, %mixed : i32
    spirv.ReturnValue %sum : i32
  }

  // WEB-LABEL: @product
  // WEB-NOT: Extended
  // WEB: spirv.CompositeConstruct
  // WEB-LABEL: @long_product
  // WEB: spirv.UMulExtended
  spirv.func @product(%x: i32, %y: i32) -> !spirv.struct<(i32, i32)> "None" {
    %0 = spirv.SMulExtended %x, %y : !spirv.struct<(i32, i32)>
    spirv.ReturnValue %0 : !spirv.struct<(i32, i32)>
  }
  spirv.func @long_product(%x: i64) -> !spirv.struct<(i64, i64)> "None" {
    %0 = spirv.UMulExtended %x, %x : !spirv.struct<(i64, i64)>
    spirv.ReturnValue %0 : !spirv.struct<(i64, i64)>
  }

  // INSERT-LABEL: @composites
  // INSERT: spirv.CompositeConstruct %arg0, %arg1
  // INSERT: spirv.CompositeInsert
  // SPLAT: spirv.EXT.ConstantCompositeReplicate [7 : i32] : vector<2xi32>
  // SPLAT: spirv.Constant dense<[1, 2]>
  spirv.func @composites(%x: i32, %y: i32) -> vector<2xi32> "None" {
    %sevens = spirv.Constant dense<7> : vector<2xi32>
    %steps = spirv.Constant dense<[1, 2]> : vector<2xi32>
    %half = spirv.CompositeInsert %x, %sevens[0 : i32] : i32 into vector<2xi32>
    %whole = spirv.CompositeInsert %y, %half[1 : i32] : i32 into vector<2xi32>
    %part = spirv.CompositeInsert %y, %steps[1 : i32] : i32 into vector<2xi32>
    %sum = spirv.IAdd %whole, %part : vector<2xi32>
    spirv.ReturnValue %sum : vector<2xi32>
  }
}
