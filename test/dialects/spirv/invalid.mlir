// RUN: pyopt %s --split-input-file --verify-diagnostics

// expected-error @below {{must appear in a function-like op's block}}
spirv.mlir.selection {}

// -----

spirv.func @returns_nothing() -> i32 "None" {
  // expected-error @below {{cannot be used in functions returning value}}
  spirv.Return
}

// -----

spirv.func @returns_another_type(%x: f32) -> i32 "None" {
  // expected-error @below {{mismatch with function's result type ('i32')}}
  spirv.ReturnValue %x : f32
}

// -----

spirv.func @starts_unreachable() "None" {
  // expected-error @below {{cannot be used in reachable block}}
  spirv.Unreachable
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @below {{cannot contain external functions}}
  spirv.func @declared() "None"
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @twice() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @twice
  // expected-error @below {{duplicate of a previous EntryPointOp}}
  spirv.EntryPoint "GLCompute" @twice
}

// -----

spirv.func @double_sine(%x: f64) "None" {
  // expected-error @below {{must be 16/32-bit float}}
  %r = spirv.GL.Sin %x : f64
  spirv.Return
}

// -----

spirv.func @long_bit_search(%x: i64) "None" {
  // expected-error @below {{must be Int32}}
  %r = spirv.GL.FindSMsb %x : i64
  spirv.Return
}

// -----

spirv.func @two_orderings() "None" {
  // expected-error @below {{at most one of these four memory constraints}}
  spirv.MemoryBarrier <Device>, <Acquire|Release>
  spirv.Return
}

// -----

spirv.func @vote_of_a_workgroup(%b: i1) "None" {
  // expected-error @below {{must be Scope of value Subgroup}}
  %r = spirv.GroupNonUniformAny <Workgroup> %b : i1
  spirv.Return
}

// -----

spirv.func @odd_cluster(%x: i32) "None" {
  %six = spirv.Constant 6 : i32
  // expected-error @below {{must be a power of two}}
  %r = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %x cluster_size(%six) : i32, i32 -> i32
  spirv.Return
}

// -----

spirv.func @broadcast_from_any_lane(%x: i32) "None" {
  // expected-error @below {{id must be the result of a constant op}}
  %r = spirv.GroupNonUniformBroadcast <Subgroup> %x, %x : i32, i32
  spirv.Return
}

// -----

spirv.func @initializer_is_computed(%x: i32) "None" {
  // expected-error @below {{initializer must be the result of a constant}}
  %r = spirv.Variable init(%x) : !spirv.ptr<i32, Function>
  spirv.Return
}

// -----

spirv.func @odd_alignment(%p: !spirv.ptr<i32, Function>) "None" {
  // expected-error @below {{is a power of two}}
  %r = spirv.Load "Function" %p ["Aligned", 12] : i32
  spirv.Return
}

// -----

spirv.func @too_few_parts(%x: i32) "None" {
  // expected-error @below {{expected 3, but provided 2}}
  %r = spirv.CompositeConstruct %x, %x : (i32, i32) -> vector<3xi32>
  spirv.Return
}

// -----

// expected-error @below {{found unsupported 'spirv.entry_point' attribute}}
func.func private @misspelled() attributes {spirv.entry_point}

// -----

// expected-error @below {{cannot specify storage class}}
func.func private @stored_buffer(memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>})

// -----

spirv.func @vector_without_dimensions(%x: f32) "None" {
  // expected-error @below {{result #0 must be vector of}}
  %r = spirv.CompositeConstruct %x : (f32) -> vector<f32>
  spirv.Return
}
