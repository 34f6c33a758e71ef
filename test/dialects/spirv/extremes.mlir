// RUN: pyopt %s --split-input-file --verify-diagnostics --decorate-spirv-composite-type-layout | filecheck %s

// CHECK: spirv.mlir.loop control(DontUnroll|DependencyInfinite) {
func.func @several_controls() {
  spirv.mlir.loop control(DontUnroll|DependencyInfinite) {
  }
  return
}

// -----

// CHECK: %_1D_addr = spirv.mlir.addressof
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @"\1D" : !spirv.ptr<f32, Private>
  spirv.func @name_that_starts_with_an_escape() "None" {
    %0 = spirv.mlir.addressof @"\1D" : !spirv.ptr<f32, Private>
    spirv.Return
  }
}

// -----

func.func @wrong_initializer() {
  %start = spirv.Constant 1.0 : f32
  // expected-error @+1 {{initializer has type 'f32', but the variable holds 'i32'}}
  %0 = "spirv.Variable"(%start) <{storage_class = #spirv.storage_class<Function>}> : (f32) -> !spirv.ptr<i32, Function>
  return
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{takes 34359738376 bytes, but offsets in SPIR-V have 32 bits}}
  spirv.GlobalVariable @vast : !spirv.ptr<!spirv.struct<(!spirv.array<4294967296 x i64>, i32)>, Uniform>
}
