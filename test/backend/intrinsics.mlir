// RUN: pyopt %s | pyopt-translate --mlir-to-llvmir | filecheck %s

// CHECK-LABEL: @coroutine
llvm.func @coroutine(%memory: !llvm.ptr, %flag: i1) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.none : !llvm.token
  // CHECK: call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %id = llvm.intr.coro.id %zero, %null, %null, %null : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  // CHECK: call i64 @llvm.coro.size.i64()
  %size = llvm.intr.coro.size : i64
  // CHECK: call ptr @llvm.coro.begin(token
  %handle = llvm.intr.coro.begin %id, %memory : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  // CHECK: call i8 @llvm.coro.suspend(token none, i1
  %state = llvm.intr.coro.suspend %none, %flag : i8
  // CHECK: call void @llvm.coro.resume(ptr
  llvm.intr.coro.resume %handle : !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @annotations
llvm.func @annotations(%value: i16, %text: !llvm.ptr, %line: i32) {
  // CHECK: call i16 @llvm.annotation.i16.p0(
  %same = "llvm.intr.annotation"(%value, %text, %text, %line) : (i16, !llvm.ptr, !llvm.ptr, i32) -> i16
  // CHECK: call void @llvm.var.annotation.p0.p0(
  "llvm.intr.var.annotation"(%text, %text, %text, %line, %text) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  llvm.return
}

// CHECK-LABEL: @predicated
llvm.func @predicated(%p: !llvm.ptr, %mask: vector<4xi1>, %n: i32, %start: f32) {
  // CHECK: call <4 x i8> @llvm.experimental.vp.strided.load.v4i8.p0.i32(
  %bytes = "llvm.intr.experimental.vp.strided.load"(%p, %n, %mask, %n) : (!llvm.ptr, i32, vector<4xi1>, i32) -> vector<4xi8>
  // CHECK: call <4 x i8> @llvm.vp.mul.v4i8(
  %squares = "llvm.intr.vp.mul"(%bytes, %bytes, %mask, %n) : (vector<4xi8>, vector<4xi8>, vector<4xi1>, i32) -> vector<4xi8>
  // CHECK: call <4 x float> @llvm.vp.uitofp.v4f32.v4i8(
  %floats = "llvm.intr.vp.uitofp"(%squares, %mask, %n) : (vector<4xi8>, vector<4xi1>, i32) -> vector<4xf32>
  // CHECK: call float @llvm.vp.reduce.fadd.v4f32(
  %sum = "llvm.intr.vp.reduce.fadd"(%start, %floats, %mask, %n) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  // CHECK: call void @llvm.vp.store.v4f32.p0(
  "llvm.intr.vp.store"(%floats, %p, %mask, %n) : (vector<4xf32>, !llvm.ptr, vector<4xi1>, i32) -> ()
  llvm.return
}
