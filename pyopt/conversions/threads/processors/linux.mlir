// The processors that this thread may run on. It is all of them, unless `taskset` or a container says otherwise.

llvm.func @sched_getaffinity(i32, !size, !llvm.ptr) -> i32

llvm.func internal @pyopt.processor_count() -> i64 {
  %one = arith.constant 1 : i64
  %this_thread = arith.constant 0 : i32
  %words = arith.constant 128 : i64
  %bytes = arith.constant 1024 : !size
  %none = llvm.mlir.zero : !llvm.array<128 x i64>
  %set = llvm.alloca %words x i64 : (i64) -> !llvm.ptr
  llvm.store %none, %set : !llvm.array<128 x i64>, !llvm.ptr
  %status = llvm.call @sched_getaffinity(%this_thread, %bytes, %set) : (i32, !size, !llvm.ptr) -> i32
  %zero = arith.constant 0 : i64
  %count = scf.for %index = %zero to %words step %one iter_args(%so_far = %zero) -> i64 : i64 {
    %address = llvm.getelementptr %set[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %word = llvm.load %address : !llvm.ptr -> i64
    %bits = llvm.intr.ctpop(%word) : (i64) -> i64
    %total = arith.addi %so_far, %bits : i64
    scf.yield %total : i64
  }
  llvm.return %count : i64
}
