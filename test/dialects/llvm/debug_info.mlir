// RUN: pyopt %s --mem2reg | pyopt | filecheck %s

// CHECK: #di_file = #llvm.di_file<"a.c" in "/src">
// CHECK: #di_local_variable = #llvm.di_local_variable<scope = #di_subprogram, name = "x", line = 2>
#file = #llvm.di_file<"a.c" in "/src">
#function = #llvm.di_subprogram<name = "f", file = #file, subprogramFlags = "Definition|Optimized",
                                scope = #llvm.di_derived_type<tag = DW_TAG_typedef, name = "owner">>
#x = #llvm.di_local_variable<name = "x", scope = #function, line = 2, arg = 0>

// CHECK-LABEL: @promoted_variable_is_followed_by_value
// CHECK-NEXT: llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_LLVM_fragment(0, 32)]> = %arg0 : i32
// CHECK-NEXT: llvm.return
llvm.func @promoted_variable_is_followed_by_value(%n: i32) {
  %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #x #llvm.di_expression<[DW_OP_LLVM_fragment(0, 32)]> = %p : !llvm.ptr
  llvm.store %n, %p : i32, !llvm.ptr
  llvm.return
}
