// RUN: pyopt %s --inline=default-pipeline= | filecheck %s

llvm.func @use(!llvm.ptr)

llvm.func @pick(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^first, ^second
^first:
  llvm.return %a : i32
^second:
  llvm.return %b : i32
}

// CHECK-LABEL: @returns_become_branches
// CHECK-NOT: llvm.call
// CHECK: llvm.br ^[[REST:bb[0-9]+]](%arg1 : i32)
// CHECK: llvm.br ^[[REST]](%arg2 : i32)
llvm.func @returns_become_branches(%c: i1, %a: i32, %b: i32) -> i32 {
  %r = llvm.call @pick(%c, %a, %b) : (i1, i32, i32) -> i32
  llvm.return %r : i32
}

llvm.func @with_slot() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.call @use(%slot) : (!llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @slots_leave_the_loop
// CHECK: %[[SLOT:.*]] = llvm.alloca
// CHECK-NEXT: llvm.br
// CHECK: llvm.call @use(%[[SLOT]])
llvm.func @slots_leave_the_loop() {
  llvm.br ^again
^again:
  llvm.call @with_slot() : () -> ()
  llvm.br ^again
}

llvm.func @marked() attributes {no_inline} {
  llvm.return
}

llvm.func weak @replaceable() {
  llvm.return
}

// CHECK-LABEL: @calls_that_stay
// CHECK-NEXT: llvm.call @marked
// CHECK-NEXT: llvm.call @replaceable
llvm.func @calls_that_stay() {
  llvm.call @marked() : () -> ()
  llvm.call @replaceable() : () -> ()
  llvm.return
}
