// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
#access_group = #llvm.access_group<id = distinct[0]<>>
#loop_unroll = #llvm.loop_unroll<count = 4 : i32>
#tbaa_root = #llvm.tbaa_root<id = "root">
#loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll, mustProgress = true, parallelAccesses = #access_group>
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "word", members = {<#tbaa_root, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
module {
  llvm.module_flags [#llvm.mlir.module_flag<max, "level", 2 : i32>]
  llvm.linker_options ["-lm"]
  llvm.comdat @groups {
    llvm.comdat_selector @once any
  }
  llvm.mlir.global private unnamed_addr constant @greeting("hi\00") {addr_space = 0 : i32}
  llvm.mlir.global weak hidden thread_local @counter(3 : i32) comdat(@groups::@once) {addr_space = 0 : i32, alignment = 4 : i64} : i32
  llvm.mlir.global internal @link() {addr_space = 0 : i32} : !llvm.ptr {
    %0 = llvm.mlir.addressof @counter : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias external @synonym : i32 {
    %0 = llvm.mlir.addressof @counter : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.ifunc external @chosen : !llvm.func<void ()>, !llvm.ptr @choose
  llvm.mlir.global_ctors ctors = [@choose], priorities = [7 : i32], data = [#llvm.zero]
  llvm.func @report(!llvm.ptr {llvm.noundef}, ...) -> i32
  llvm.func internal fastcc @choose() -> !llvm.ptr vscale_range(1, 4) attributes {frame_pointer = #llvm.framePointerKind<"non-leaf">} {
    %0 = llvm.mlir.zero : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @arithmetic(%arg0: i32, %arg1: f32) {
    %0 = llvm.mul %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = llvm.sdiv exact %0, %arg0 : i32
    %2 = llvm.or disjoint %0, %1 : i32
    %3 = llvm.zext nneg %2 : i32 to i64
    %4 = llvm.trunc %3 overflow<nuw> : i64 to i8
    %5 = llvm.fcmp "olt" %arg1, %arg1 {fastmathFlags = #llvm.fastmath<nnan, nsz>} : f32
    %6 = llvm.select %5, %0, %1 : i1, i32
    %7 = llvm.intr.fma(%arg1, %arg1, %arg1) {fastmathFlags = #llvm.fastmath<fast>} : (f32, f32, f32) -> f32
    %8 = "llvm.intr.ctlz"(%arg0) <{is_zero_poison = true}> : (i32) -> i32
    %9 = "llvm.intr.smul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %10 = llvm.intr.expect.with.probability %arg0, %0, 7.500000e-01 : i32
    %11 = llvm.intr.experimental.constrained.fptrunc %arg1 upward strict : f32 to f16
    llvm.intr.assume %5 ["cold"()] : i1
    llvm.intr.ubsantrap <{failureKind = 3 : i8}>
    llvm.return
  }
  llvm.func @memory(%arg0: !llvm.ptr, %arg1: i32, %arg2: vector<4xi1>) {
    %0 = llvm.alloca %arg1 x !llvm.struct<(i8, array<4 x i32>)> {alignment = 16 : i64} : (i32) -> !llvm.ptr
    %1 = llvm.getelementptr inbounds|nuw %0[0, 1, %arg1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i32>)>
    %2 = llvm.load volatile %1 atomic syncscope("agent") acquire {alignment = 4 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
    llvm.store %2, %arg0 {access_groups = [#access_group], nontemporal} : i32, !llvm.ptr
    %3 = llvm.atomicrmw umax %arg0, %2 monotonic : !llvm.ptr, i32
    %4 = llvm.cmpxchg weak %arg0, %2, %3 seq_cst acquire : !llvm.ptr, i32
    llvm.fence release
    %5 = llvm.intr.masked.load %arg0, %arg2 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
    %6 = llvm.extractelement %5[%arg1 : i32] : vector<4xf32>
    llvm.return
  }
  llvm.func @control(%arg0: i32, %arg1: !llvm.ptr) attributes {personality = @report} {
    %0 = llvm.call tail @report(%arg1, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) ["state"(%arg0 : i32)] : (!llvm.ptr {llvm.noundef}, i32) -> i32
    llvm.switch %0 : i32, ^bb1 [
      -1: ^bb2(%arg0 : i32)
    ]
  ^bb1:  // 2 preds: ^bb0, ^bb2
    llvm.br ^bb2(%0 : i32) {loop_annotation = #loop_annotation}
  ^bb2(%1: i32):  // 2 preds: ^bb0, ^bb1
    llvm.invoke %arg1(%1) to ^bb1 unwind ^bb3 : !llvm.ptr, (i32) -> ()
  ^bb3:  // pred: ^bb2
    %2 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
    llvm.resume %2 : !llvm.struct<(ptr, i32)>
  }
}

