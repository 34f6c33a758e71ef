// RUN: pyopt-translate %s --mlir-to-llvmir | filecheck %s

// CHECK: %node = type { ptr, i32 }
// CHECK: @"a \22quoted\22 name" = internal constant [3 x i8] c"%\0A\00"
llvm.mlir.global internal constant @"a \"quoted\" name"("%\0A\00")

// CHECK: @grid = global [2 x [2 x half]] {{.}}[2 x half] [half 0xH3C00, half 0xH4000], [2 x half] zeroinitializer]
llvm.mlir.global @grid(dense<[[1.0, 2.0], [0.0, 0.0]]> : tensor<2x2xf16>) : !llvm.array<2 x array<2 x f16>>

// CHECK: @cycle = global %node { ptr @cycle, i32 7 }
llvm.mlir.global @cycle() : !llvm.struct<"node", (ptr, i32)> {
  %self = llvm.mlir.addressof @cycle : !llvm.ptr
  %seven = llvm.mlir.constant(7 : i32) : i32
  %0 = llvm.mlir.poison : !llvm.struct<"node", (ptr, i32)>
  %1 = llvm.insertvalue %self, %0[0] : !llvm.struct<"node", (ptr, i32)>
  %2 = llvm.insertvalue %seven, %1[1] : !llvm.struct<"node", (ptr, i32)>
  llvm.return %2 : !llvm.struct<"node", (ptr, i32)>
}

// CHECK-LABEL: define i32 @two_edges_to_one_block(
// CHECK:       br i1 %0, label %[[JOIN:[0-9]+]], label %[[DETOUR:[0-9]+]]
// CHECK:       phi i32 [ %[[PASSED:[0-9]+]], %[[DETOUR]] ], [ %1, %{{[0-9]+}} ]
// CHECK:       %[[PASSED]] = phi i32 [ %2,
llvm.func @two_edges_to_one_block(%flag: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %flag, ^join(%a : i32), ^join(%b : i32)
^join(%chosen: i32):
  llvm.return %chosen : i32
}

// CHECK-LABEL: define float @flags(ptr noalias %0, i64 %1)
// CHECK-NEXT:  add nuw nsw i64
// CHECK-NEXT:  getelementptr inbounds float
// CHECK-NEXT:  load volatile float, ptr %{{.*}}, align 16
// CHECK-NEXT:  call nnan float @llvm.sqrt.f32(
llvm.func @flags(%data: !llvm.ptr {llvm.noalias}, %i: i64) -> f32 {
  %twice = llvm.add %i, %i overflow<nsw, nuw> : i64
  %address = llvm.getelementptr inbounds %data[%twice] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %value = llvm.load volatile %address {alignment = 16} : !llvm.ptr -> f32
  %root = llvm.intr.sqrt(%value) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> f32
  llvm.return %root : f32
}
