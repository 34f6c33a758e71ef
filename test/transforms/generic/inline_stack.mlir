// RUN: pyopt %s --inline -o /dev/null 2>&1 | filecheck %s

func.func private @use(memref<4096xf32>)

func.func private @with_scratch() {
  %scratch = memref.alloca() : memref<4096xf32>
  call @use(%scratch) : (memref<4096xf32>) -> ()
  return
}

// CHECK-NOT: inline_stack.mlir:{{17|21}}
func.func @loops(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    func.call @with_scratch() : () -> ()
  }
  scf.for %i = %c0 to %n step %c1 {
    memref.alloca_scope {
      func.call @with_scratch() : () -> ()
    }
    // CHECK: inline_stack.mlir:26:5: warning: inlining moves a stack allocation into a loop
    // CHECK: inline_stack.mlir:6:14: note: allocated here
    // CHECK-NOT: warning
    func.call @with_scratch() : () -> ()
  }
  return
}
