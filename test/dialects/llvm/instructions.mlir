// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
// The ops also come back from LLVM IR, in a module that has gained attributes.
// RUN: sed 1d %t.expected > %t.ops
// RUN: pyopt-translate %s --mlir-to-llvmir | pyopt-translate --import-llvm | pyopt | sed 1d | grep -v module_flags | diff - %t.ops
module {
  llvm.func @elsewhere()
  llvm.func @arithmetic(%arg0: i32, %arg1: i32, %arg2: f32, %arg3: f32) {
    %0 = llvm.and %arg0, %arg1 : i32
    %1 = llvm.xor %arg0, %arg1 : i32
    %2 = llvm.srem %arg0, %arg1 : i32
    %3 = llvm.urem %arg0, %arg1 : i32
    %4 = llvm.sub %arg0, %arg1 overflow<nuw> : i32
    %5 = llvm.udiv exact %arg0, %arg1 : i32
    %6 = llvm.lshr exact %arg0, %arg1 : i32
    %7 = llvm.ashr exact %arg0, %arg1 : i32
    %8 = llvm.fadd %arg2, %arg3 : f32
    %9 = llvm.fsub %arg2, %arg3 : f32
    %10 = llvm.fmul %arg2, %arg3 : f32
    %11 = llvm.fdiv %arg2, %arg3 : f32
    %12 = llvm.frem %arg2, %arg3 {fastmathFlags = #llvm.fastmath<nnan>} : f32
    %13 = llvm.fneg %arg2 : f32
    llvm.return
  }
  llvm.func @casts(%arg0: i32, %arg1: f32, %arg2: !llvm.ptr, %arg3: vector<2xf32>) {
    %0 = llvm.mlir.addressof @elsewhere : !llvm.ptr
    %1 = llvm.dso_local_equivalent @elsewhere : !llvm.ptr
    %2 = llvm.fpext %arg1 : f32 to f64
    %3 = llvm.fptrunc %arg1 : f32 to f16
    %4 = llvm.fptosi %arg1 : f32 to i8
    %5 = llvm.fptoui %arg1 : f32 to i8
    %6 = llvm.uitofp nneg %arg0 : i32 to f32
    %7 = llvm.inttoptr %arg0 : i32 to !llvm.ptr
    %8 = llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<3>
    %9 = llvm.insertelement %arg1, %arg3[%arg0 : i32] : vector<2xf32>
    llvm.store %1, %arg2 {alignment = 8 : i64} : !llvm.ptr, !llvm.ptr
    llvm.return
  }
  llvm.func @jumps(%arg0: !llvm.ptr, %arg1: i32) {
    llvm.indirectbr %arg0 : !llvm.ptr, [
    ^bb1,
    ^bb2(%arg1 : i32)
    ]
  ^bb1:  // pred: ^bb0
    llvm.br ^bb2(%arg1 : i32)
  ^bb2(%0: i32):  // 2 preds: ^bb0, ^bb1
    llvm.return
  }
}

