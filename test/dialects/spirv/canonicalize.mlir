// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: %[[MOD:.*]] = spirv.Constant 2 : i32
// CHECK-DAG: %[[REM:.*]] = spirv.Constant -1 : i32
// CHECK: %[[KEPT:.*]] = spirv.SDiv
// CHECK: return %[[MOD]], %[[REM]], %[[KEPT]]
func.func @constants() -> (i32, i32, i32) {
  %zero = spirv.Constant 0 : i32
  %three = spirv.Constant 3 : i32
  %seven = spirv.Constant -7 : i32
  %mod = spirv.SMod %seven, %three : i32
  %rem = spirv.SRem %seven, %three : i32
  %undefined = spirv.SDiv %seven, %zero : i32
  return %mod, %rem, %undefined : i32, i32, i32
}

// The sum comes first, and the carry second.
// CHECK-LABEL: @carry
// CHECK: spirv.CompositeConstruct %arg0, %cst0_i32
func.func @carry(%x: i32) -> !spirv.struct<(i32, i32)> {
  %zero = spirv.Constant 0 : i32
  %0 = spirv.IAddCarry %x, %zero : !spirv.struct<(i32, i32)>
  return %0 : !spirv.struct<(i32, i32)>
}

// CHECK-LABEL: @remainders
// CHECK: spirv.UMod %arg0, %cst4_i32
// CHECK: spirv.UMod %0, %cst5_i32
func.func @remainders(%x: i32) -> (i32, i32, i32) {
  %four = spirv.Constant 4 : i32
  %five = spirv.Constant 5 : i32
  %twelve = spirv.Constant 12 : i32
  %0 = spirv.UMod %x, %twelve : i32
  %1 = spirv.UMod %0, %four : i32
  %2 = spirv.UMod %0, %five : i32
  return %0, %1, %2 : i32, i32, i32
}

// An insertion of a whole row hides an earlier one into that row.
// CHECK-LABEL: @overwritten
// CHECK: spirv.CompositeExtract
!rows = !spirv.array<2 x vector<2xf32>>
func.func @overwritten(%rows: !rows, %row: vector<2xf32>, %x: f32) -> f32 {
  %0 = spirv.CompositeInsert %x, %rows[0 : i32, 1 : i32] : f32 into !rows
  %1 = spirv.CompositeInsert %row, %0[0 : i32] : vector<2xf32> into !rows
  %2 = spirv.CompositeExtract %1[0 : i32, 1 : i32] : !rows
  return %2 : f32
}

// CHECK-LABEL: @stores
// CHECK-NEXT: %[[DIFFER:.*]] = spirv.INotEqual
// CHECK-NEXT: %[[CHOSEN:.*]] = spirv.Select %[[DIFFER]], %arg1, %arg2
// CHECK-NEXT: spirv.Store "Function" %arg0, %[[CHOSEN]]
func.func @stores(%p: !spirv.ptr<i32, Function>, %a: i32, %b: i32) {
  %same = spirv.IEqual %a, %b : i32
  %differ = spirv.LogicalNot %same : i1
  spirv.mlir.selection {
    spirv.BranchConditional %differ, ^first, ^second
  ^first:
    spirv.Store "Function" %p, %a : i32
    spirv.Branch ^end
  ^second:
    spirv.Store "Function" %p, %b : i32
    spirv.Branch ^end
  ^end:
    spirv.mlir.merge
  }
  return
}
