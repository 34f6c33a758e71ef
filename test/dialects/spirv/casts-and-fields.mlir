// RUN: pyopt %s | pyopt --mlir-print-op-generic | pyopt | filecheck %s

func.func @f(%x: f32, %n: i32, %b: i1) {
  // CHECK: spirv.ConvertFToS %arg0 : f32 to i32
  %0 = spirv.ConvertFToS %x : f32 to i32
  // CHECK: spirv.ConvertFToU %arg0 : f32 to i64
  %1 = spirv.ConvertFToU %x : f32 to i64
  // CHECK: spirv.ConvertUToF %arg1 : i32 to f64
  %2 = spirv.ConvertUToF %n : i32 to f64
  // CHECK: spirv.SConvert %arg1 : i32 to i16
  %3 = spirv.SConvert %n : i32 to i16
  // CHECK: spirv.UConvert %arg1 : i32 to i64
  %4 = spirv.UConvert %n : i32 to i64
  // CHECK: spirv.BitFieldUExtract %arg1, %3, %4 : i32, i16, i64
  %5 = spirv.BitFieldUExtract %n, %3, %4 : i32, i16, i64
  // CHECK: spirv.GroupNonUniformAll <Subgroup> %arg2 : i1
  %6 = spirv.GroupNonUniformAll <Subgroup> %b : i1
  // CHECK: %[[SEVEN:.*]] = spirv.Constant 7
  // CHECK: spirv.SpecConstantOperation wraps "spirv.SNegate"(%[[SEVEN]]) : (i32) -> i32
  %seven = spirv.Constant 7 : i32
  %7 = "spirv.SpecConstantOperation"() ({
    %negated = spirv.SNegate %seven : i32
    spirv.mlir.yield %negated : i32
  }) : () -> i32
  return
}
