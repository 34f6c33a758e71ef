// RUN: pyopt %s --inline | filecheck %s
// RUN: pyopt %s --inline | pyopt-run | filecheck %s --check-prefix=RESULT

llvm.func @overwrite(%copy: !llvm.ptr {llvm.byval = i32}) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.store volatile %zero, %copy : i32, !llvm.ptr
  llvm.return
}

llvm.func @scratch(%size: i32) {
  %bytes = llvm.alloca %size x i8 : (i32) -> !llvm.ptr
  llvm.store volatile %size, %bytes : i32, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @main(
// CHECK:     llvm.intr.memcpy
// CHECK:     %[[STACK:.*]] = llvm.intr.stacksave
// CHECK:     llvm.intr.stackrestore %[[STACK]]
// CHECK-NOT: llvm.call
// RESULT: 64
llvm.func @main() -> i32 {
  %number = llvm.mlir.constant(64 : i32) : i32
  %cell = llvm.alloca %number x i32 : (i32) -> !llvm.ptr
  llvm.store %number, %cell : i32, !llvm.ptr
  llvm.call @overwrite(%cell) : (!llvm.ptr) -> ()
  %kept = llvm.load %cell : !llvm.ptr -> i32
  llvm.call @scratch(%kept) : (i32) -> ()
  llvm.return %kept : i32
}

// CHECK-LABEL: @anything(
llvm.func @anything() attributes {no_inline} {
  llvm.return
}

llvm.func @publish(%kept: !llvm.ptr {llvm.noalias}, %given: !llvm.ptr {llvm.noalias}) {
  llvm.store %given, %kept : !llvm.ptr, !llvm.ptr
  llvm.call @anything() : () -> ()
  llvm.return
}

// CHECK-LABEL: @scopes(
// CHECK-NEXT: noalias.scope.decl #[[KEPT:.*]]
// CHECK-NEXT: noalias.scope.decl #[[GIVEN:.*]]
// CHECK-NEXT: llvm.store {{.*}} {alias_scopes = [#[[KEPT]]], noalias_scopes = [#[[GIVEN]]]}
// CHECK-NEXT: llvm.call @anything() {noalias_scopes = [#[[KEPT]]]}
llvm.func @scopes(%a: !llvm.ptr, %b: !llvm.ptr) {
  llvm.call @publish(%a, %b) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
