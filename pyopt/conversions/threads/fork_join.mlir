// Runs the parts of a loop on the threads of the pool. Each has a share of its own, so that it meets the same data in
// one loop as in the next. Then it helps with the others', so a thread that comes late or runs slowly holds up no other.

// What to call and with which context, how many parts to take at once, the number of shares, and the shares.
!job = !llvm.struct<(ptr, ptr, i64, i64, ptr)>
// The next part to take and the end, on a cache line of their own.
!share = !llvm.array<16 x i64>

llvm.func internal @pyopt.take_parts(%address: !llvm.ptr, %thread: i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %job = llvm.load %address : !llvm.ptr -> !job
  %entry = llvm.extractvalue %job[0] : !job
  %context = llvm.extractvalue %job[1] : !job
  %at_once = llvm.extractvalue %job[2] : !job
  %count = llvm.extractvalue %job[3] : !job
  %shares = llvm.extractvalue %job[4] : !job
  %is_wanted = arith.cmpi ult, %thread, %count : i64
  %turns = arith.select %is_wanted, %count, %zero : i64
  scf.for %turn = %zero to %turns step %one : i64 {
    %ahead = arith.addi %thread, %turn : i64
    %wrapped = arith.subi %ahead, %count : i64
    %number = arith.minui %ahead, %wrapped : i64
    %next = llvm.getelementptr %shares[%number, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !share
    %bound = llvm.getelementptr %shares[%number, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !share
    %last = llvm.load %bound : !llvm.ptr -> i64
    scf.while : () -> i64 {
      %begin = llvm.atomicrmw add %next, %at_once monotonic : !llvm.ptr, i64
      %has_more = arith.cmpi ult, %begin, %last : i64
      scf.condition(%has_more) %begin : i64
    } do {
    ^bb0(%begin: i64):
      %beyond = arith.addi %begin, %at_once : i64
      %end = arith.minui %beyond, %last : i64
      llvm.call %entry(%begin, %end, %context) : !llvm.ptr, (i64, i64, !llvm.ptr) -> ()
      scf.yield
    }
  }
  llvm.return
}

llvm.func internal @pyopt.fork_join(%entry: !llvm.ptr, %context: !llvm.ptr, %parts: i64, %worthwhile: i64, %limit: i64)
    attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %useful = arith.minsi %parts, %worthwhile : i64
  %is_useful = arith.cmpi sgt, %useful, %one : i64
  cf.cond_br %is_useful, ^claim, ^alone

^claim:
  %is_free = llvm.call @pyopt.claim_pool() : () -> i1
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
    scf.yield %processors : i64
  }
  %wanted = arith.minsi %useful, %available : i64
  %count = llvm.call @pyopt.grow_pool(%wanted) : (i64) -> i64
  %each = arith.ceildivui %parts, %count : i64
  %turns_per_share = arith.constant 16 : i64
  %at_once = arith.ceildivui %each, %turns_per_share : i64
  %shares = llvm.alloca %count x !share {alignment = 8} : (i64) -> !llvm.ptr
  scf.for %number = %zero to %count step %one : i64 {
    %next = llvm.getelementptr %shares[%number, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !share
    %bound = llvm.getelementptr %shares[%number, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !share
    %begin = arith.muli %number, %each : i64
    %beyond = arith.addi %begin, %each : i64
    %end = arith.minui %beyond, %parts : i64
    llvm.store %begin, %next : i64, !llvm.ptr
    llvm.store %end, %bound : i64, !llvm.ptr
  }
  %blank = llvm.mlir.zero : !job
  %0 = llvm.insertvalue %entry, %blank[0] : !job
  %1 = llvm.insertvalue %context, %0[1] : !job
  %2 = llvm.insertvalue %at_once, %1[2] : !job
  %3 = llvm.insertvalue %count, %2[3] : !job
  %4 = llvm.insertvalue %shares, %3[4] : !job
  %job = llvm.alloca %one x !job : (i64) -> !llvm.ptr
  llvm.store %4, %job : !job, !llvm.ptr
  llvm.call @pyopt.run_on_pool(%job) : (!llvm.ptr) -> ()
  llvm.return
}
