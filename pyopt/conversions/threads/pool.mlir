// The threads of one module. They start when a loop first wants them, sleep when idle, and end with the module.
//
// A helper counts itself in before it looks for the job, and the job is withdrawn before that count is awaited. These
// steps are sequentially consistent, so no helper holds a job that has ended, and none is awaited that has not come.

llvm.func @getpid() -> i32
llvm.func @sched_yield() -> i32
llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_join(!size, !llvm.ptr) -> i32
llvm.func @pthread_mutex_init(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_mutex_lock(!llvm.ptr) -> i32
llvm.func @pthread_mutex_unlock(!llvm.ptr) -> i32
llvm.func @pthread_cond_init(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_cond_wait(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_cond_broadcast(!llvm.ptr) -> i32

// The process that the helpers belong to, and the one in which a loop is using them. A fork inherits neither.
llvm.mlir.global internal @pyopt.pool.process(0 : i32) : i32
llvm.mlir.global internal @pyopt.pool.user(0 : i32) : i32
llvm.mlir.global internal @pyopt.pool.size(0 : i64) : i64
llvm.mlir.global internal @pyopt.pool.threads(#llvm.zero) : !llvm.array<1024 x !size>
llvm.mlir.global internal @pyopt.pool.job(#llvm.zero) : !llvm.ptr
// It grows by two with each job, and is odd once the pool has to end.
llvm.mlir.global internal @pyopt.pool.round(0 : i32) {alignment = 64} : i32
llvm.mlir.global internal @pyopt.pool.helping(0 : i32) {alignment = 64} : i32
llvm.mlir.global internal @pyopt.pool.sleeping(0 : i32) : i32
// Room for any C library's types.
llvm.mlir.global internal @pyopt.pool.mutex(#llvm.zero) {alignment = 16} : !llvm.array<128 x i8>
llvm.mlir.global internal @pyopt.pool.condition(#llvm.zero) {alignment = 16} : !llvm.array<128 x i8>

llvm.mlir.global_dtors dtors = [@pyopt.end_pool], priorities = [65535 : i32], data = [#llvm.zero]

// Waits until the counter has another value. Waking takes longer than many a loop, so it first watches for a while.
llvm.func internal @pyopt.await(%counter: !llvm.ptr, %old: i32) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %between_yields = arith.constant 0x7FFF : i32
  %before_sleep = arith.constant 0x80000 : i32
  %sleeping = llvm.mlir.addressof @pyopt.pool.sleeping : !llvm.ptr
  %mutex = llvm.mlir.addressof @pyopt.pool.mutex : !llvm.ptr
  %condition = llvm.mlir.addressof @pyopt.pool.condition : !llvm.ptr
  cf.br ^watch(%zero : i32)

^watch(%looks: i32):
  %seen = llvm.load %counter atomic seq_cst {alignment = 4} : !llvm.ptr -> i32
  %has_changed = arith.cmpi ne, %seen, %old : i32
  cf.cond_br %has_changed, ^done, ^count

^count:
  %more_looks = arith.addi %looks, %one : i32
  %since_yield = arith.andi %more_looks, %between_yields : i32
  %must_yield = arith.cmpi eq, %since_yield, %zero : i32
  cf.cond_br %must_yield, ^yield, ^watch(%more_looks : i32)

^yield:
  %0 = llvm.call @sched_yield() : () -> i32
  %is_tired = arith.cmpi uge, %more_looks, %before_sleep : i32
  cf.cond_br %is_tired, ^sleep, ^watch(%more_looks : i32)

^sleep:
  %1 = llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
  %2 = llvm.atomicrmw add %sleeping, %one seq_cst : !llvm.ptr, i32
  scf.while : () -> () {
    %now = llvm.load %counter atomic seq_cst {alignment = 4} : !llvm.ptr -> i32
    %is_same = arith.cmpi eq, %now, %old : i32
    scf.condition(%is_same)
  } do {
    %status = llvm.call @pthread_cond_wait(%condition, %mutex) : (!llvm.ptr, !llvm.ptr) -> i32
    scf.yield
  }
  %3 = llvm.atomicrmw sub %sleeping, %one seq_cst : !llvm.ptr, i32
  %4 = llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
  cf.br ^done

^done:
  llvm.return
}

// Adds to a counter, and wakes those that may await it.
llvm.func internal @pyopt.advance(%counter: !llvm.ptr, %amount: i32) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %sleeping = llvm.mlir.addressof @pyopt.pool.sleeping : !llvm.ptr
  %mutex = llvm.mlir.addressof @pyopt.pool.mutex : !llvm.ptr
  %condition = llvm.mlir.addressof @pyopt.pool.condition : !llvm.ptr
  %0 = llvm.atomicrmw add %counter, %amount seq_cst : !llvm.ptr, i32
  %sleepers = llvm.load %sleeping atomic seq_cst {alignment = 4} : !llvm.ptr -> i32
  %has_sleepers = arith.cmpi ne, %sleepers, %zero : i32
  scf.if %has_sleepers {
    %1 = llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
    %2 = llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
    %3 = llvm.call @pthread_cond_broadcast(%condition) : (!llvm.ptr) -> i32
  }
  llvm.return
}

// A helper's life. Its argument is its number, from 1.
llvm.func internal @pyopt.help(%argument: !llvm.ptr) -> !llvm.ptr {
  %one = arith.constant 1 : i32
  %minus_one = arith.constant -1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %number = llvm.ptrtoint %argument : !llvm.ptr to i64
  %round = llvm.mlir.addressof @pyopt.pool.round : !llvm.ptr
  %helping = llvm.mlir.addressof @pyopt.pool.helping : !llvm.ptr
  %offer = llvm.mlir.addressof @pyopt.pool.job : !llvm.ptr
  cf.br ^look

^look:
  %seen = llvm.load %round atomic seq_cst {alignment = 4} : !llvm.ptr -> i32
  %must_end = arith.trunci %seen : i32 to i1
  cf.cond_br %must_end, ^end, ^work

^work:
  %0 = llvm.atomicrmw add %helping, %one seq_cst : !llvm.ptr, i32
  %job = llvm.load %offer atomic seq_cst {alignment = 8} : !llvm.ptr -> !llvm.ptr
  %has_job = llvm.icmp "ne" %job, %null : !llvm.ptr
  scf.if %has_job {
    llvm.call @pyopt.take_parts(%job, %number) : (!llvm.ptr, i64) -> ()
  }
  llvm.call @pyopt.advance(%helping, %minus_one) : (!llvm.ptr, i32) -> ()
  llvm.call @pyopt.await(%round, %seen) : (!llvm.ptr, i32) -> ()
  cf.br ^look

^end:
  llvm.return %null : !llvm.ptr
}

// False while another loop has the pool, whether around this one or beside it.
llvm.func internal @pyopt.claim_pool() -> i1 attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %none = arith.constant 0 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %user = llvm.mlir.addressof @pyopt.pool.user : !llvm.ptr
  %process = llvm.mlir.addressof @pyopt.pool.process : !llvm.ptr
  %here = llvm.call @getpid() : () -> i32
  %earlier = llvm.atomicrmw xchg %user, %here acquire : !llvm.ptr, i32
  %is_free = arith.cmpi ne, %earlier, %here : i32
  scf.if %is_free {
    %owner = llvm.load %process : !llvm.ptr -> i32
    %is_foreign = arith.cmpi ne, %owner, %here : i32
    scf.if %is_foreign {
      %size = llvm.mlir.addressof @pyopt.pool.size : !llvm.ptr
      %offer = llvm.mlir.addressof @pyopt.pool.job : !llvm.ptr
      %helping = llvm.mlir.addressof @pyopt.pool.helping : !llvm.ptr
      %sleeping = llvm.mlir.addressof @pyopt.pool.sleeping : !llvm.ptr
      %mutex = llvm.mlir.addressof @pyopt.pool.mutex : !llvm.ptr
      %condition = llvm.mlir.addressof @pyopt.pool.condition : !llvm.ptr
      llvm.store %here, %process : i32, !llvm.ptr
      llvm.store %none, %size : i64, !llvm.ptr
      llvm.store %null, %offer : !llvm.ptr, !llvm.ptr
      llvm.store %zero, %helping : i32, !llvm.ptr
      llvm.store %zero, %sleeping : i32, !llvm.ptr
      %0 = llvm.call @pthread_mutex_init(%mutex, %null) : (!llvm.ptr, !llvm.ptr) -> i32
      %1 = llvm.call @pthread_cond_init(%condition, %null) : (!llvm.ptr, !llvm.ptr) -> i32
    }
  }
  llvm.return %is_free : i1
}

// How many of the wanted threads there are afterwards, with the caller's own. The system may refuse some.
llvm.func internal @pyopt.grow_pool(%wanted: i64) -> i64 {
  %one = arith.constant 1 : i64
  %most = arith.constant 1024 : i64
  %success = arith.constant 0 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %size = llvm.mlir.addressof @pyopt.pool.size : !llvm.ptr
  %threads = llvm.mlir.addressof @pyopt.pool.threads : !llvm.ptr
  %help = llvm.mlir.addressof @pyopt.help : !llvm.ptr
  %some = arith.maxsi %wanted, %one : i64
  %goal = arith.minsi %some, %most : i64
  %helpers = llvm.load %size : !llvm.ptr -> i64
  %present = arith.addi %helpers, %one : i64
  %total = scf.for %attempt = %present to %goal step %one iter_args(%number = %present) -> i64 : i64 {
    %thread = llvm.getelementptr %threads[%number] : (!llvm.ptr, i64) -> !llvm.ptr, !size
    %argument = llvm.inttoptr %number : i64 to !llvm.ptr
    %status = llvm.call @pthread_create(%thread, %null, %help, %argument)
        : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
    %has_started = arith.cmpi eq, %status, %success : i32
    %added = arith.extui %has_started : i1 to i64
    %next = arith.addi %number, %added : i64
    scf.yield %next : i64
  }
  %all_helpers = arith.subi %total, %one : i64
  llvm.store %all_helpers, %size : i64, !llvm.ptr
  %count = arith.minsi %total, %goal : i64
  llvm.return %count : i64
}

// Works on the job with whoever comes to help, and then lets go of the pool.
llvm.func internal @pyopt.run_on_pool(%job: !llvm.ptr) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %first = arith.constant 0 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %user = llvm.mlir.addressof @pyopt.pool.user : !llvm.ptr
  %round = llvm.mlir.addressof @pyopt.pool.round : !llvm.ptr
  %helping = llvm.mlir.addressof @pyopt.pool.helping : !llvm.ptr
  %offer = llvm.mlir.addressof @pyopt.pool.job : !llvm.ptr
  llvm.store %job, %offer atomic seq_cst {alignment = 8} : !llvm.ptr, !llvm.ptr
  llvm.call @pyopt.advance(%round, %two) : (!llvm.ptr, i32) -> ()
  llvm.call @pyopt.take_parts(%job, %first) : (!llvm.ptr, i64) -> ()
  llvm.store %null, %offer atomic seq_cst {alignment = 8} : !llvm.ptr, !llvm.ptr
  scf.while : () -> i32 {
    %helpers = llvm.load %helping atomic seq_cst {alignment = 4} : !llvm.ptr -> i32
    %is_busy = arith.cmpi ne, %helpers, %zero : i32
    scf.condition(%is_busy) %helpers : i32
  } do {
  ^bb0(%helpers: i32):
    llvm.call @pyopt.await(%helping, %helpers) : (!llvm.ptr, i32) -> ()
    scf.yield
  }
  llvm.store %zero, %user atomic release {alignment = 4} : i32, !llvm.ptr
  llvm.return
}

// The pool stays claimed, so that a loop in a later destructor starts no thread.
llvm.func internal @pyopt.end_pool() {
  %one = arith.constant 1 : i64
  %odd = arith.constant 1 : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %size = llvm.mlir.addressof @pyopt.pool.size : !llvm.ptr
  %threads = llvm.mlir.addressof @pyopt.pool.threads : !llvm.ptr
  %round = llvm.mlir.addressof @pyopt.pool.round : !llvm.ptr
  %is_free = llvm.call @pyopt.claim_pool() : () -> i1
  scf.if %is_free {
    llvm.call @pyopt.advance(%round, %odd) : (!llvm.ptr, i32) -> ()
    %helpers = llvm.load %size : !llvm.ptr -> i64
    %end = arith.addi %helpers, %one : i64
    scf.for %number = %one to %end step %one : i64 {
      %address = llvm.getelementptr %threads[%number] : (!llvm.ptr, i64) -> !llvm.ptr, !size
      %thread = llvm.load %address : !llvm.ptr -> !size
      %status = llvm.call @pthread_join(%thread, %null) : (!size, !llvm.ptr) -> i32
    }
  }
  llvm.return
}
