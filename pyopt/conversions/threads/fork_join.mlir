// Shares the parts of a loop out among threads, runs the first share itself, and waits for the others.

// What to call and with which context, the range of parts, the thread, and whether that was started.
!share = !llvm.struct<(ptr, ptr, i64, i64, i64, i1)>

llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_join(i64, !llvm.ptr) -> i32
llvm.func @sysconf(i32) -> i64

// Set while threads are at work. A loop that starts meanwhile, inside another or beside it, takes no more.
llvm.mlir.global internal @pyopt.threads_busy(0 : i32) : i32

llvm.func internal @pyopt.run_share(%address: !llvm.ptr) -> !llvm.ptr {
  %head = llvm.load %address : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64, i64)>
  %entry = llvm.extractvalue %head[0] : !llvm.struct<(ptr, ptr, i64, i64)>
  %context = llvm.extractvalue %head[1] : !llvm.struct<(ptr, ptr, i64, i64)>
  %begin = llvm.extractvalue %head[2] : !llvm.struct<(ptr, ptr, i64, i64)>
  %end = llvm.extractvalue %head[3] : !llvm.struct<(ptr, ptr, i64, i64)>
  llvm.call %entry(%begin, %end, %context) : !llvm.ptr, (i64, i64, !llvm.ptr) -> ()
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
    // _SC_NPROCESSORS_ONLN on Linux. Elsewhere the answer may be -1, which means one thread.
    %processors_online = arith.constant 84 : i32
    %processors = llvm.call @sysconf(%processors_online) : (i32) -> i64
    %at_least_one = arith.maxsi %processors, %one : i64
    scf.yield %at_least_one : i64
  }
  %count = arith.minsi %useful, %available : i64
  %shares = llvm.alloca %count x !share : (i64) -> !llvm.ptr
  %run = llvm.mlir.addressof @pyopt.run_share : !llvm.ptr
  scf.for %number = %zero to %count step %one : i64 {
    %next = arith.addi %number, %one : i64
    %low = arith.muli %parts, %number : i64
    %high = arith.muli %parts, %next : i64
    %begin = arith.divui %low, %count : i64
    %end = arith.divui %high, %count : i64
    %blank = llvm.mlir.zero : !share
    %0 = llvm.insertvalue %entry, %blank[0] : !share
    %1 = llvm.insertvalue %context, %0[1] : !share
    %2 = llvm.insertvalue %begin, %1[2] : !share
    %share = llvm.insertvalue %end, %2[3] : !share
    %address = llvm.getelementptr %shares[%number] : (!llvm.ptr, i64) -> !llvm.ptr, !share
    llvm.store %share, %address : !share, !llvm.ptr
    %is_other = arith.cmpi ne, %number, %zero : i64
    scf.if %is_other {
      %thread = llvm.getelementptr %address[0, 4] : (!llvm.ptr) -> !llvm.ptr, !share
      %started = llvm.getelementptr %address[0, 5] : (!llvm.ptr) -> !llvm.ptr, !share
      %status = llvm.call @pthread_create(%thread, %null, %run, %address)
          : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
      %succeeded = arith.cmpi eq, %status, %idle : i32
      llvm.store %succeeded, %started : i1, !llvm.ptr
    }
  }
  // A share without a thread, the first or one whose thread could not start, runs here.
  scf.for %number = %zero to %count step %one : i64 {
    %address = llvm.getelementptr %shares[%number] : (!llvm.ptr, i64) -> !llvm.ptr, !share
    %share = llvm.load %address : !llvm.ptr -> !share
    %started = llvm.extractvalue %share[5] : !share
    scf.if %started {
      %thread = llvm.extractvalue %share[4] : !share
      %status = llvm.call @pthread_join(%thread, %null) : (i64, !llvm.ptr) -> i32
    } else {
      %same = llvm.call @pyopt.run_share(%address) : (!llvm.ptr) -> !llvm.ptr
    }
  }
  llvm.store %idle, %flag atomic release {alignment = 4} : i32, !llvm.ptr
  llvm.return
}
