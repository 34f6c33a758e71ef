// RUN: pyopt-translate %s --mlir-to-llvmir | filecheck %s

#file = #llvm.di_file<"list.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = true, emissionKind = Full>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>>
#node = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "node", flags = Public, elements = #next>
#outer = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "walk", file = #file, subprogramFlags = Definition,
                             type = #llvm.di_subroutine_type<types = #llvm.di_null_type, #node>>
#inner = #llvm.di_subprogram<id = distinct[3]<>, compileUnit = #unit, scope = #file, name = "step", file = #file, subprogramFlags = Definition>
#head = #llvm.di_global_variable<scope = #unit, name = "head", file = #file, line = 2, type = #node, isDefined = true>
#root = #llvm.tbaa_root<id = "root">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#scope = #llvm.alias_scope<id = distinct[4]<>, domain = <id = "named">, description = "first">
#group = #llvm.access_group<id = distinct[5]<>>
#loop = #llvm.loop_annotation<vectorize = <disable = false, width = 4 : i32>, unroll = <disable = true>, isVectorized = true, parallelAccesses = #group>

module attributes {llvm.ident = "front end", llvm.dependent_libraries = ["m"]} {

// CHECK: @head = global ptr null, !dbg ![[HEAD:[0-9]+]] #0
llvm.mlir.global @head(#llvm.zero) {dbg_exprs = [#llvm.di_global_variable_expression<var = #head, expr = <>>],
                                    target_specific_attrs = [["key", "value"]]} : !llvm.ptr

// CHECK:      define void @walk(ptr %0, i32 range(i32 0, 10) %1) #1 !dbg ![[WALK:[0-9]+]]
// CHECK-NEXT: #dbg_value(i32 %1, !{{[0-9]+}}, !DIExpression(DW_OP_LLVM_fragment, 0, 8), ![[LINE:[0-9]+]])
// CHECK:      load ptr, ptr %0, align 8, !dbg ![[INLINED:[0-9]+]], !tbaa !{{[0-9]+}}, !alias.scope !{{[0-9]+}}, !dereferenceable !{{[0-9]+}}, !llvm.access.group ![[GROUP:[0-9]+]]
// CHECK:      !dbg ![[MERGED:[0-9]+]], !llvm.loop ![[LOOP:[0-9]+]]
llvm.func @walk(%p: !llvm.ptr, %n: i32 {llvm.range = #llvm.constant_range<i32, 0, 10>}) vscale_range(1, 4) attributes {
    arm_streaming, uwtable_kind = #llvm.uwtableKind<sync>, passthrough = ["sanitize_address", ["alignstack", "64"], ["allockind", "4"]]} {
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #outer, name = "n"> #llvm.di_expression<[DW_OP_LLVM_fragment(0, 8)]> = %n : i32 loc("list.c":5:1)
  llvm.br ^spin loc(unknown)
^spin:
  %q = llvm.load %p dereferenceable<bytes = 8> {access_groups = [#group], alias_scopes = [#scope], tbaa = [#llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0>]}
    : !llvm.ptr -> !llvm.ptr loc(callsite(fused<#inner>["list.c":20:3] at "list.c":5:1))
  llvm.br ^spin {loop_annotation = #loop} loc(fused["list.c":7:2, "list.c":7:9])
} loc(fused<#outer>["list.c":4:1])

// CHECK-LABEL: @coprocessor(
// CHECK-NEXT:  @llvm.riscv.sf.vc.v.iv.se.v4f32.i32.v4f32.i32.i32(i32 3, <4 x float> %0, i32 5, i32 4)
// CHECK-NEXT:  @llvm.riscv.sf.vc.v.xv.se.v4f32.i64.v4f32.i64.i64(i64 1, <4 x float> %0, i64 %1, i64 %1)
// CHECK-NEXT:  call <4 x float> @llvm.canonicalize.v4f32(
llvm.func @coprocessor(%v: vector<4xf32>, %n: i64) {
  %a = "vcix.v.iv"(%v) <{opcode = 3 : i32, imm = 5 : i32}> : (vector<4xf32>) -> vector<4xf32>
  %b = "vcix.v.sv"(%v, %n, %n) <{opcode = 1}> : (vector<4xf32>, i64, i64) -> vector<4xf32>
  %c = llvm.call_intrinsic "llvm.canonicalize"(%v) : (vector<4xf32>) -> vector<4xf32>
  llvm.return
}
}

// CHECK:     attributes #1 = { sanitize_address allockind("free") alignstack=64 uwtable(sync) vscale_range(1,4) "aarch64_pstate_sm_enabled" }
// CHECK:     !llvm.dbg.cu =
// CHECK:     !llvm.ident =
// CHECK:     !llvm.dependent-libraries =
// CHECK-DAG: ![[HEAD]] = !DIGlobalVariableExpression(
// CHECK-DAG: distinct !DICompileUnit(language: DW_LANG_C11, {{.*}} emissionKind: FullDebug, globals:
// CHECK-DAG: ![[NODE:[0-9]+]] = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node", flags: DIFlagPublic,
// CHECK-DAG: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: ![[NODE]])
// CHECK-DAG: ![[LINE]] = !DILocation(line: 5, column: 1, scope: ![[WALK]])
// CHECK-DAG: ![[INLINED]] = !DILocation(line: 20, column: 3, scope: !{{[0-9]+}}, inlinedAt: ![[LINE]])
// CHECK-DAG: ![[MERGED]] = !DILocation(line: 7, scope: ![[WALK]])
// CHECK-DAG: ![[LOOP]] = distinct !{![[LOOP]],
// CHECK-DAG: !{!"llvm.loop.vectorize.enable", i1 true}
// CHECK-DAG: !{!"llvm.loop.unroll.disable"}
// CHECK-DAG: !{!"llvm.loop.parallel_accesses", ![[GROUP]]}
