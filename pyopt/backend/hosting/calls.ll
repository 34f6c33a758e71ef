; Lets a call fail without ending the process. Each thread that runs the program has a frame to jump back to.

; The site of the first failure (0 for none) and two numbers about it; then what allocator.ll keeps.
%Call = type { i64, i64, i64 }
; The call that the thread works for, and room for any C library's jmp_buf.
%Frame = type { ptr, [64 x i128] }

@pyopt.frame_key = external constant i32
@pyopt.stack_key = external constant i32

declare ptr @pthread_getspecific(i32)
declare i32 @pthread_setspecific(i32, ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare void @abort() noreturn

define internal ptr @frame() {
  %key = load i32, ptr @pyopt.frame_key
  %frame = call ptr @pthread_getspecific(i32 %key)
  ret ptr %frame
}

; What Python passes: the call, what allocator.ll keeps, the function, and its slots.
%Entry = type { %Call, i64, [$slot_count x ptr], ptr, [0 x i8] }

declare i32 @fflush(ptr)

; Gives 1 if the call has failed.
define i32 @pyopt.enter(ptr %call) noinline {
  %function.address = getelementptr %Entry, ptr %call, i32 0, i32 3
  %slots = getelementptr %Entry, ptr %call, i32 0, i32 4
  %function = load ptr, ptr %function.address
  call void @pyopt.attempt(ptr %function, ptr %slots, ptr %call)
  call i32 @fflush(ptr null)
  %site = load i64, ptr %call
  %has_failed = icmp ne i64 %site, 0
  %status = zext i1 %has_failed to i32
  ret i32 %status
}

; Calls %function with %argument. If that fails, %call says so afterwards.
define internal void @pyopt.attempt(ptr %function, ptr %argument, ptr %call) noinline {
  %frame = alloca %Frame, align 16
  store ptr %call, ptr %frame
  %outer = call ptr @frame()
  %key = load i32, ptr @pyopt.frame_key
  call i32 @pthread_setspecific(i32 %key, ptr %frame)
  %registers = getelementptr %Frame, ptr %frame, i32 0, i32 1
  %jumped = call i32 @_setjmp(ptr %registers) returns_twice
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %run, label %done
run:
  call void %function(ptr %argument)
  br label %done
done:
  call i32 @pthread_setspecific(i32 %key, ptr %outer)
  ret void
}

define internal void @fail(i64 %site, i64 %first, i64 %second) noreturn cold noinline {
  %frame = call ptr @frame()
  ; A thread that the program started itself has nowhere to go back to.
  %is_stray = icmp eq ptr %frame, null
  br i1 %is_stray, label %stray, label %claim
stray:
  call void @abort()
  unreachable
claim:
  %call = load ptr, ptr %frame
  %claimed = cmpxchg ptr %call, i64 0, i64 %site monotonic monotonic
  %is_first = extractvalue { i64, i1 } %claimed, 1
  br i1 %is_first, label %record, label %leave
record:
  %first.address = getelementptr %Call, ptr %call, i32 0, i32 1
  %second.address = getelementptr %Call, ptr %call, i32 0, i32 2
  store i64 %first, ptr %first.address
  store i64 %second, ptr %second.address
  br label %leave
leave:
  %registers = getelementptr %Frame, ptr %frame, i32 0, i32 1
  call void @_longjmp(ptr %registers, i32 1)
  unreachable
}

define void @pyopt.require(i1 %holds, i64 %site, i64 %first, i64 %second) alwaysinline {
  br i1 %holds, label %done, label %fail
fail:
  call void @fail(i64 %site, i64 %first, i64 %second)
  unreachable
done:
  ret void
}

; Parallel loops. A jump must not leave threads running on the stack that it drops, so each piece of the loop is an
; attempt of its own, and the failure is raised again once all threads have been joined.

; The loop's entry, its context, and the call.
%Loop = type { ptr, ptr, ptr }
%Piece = type { %Loop, i64, i64 }

define void @pyopt.guarded_fork_join(ptr %fork_join, ptr %entry, ptr %context, i64 %parts, i64 %worthwhile, i64 %limit) {
  %loop = alloca %Loop
  %frame = call ptr @frame()
  %is_stray = icmp eq ptr %frame, null
  br i1 %is_stray, label %stray, label %guard
stray:
  call void %fork_join(ptr %entry, ptr %context, i64 %parts, i64 %worthwhile, i64 %limit)
  ret void
guard:
  %call = load ptr, ptr %frame
  %with.entry = insertvalue %Loop poison, ptr %entry, 0
  %with.context = insertvalue %Loop %with.entry, ptr %context, 1
  %whole = insertvalue %Loop %with.context, ptr %call, 2
  store %Loop %whole, ptr %loop
  call void %fork_join(ptr @attempt_piece, ptr %loop, i64 %parts, i64 %worthwhile, i64 %limit)
  %site = load atomic i64, ptr %call monotonic, align 8
  %went_well = icmp eq i64 %site, 0
  call void @pyopt.require(i1 %went_well, i64 %site, i64 0, i64 0)
  ret void
}

define internal void @attempt_piece(i64 %begin, i64 %end, ptr %loop.address) {
  %piece = alloca %Piece
  %loop = load %Loop, ptr %loop.address
  %call = extractvalue %Loop %loop, 2
  %site = load atomic i64, ptr %call monotonic, align 8
  %goes_well = icmp eq i64 %site, 0
  br i1 %goes_well, label %run, label %done
run:
  %with.loop = insertvalue %Piece poison, %Loop %loop, 0
  %with.begin = insertvalue %Piece %with.loop, i64 %begin, 1
  %whole = insertvalue %Piece %with.begin, i64 %end, 2
  store %Piece %whole, ptr %piece
  call void @pyopt.attempt(ptr @run_piece, ptr %piece, ptr %call)
  br label %done
done:
  ret void
}

define internal void @run_piece(ptr %address) {
  %piece = load %Piece, ptr %address
  %entry = extractvalue %Piece %piece, 0, 0
  %context = extractvalue %Piece %piece, 0, 1
  %begin = extractvalue %Piece %piece, 1
  %end = extractvalue %Piece %piece, 2
  call void %entry(i64 %begin, i64 %end, ptr %context)
  ret void
}

; The stack.

declare ptr @pthread_self()
declare extern_weak i32 @pthread_getattr_np(ptr, ptr)
declare i32 @pthread_attr_getstack(ptr, ptr, ptr)
declare i32 @pthread_attr_destroy(ptr)
declare i64 @llvm.usub.sat.i64(i64, i64)

; The lowest address of this thread's stack, or null if the system does not tell.
define internal ptr @stack_floor() {
entry:
  %attributes = alloca [16 x i128], align 16
  %floor.address = alloca ptr
  %size.address = alloca i64
  %key = load i32, ptr @pyopt.stack_key
  %known = call ptr @pthread_getspecific(i32 %key)
  %is_unknown = icmp eq ptr %known, null
  %can_ask = icmp ne ptr @pthread_getattr_np, null
  %must_ask = and i1 %is_unknown, %can_ask
  br i1 %must_ask, label %ask, label %done
ask:
  %self = call ptr @pthread_self()
  %status = call i32 @pthread_getattr_np(ptr %self, ptr %attributes)
  %is_answered = icmp eq i32 %status, 0
  br i1 %is_answered, label %remember, label %done
remember:
  call i32 @pthread_attr_getstack(ptr %attributes, ptr %floor.address, ptr %size.address)
  call i32 @pthread_attr_destroy(ptr %attributes)
  %floor = load ptr, ptr %floor.address
  call i32 @pthread_setspecific(i32 %key, ptr %floor)
  ret ptr %floor
done:
  ret ptr %known
}

; Fails unless %count elements of %size bytes fit the stack, with 64 KiB to spare. It gives the count back, so that
; an alloca that takes it cannot become part of the frame, which is made before any check.
define i64 @pyopt.reserve_stack(i64 %count, i64 %site, i64 %size) noinline optnone {
  %marker = alloca i8
  %floor = call ptr @stack_floor()
  %top = ptrtoint ptr %marker to i64
  %bottom = ptrtoint ptr %floor to i64
  %left = sub i64 %top, %bottom
  %room = call i64 @llvm.usub.sat.i64(i64 %left, i64 65536)
  %wide.count = zext i64 %count to i128
  %wide.size = zext i64 %size to i128
  %wide.room = zext i64 %room to i128
  %bytes = mul i128 %wide.count, %wide.size
  %fits = icmp ult i128 %bytes, %wide.room
  call void @pyopt.require(i1 %fits, i64 %site, i64 %count, i64 %size)
  ret i64 %count
}

; What a linker gives each library, so that the functions that it registers run when it is unloaded.

@__dso_handle = weak global i8 0

declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare void @__cxa_finalize(ptr)

define weak i32 @atexit(ptr %function) {
  %status = call i32 @pyopt.at_unload(ptr %function)
  ret i32 %status
}

define i32 @pyopt.at_unload(ptr %function) {
  %status = call i32 @__cxa_atexit(ptr %function, ptr null, ptr @__dso_handle)
  ret i32 %status
}

define void @pyopt.unload(ptr %unused) {
  call void @__cxa_finalize(ptr @__dso_handle)
  ret void
}
