// RUN: pyopt %s --spirv-lower-abi-attrs | filecheck %s

// An entry point lists the inputs that its callees read, too.
// CHECK: spirv.EntryPoint "GLCompute" @entry, @lane{{$}}
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @lane built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @group built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @called() "None" {
    %address = spirv.mlir.addressof @lane : !spirv.ptr<i32, Input>
    spirv.Return
  }
  spirv.func @not_called() "None" {
    %address = spirv.mlir.addressof @group : !spirv.ptr<vector<3xi32>, Input>
    spirv.Return
  }
  spirv.func @entry() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
    spirv.FunctionCall @called() : () -> ()
    spirv.Return
  }
}
