// RUN: pyopt %s --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @wrapped(
// CHECK-NEXT: %0 = llvm.extractvalue %arg0[0] : !llvm.struct<(i64, array<2 x ptr>)>
// CHECK-NEXT: %1 = llvm.getelementptr %arg1[%arg2] : (!llvm.ptr, i64) -> !llvm.ptr, vector<4xf64>
// CHECK-NEXT: %2 = llvm.load %1 : !llvm.ptr -> vector<4xf64>
// CHECK-NEXT: llvm.return
llvm.func @wrapped(%s: !llvm<"{ i64, [2 x float*] }">, %p: !llvm<"<4 x double>*">, %i: !llvm.i64) {
  %n = llvm.extractvalue %s[0 : i32] : !llvm<"{ i64, [2 x float*] }">
  %q = llvm.getelementptr %p[%i] : (!llvm<"<4 x double>*">, !llvm.i64) -> !llvm<"<4 x double>*">
  %v = llvm.load %q : !llvm<"<4 x double>*">
  llvm.return
}

// CHECK-LABEL: @typed_pointers(
// CHECK-NEXT: %0 = llvm.mlir.constant(0 : i32) : i32
// CHECK-NEXT: %1 = llvm.getelementptr %arg0[%0, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, ptr<1>)>
// CHECK-NEXT: llvm.store %0, %1 : i32, !llvm.ptr
// CHECK-NEXT: %2 = llvm.mlir.zero : !llvm.ptr<3>
// CHECK-NEXT: llvm.call %arg1(%0) : !llvm.ptr, (i32) -> ()
// CHECK-NEXT: llvm.return
llvm.func @typed_pointers(%p: !llvm.ptr<struct<(i32, ptr<f32, 1>)>>, %f: !llvm.ptr<func<void (i32)>>) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %field = llvm.getelementptr %p[%zero, %zero] : (!llvm.ptr<struct<(i32, ptr<f32, 1>)>>, i32, i32) -> !llvm.ptr<i32>
  llvm.store %zero, %field : !llvm.ptr<i32>
  %null = llvm.mlir.null : !llvm.ptr<i8, 3>
  llvm.call %f(%zero) : (i32) -> ()
  llvm.return
}
