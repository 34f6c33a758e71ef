// RUN: pyopt %s --sroa=explain --mem2reg=explain --verify-diagnostics

llvm.func @keep(!llvm.ptr)

llvm.func @reasons(%n: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  // expected-remark @+2 {{this slot stays whole}}
  // expected-remark @+1 {{this slot stays in memory}}
  %array = llvm.alloca %one x !llvm.array<2 x i8> : (i32) -> !llvm.ptr
  // expected-note @+2 {{'llvm.getelementptr' has an index that is not a constant}}
  // expected-note @+1 {{'llvm.getelementptr' has an index that is not a constant}}
  %element = llvm.getelementptr %array[0, %n] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x i8>

  // expected-remark @below {{this slot stays in memory}}
  %escapes = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  // expected-note @below {{'llvm.call' lets its address escape}}
  llvm.call @keep(%escapes) : (!llvm.ptr) -> ()

  %promoted = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.store %n, %promoted : i32, !llvm.ptr
  llvm.return
}
