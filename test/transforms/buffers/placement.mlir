// RUN: pyopt %s --buffer-hoisting | filecheck %s --check-prefix=HOIST
// RUN: pyopt %s --buffer-loop-hoisting | filecheck %s --check-prefix=LOOP
// RUN: pyopt %s --promote-buffers-to-stack=max-alloc-size-in-bytes=16 | filecheck %s --check-prefix=STACK
// RUN: pyopt %s --optimize-allocation-liveness | filecheck %s --check-prefix=LIVE

func.func private @use(memref<4xf32>)

// HOIST-LABEL: @in_a_branch
// HOIST-NEXT: memref.alloc
// HOIST-NEXT: cf.cond_br
// STACK-LABEL: @in_a_branch
// STACK: memref.alloca
func.func @in_a_branch(%c: i1, %given: memref<4xf32>) {
  cf.cond_br %c, ^new, ^join(%given : memref<4xf32>)
^new:
  %a = memref.alloc() : memref<4xf32>
  cf.br ^join(%a : memref<4xf32>)
^join(%either: memref<4xf32>):
  call @use(%either) : (memref<4xf32>) -> ()
  return
}

// One that is freed in the loop, or passed to the next iteration, stays.
// HOIST-LABEL: @in_a_loop
// HOIST-NEXT: scf.for
// LOOP-LABEL: @in_a_loop
// LOOP-NEXT: memref.alloc() {scratch}
// LOOP-NEXT: scf.for
// LOOP-NEXT: memref.alloc() {freed}
// LOOP-NEXT: memref.alloc() {carried}
// STACK-LABEL: @in_a_loop
// STACK: memref.alloc() {freed}
// STACK-NEXT: memref.alloc() {carried}
func.func @in_a_loop(%n: index, %first: memref<4xf32>) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> memref<4xf32> {
    %scratch = memref.alloc() {scratch} : memref<4xf32>
    %freed = memref.alloc() {freed} : memref<4xf32>
    %carried = memref.alloc() {carried} : memref<4xf32>
    func.call @use(%scratch) : (memref<4xf32>) -> ()
    memref.dealloc %freed : memref<4xf32>
    scf.yield %carried : memref<4xf32>
  }
  return
}

// STACK-LABEL: @large_or_returned
// STACK-NOT: memref.alloca
// STACK: return
func.func @large_or_returned() -> memref<4xf32> {
  %large = memref.alloc() : memref<5xf32>
  %returned = memref.alloc() : memref<4xf32>
  return %returned : memref<4xf32>
}

// LIVE-LABEL: @freed_late
// LIVE: call @use(%cast)
// LIVE-NEXT: memref.dealloc
// LIVE-NEXT: call @use(%arg0)
func.func @freed_late(%other: memref<4xf32>, %n: index) {
  %a = memref.alloc(%n) : memref<?xf32>
  %view = memref.cast %a : memref<?xf32> to memref<4xf32>
  call @use(%view) : (memref<4xf32>) -> ()
  call @use(%other) : (memref<4xf32>) -> ()
  memref.dealloc %a : memref<?xf32>
  return
}
