// Runs the parts of a loop on several threads. Each takes the next few parts until none are left, so a thread that
// starts late or runs slowly holds up no other.

// What to call and with which context, the number of parts, how many to take at once, and the next one to take.
!job = !llvm.struct<(ptr, ptr, i64, i64, i64)>

llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_join(!size, !llvm.ptr) -> i32

// Set while threads are at work. A loop that starts meanwhile, inside another or beside it, takes no more.
llvm.mlir.global internal @pyopt.threads_busy(0 : i32) : i32

llvm.func internal @pyopt.take_parts(%address: !llvm.ptr) -> !llvm.ptr {
  %head = llvm.load %address : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64, i64)>
  %entry = llvm.extractvalue %head[0] : !llvm.struct<(ptr, ptr, i64, i64)>
  %context = llvm.extractvalue %head[1] : !llvm.struct<(ptr, ptr, i64, i64)>
  %parts = llvm.extractvalue %head[2] : !llvm.struct<(ptr, ptr, i64, i64)>
  %at_once = llvm.extractvalue %head[3] : !llvm.struct<(ptr, ptr, i64, i64)>
  %next = llvm.getelementptr %address[0, 4] : (!llvm.ptr) -> !llvm.ptr, !job
  scf.while : () -> i64 {
    %begin = llvm.atomicrmw add %next, %at_once monotonic : !llvm.ptr, i64
    %has_more = arith.cmpi ult, %begin, %parts : i64
    scf.condition(%has_more) %begin : i64
  } do {
  ^bb0(%begin: i64):
    %beyond = arith.addi %begin, %at_once : i64
    %end = arith.minui %beyond, %parts : i64
    llvm.call %entry(%begin, %end, %context) : !llvm.ptr, (i64, i64, !llvm.ptr) -> ()
    scf.yield
  }
  llvm.return %address : !llvm.ptr
}

llvm.func internal @pyopt.fork_join(%entry: !llvm.ptr, %context: !llvm.ptr, %parts: i64, %worthwhile: i64, %limit: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %idle = arith.constant 0 : i32
  %busy = arith.constant 1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %flag = llvm.mlir.addressof @pyopt.threads_busy : !llvm.ptr
  %useful = arith.minsi %parts, %worthwhile : i64
  %is_useful = arith.cmpi sgt, %useful, %one : i64
  cf.cond_br %is_useful, ^claim, ^alone

^claim:
  %before = llvm.atomicrmw xchg %flag, %busy acquire : !llvm.ptr, i32
  %is_free = arith.cmpi eq, %before, %idle : i32
  cf.cond_br %is_free, ^share, ^alone

^alone:
  llvm.call %entry(%zero, %parts, %context) : !llvm.ptr, (i64, i64, !llvm.ptr) -> ()
  llvm.return

^share:
  %has_limit = arith.cmpi ne, %limit, %zero : i64
  %available = scf.if %has_limit -> i64 {
    scf.yield %limit : i64
  } else {
    %processors = llvm.call @pyopt.processor_count() : () -> i64
    %at_least_one = arith.maxsi %processors, %one : i64
    scf.yield %at_least_one : i64
  }
  %count = arith.minsi %useful, %available : i64
  %turns_per_thread = arith.constant 16 : i64
  %turns = arith.muli %count, %turns_per_thread : i64
  %at_once = arith.ceildivui %parts, %turns : i64
  %blank = llvm.mlir.zero : !job
  %0 = llvm.insertvalue %entry, %blank[0] : !job
  %1 = llvm.insertvalue %context, %0[1] : !job
  %2 = llvm.insertvalue %parts, %1[2] : !job
  %3 = llvm.insertvalue %at_once, %2[3] : !job
  %job = llvm.alloca %one x !job {alignment = 8} : (i64) -> !llvm.ptr
  llvm.store %3, %job : !job, !llvm.ptr

  // A thread that cannot start leaves its parts to the others.
  %threads = llvm.alloca %count x !size : (i64) -> !llvm.ptr
  %take_parts = llvm.mlir.addressof @pyopt.take_parts : !llvm.ptr
  %started = scf.for %number = %one to %count step %one iter_args(%so_far = %zero) -> i64 : i64 {
    %thread = llvm.getelementptr %threads[%so_far] : (!llvm.ptr, i64) -> !llvm.ptr, !size
    %status = llvm.call @pthread_create(%thread, %null, %take_parts, %job)
        : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
    %succeeded = arith.cmpi eq, %status, %idle : i32
    %added = arith.extui %succeeded : i1 to i64
    %total = arith.addi %so_far, %added : i64
    scf.yield %total : i64
  }
  %same = llvm.call @pyopt.take_parts(%job) : (!llvm.ptr) -> !llvm.ptr
  scf.for %number = %zero to %started step %one : i64 {
    %address = llvm.getelementptr %threads[%number] : (!llvm.ptr, i64) -> !llvm.ptr, !size
    %thread = llvm.load %address : !llvm.ptr -> !size
    %status = llvm.call @pthread_join(%thread, %null) : (!size, !llvm.ptr) -> i32
  }
  llvm.store %idle, %flag atomic release {alignment = 4} : i32, !llvm.ptr
  llvm.return
}
