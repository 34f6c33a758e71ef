// RUN: pyopt-run %s | filecheck %s
// RUN: pyopt-run %s -O0 | filecheck %s

// Constructors run by rising priority, and destructors by falling, once the result has been shown.
// CHECK:      ab12
// CHECK-NEXT: BA
llvm.func @putchar(i32) -> i32
llvm.mlir.global external thread_local @five(5 : i32) : i32
memref.global "private" @without_value : memref<i32>

llvm.func @say(%code: i32) {
  %0 = llvm.call @putchar(%code) : (i32) -> i32
  llvm.return
}
llvm.func @a() {
  %code = llvm.mlir.constant(97 : i32) : i32
  llvm.call @say(%code) : (i32) -> ()
  %seven = arith.constant 7 : i32
  %cell = memref.get_global @without_value : memref<i32>
  memref.store %seven, %cell[] : memref<i32>
  llvm.return
}
llvm.func @b() {
  %code = llvm.mlir.constant(98 : i32) : i32
  llvm.call @say(%code) : (i32) -> ()
  llvm.return
}
llvm.func @undo_a() {
  %code = llvm.mlir.constant(65 : i32) : i32
  llvm.call @say(%code) : (i32) -> ()
  llvm.return
}
llvm.func @undo_b() {
  %code = llvm.mlir.constant(66 : i32) : i32
  llvm.call @say(%code) : (i32) -> ()
  llvm.return
}
llvm.mlir.global_ctors ctors = [@b, @a], priorities = [200 : i32, 101 : i32], data = [#llvm.zero, #llvm.zero]
llvm.mlir.global_dtors dtors = [@undo_b, @undo_a], priorities = [200 : i32, 101 : i32], data = [#llvm.zero, #llvm.zero]

func.func @main() -> i32 {
  %cell = memref.get_global @without_value : memref<i32>
  %seven = memref.load %cell[] : memref<i32>
  %address = llvm.mlir.addressof @five : !llvm.ptr
  %five = llvm.load %address : !llvm.ptr -> i32
  %sum = arith.addi %seven, %five : i32
  return %sum : i32
}
