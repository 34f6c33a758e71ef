// RUN: pyopt %s | pyopt | filecheck %s

// What the binary form, or MLIR's own printed form, does not bring back.
!tensor = !spirv.arm.tensor<2x3xi8>
spirv.module Logical Vulkan {
  // CHECK: spirv.ARM.GraphEntryPoint @graph
  spirv.ARM.GraphEntryPoint @graph
  spirv.ARM.Graph @graph(%input: !tensor) -> !tensor attributes {entry_point = true} {
    // CHECK: spirv.ARM.GraphConstant {graph_constant_id = 1 : i32} : !spirv.arm.tensor<2x3xi8>
    %weights = spirv.ARM.GraphConstant {graph_constant_id = 1 : i32} : !tensor
    spirv.ARM.GraphOutputs %weights : !tensor
  }
  spirv.func @write(%p: !spirv.ptr<i32, Workgroup>, %i: i32) "None" {
    // CHECK: spirv.INTEL.SubgroupBlockWrite %arg0, %arg1 : i32
    spirv.INTEL.SubgroupBlockWrite "Workgroup" %p, %i : i32
    spirv.Return
  }
  // CHECK: spirv.SpecConstant @tile = 64 : i32 {origin.note = "tuned"}
  "spirv.SpecConstant"() <{default_value = 64 : i32, sym_name = "tile"}> {origin.note = "tuned"} : () -> ()
}
