// Apple's systems have no affinity, so every processor that is switched on counts.

llvm.func @sysctlbyname(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !size) -> i32

llvm.mlir.global private constant @pyopt.processors_key("hw.activecpu\00")

llvm.func internal @pyopt.processor_count() -> i64 {
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : !size
  %nothing = arith.constant 0 : !size
  %null = llvm.mlir.zero : !llvm.ptr
  %key = llvm.mlir.addressof @pyopt.processors_key : !llvm.ptr
  %answer = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %length = llvm.alloca %one x !size : (i32) -> !llvm.ptr
  llvm.store %one, %answer : i32, !llvm.ptr
  llvm.store %four, %length : !size, !llvm.ptr
  %status = llvm.call @sysctlbyname(%key, %answer, %length, %null, %nothing)
      : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !size) -> i32
  %count = llvm.load %answer : !llvm.ptr -> i32
  %wide = arith.extui %count : i32 to i64
  llvm.return %wide : i64
}
