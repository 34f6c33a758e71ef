; Stands in for the C library's allocator, to do four more things:
; - keep the last large buffer that was freed for the next call, since the C library may give it back to the system;
; - ask for huge pages for large buffers, since faulting small ones in takes longer than most kernels run;
; - list the buffers of a call, so that they can be freed if it fails;
; - leave freeing to Python while it has arrays that lie in the module's buffers.

; After the failure, the number of slots that have been used, and a slot for each listed buffer.
%Call = type { [3 x i64], i64, [$slot_count x ptr] }
; How many buffers are lent, and what frees a buffer meanwhile; then the spare buffer.
%Loans = type { i64, ptr, ptr }

@pyopt.frame_key = external constant i32
@pyopt.loans = external global %Loans

declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @aligned_alloc(i64, i64)
declare void @free(ptr)
declare extern_weak i64 @malloc_usable_size(ptr)
declare i32 @madvise(ptr, i64, i32)
declare ptr @pthread_getspecific(i32)
declare ptr @llvm.ptrmask(ptr, i64)

define ptr @pyopt.malloc(i64 %size) {
entry:
  %is_worth = call i1 @is_worth_keeping(i64 %size)
  br i1 %is_worth, label %look, label %allocate
look:
  %spare = call ptr @swap_spare(ptr null)
  %room = call i64 @size_of(ptr %spare)
  %excess = sub i64 %room, %size
  %tolerated = lshr i64 %size, 2
  %fits = icmp ule i64 %excess, %tolerated
  br i1 %fits, label %done, label %put_back
put_back:
  %newer = call ptr @swap_spare(ptr %spare)
  call void @free(ptr %newer)
  br label %allocate
allocate:
  %fresh = call ptr @malloc(i64 %size)
  br label %done
done:
  %memory = phi ptr [%spare, %look], [%fresh, %allocate]
  call void @welcome(ptr %memory, i64 %size)
  ret ptr %memory
}

; From 128 KiB to 256 MiB.
define internal i1 @is_worth_keeping(i64 %size) {
  %above_least = sub i64 %size, 131072
  %is_worth = icmp ult i64 %above_least, 268304384
  ret i1 %is_worth
}

define internal ptr @swap_spare(ptr %memory) {
  %address = getelementptr %Loans, ptr @pyopt.loans, i32 0, i32 2
  %spare = atomicrmw xchg ptr %address, ptr %memory acq_rel
  ret ptr %spare
}

; Zero for a null pointer, and where the C library does not tell.
define internal i64 @size_of(ptr %memory) {
  %can_ask = icmp ne ptr @malloc_usable_size, null
  br i1 %can_ask, label %ask, label %unknown
ask:
  %size = call i64 @malloc_usable_size(ptr %memory)
  ret i64 %size
unknown:
  ret i64 0
}

define ptr @pyopt.calloc(i64 %count, i64 %each) {
  %memory = call ptr @calloc(i64 %count, i64 %each)
  %size = mul i64 %count, %each
  call void @welcome(ptr %memory, i64 %size)
  ret ptr %memory
}

define ptr @pyopt.aligned_alloc(i64 %alignment, i64 %size) {
  %memory = call ptr @aligned_alloc(i64 %alignment, i64 %size)
  call void @welcome(ptr %memory, i64 %size)
  ret ptr %memory
}

define internal void @welcome(ptr %memory, i64 %size) {
entry:
  %exists = icmp ne ptr %memory, null
  %is_sizable = icmp uge i64 %size, 1024
  %matters = and i1 %exists, %is_sizable
  br i1 %matters, label %measure, label %done
measure:
  %is_large = icmp uge i64 %size, 4194304
  br i1 %is_large, label %advise, label %list
advise:
  %page = call ptr @llvm.ptrmask(ptr %memory, i64 -$page_size)
  call i32 @madvise(ptr %page, i64 %size, i32 $huge_page_advice)
  br label %list
list:
  %call = call ptr @current_call()
  %has_call = icmp ne ptr %call, null
  br i1 %has_call, label %try, label %done
try:
  %index = phi i64 [0, %list], [%next, %go_on]
  %next = add i64 %index, 1
  %slot = getelementptr %Call, ptr %call, i32 0, i32 2, i64 %index
  %claimed = cmpxchg ptr %slot, ptr null, ptr %memory monotonic monotonic
  %was_free = extractvalue { ptr, i1 } %claimed, 1
  br i1 %was_free, label %count, label %go_on
go_on:
  %has_more = icmp ult i64 %next, $slot_count
  br i1 %has_more, label %try, label %done
count:
  %used.address = getelementptr %Call, ptr %call, i32 0, i32 1
  atomicrmw umax ptr %used.address, i64 %next monotonic
  br label %done
done:
  ret void
}

define void @pyopt.free(ptr %memory) {
entry:
  %call = call ptr @current_call()
  %has_call = icmp ne ptr %call, null
  br i1 %has_call, label %search, label %release
search:
  %used.address = getelementptr %Call, ptr %call, i32 0, i32 1
  %used = load atomic i64, ptr %used.address monotonic, align 8
  br label %test
test:
  %index = phi i64 [0, %search], [%next, %compare]
  %has_more = icmp ult i64 %index, %used
  br i1 %has_more, label %compare, label %release
compare:
  %next = add i64 %index, 1
  %slot = getelementptr %Call, ptr %call, i32 0, i32 2, i64 %index
  %listed = load atomic ptr, ptr %slot monotonic, align 8
  %is_found = icmp eq ptr %listed, %memory
  br i1 %is_found, label %unlist, label %test
unlist:
  cmpxchg ptr %slot, ptr %memory, ptr null monotonic monotonic
  br label %release
release:
  %loan_count = load volatile i64, ptr @pyopt.loans
  %has_loans = icmp ne i64 %loan_count, 0
  br i1 %has_loans, label %ask_python, label %measure
ask_python:
  %free_later.address = getelementptr %Loans, ptr @pyopt.loans, i32 0, i32 1
  %free_later = load ptr, ptr %free_later.address
  call void %free_later(ptr %memory)
  ret void
measure:
  %size = call i64 @size_of(ptr %memory)
  %is_worth = call i1 @is_worth_keeping(i64 %size)
  br i1 %is_worth, label %keep, label %done
keep:
  %older = call ptr @swap_spare(ptr %memory)
  br label %done
done:
  %unwanted = phi ptr [%memory, %measure], [%older, %keep]
  call void @free(ptr %unwanted)
  ret void
}

define internal ptr @current_call() {
  %key = load i32, ptr @pyopt.frame_key
  %frame = call ptr @pthread_getspecific(i32 %key)
  %is_stray = icmp eq ptr %frame, null
  br i1 %is_stray, label %stray, label %known
stray:
  ret ptr null
known:
  %call = load ptr, ptr %frame
  ret ptr %call
}
