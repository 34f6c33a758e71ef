// RUN: pyopt %s --sroa | filecheck %s
// RUN: pyopt %s --sroa=max-elements=2 | filecheck %s --check-prefix=TWO
// RUN: pyopt %s --sroa=max-elements=1000 | filecheck %s --check-prefix=MANY

// CHECK-LABEL: @only_used_parts_remain
// CHECK-NEXT: llvm.mlir.constant
// CHECK-NEXT: %[[P:.*]] = llvm.alloca %0 x f64
// CHECK-NEXT: llvm.load %[[P]]
// TWO-LABEL: @only_used_parts_remain
// TWO-NEXT: llvm.mlir.constant
// TWO-NEXT: llvm.alloca %0 x !llvm.array<3 x f64>
llvm.func @only_used_parts_remain() -> f64 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.struct<(i8, array<3 x f64>)> : (i32) -> !llvm.ptr
  %q = llvm.getelementptr %p[0, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, array<3 x f64>)>
  %x = llvm.load %q : !llvm.ptr -> f64
  llvm.return %x : f64
}

// CHECK-LABEL: @copy_is_split_by_offsets
// CHECK: %[[FROM:.*]] = llvm.getelementptr %arg0[0, 1]
// CHECK: "llvm.intr.memcpy.inline"(%{{.*}}, %[[FROM]]) <{isVolatile = false, len = 4 : i64}>
llvm.func @copy_is_split_by_offsets(%from: !llvm.ptr) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%p, %from) <{isVolatile = false, len = 8}> : (!llvm.ptr, !llvm.ptr) -> ()
  %q = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %x = llvm.load %q : !llvm.ptr -> i32
  llvm.return %x : i32
}

// CHECK-LABEL: @load_across_two_fields_blocks
// CHECK-NEXT: llvm.mlir.constant
// CHECK-NEXT: llvm.alloca %0 x !llvm.struct<(i16, i16)>
llvm.func @load_across_two_fields_blocks() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.struct<(i16, i16)> : (i32) -> !llvm.ptr
  %x = llvm.load %p : !llvm.ptr -> i32
  llvm.return %x : i32
}

// CHECK-LABEL: @escaping_field_blocks
// CHECK-NEXT: llvm.mlir.constant
// CHECK-NEXT: llvm.alloca %0 x !llvm.struct<(i64, i64)>
llvm.func @escaping_field_blocks(%out: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.struct<(i64, i64)> : (i32) -> !llvm.ptr
  %q = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i64)>
  llvm.store %q, %out : !llvm.ptr, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @long_array_needs_the_option
// CHECK: memref.alloca() : memref<10x10xf32>
// MANY-LABEL: @long_array_needs_the_option
// MANY: memref.alloca() : memref<f32>
func.func @long_array_needs_the_option() -> f32 {
  %i = arith.constant 9 : index
  %m = memref.alloca() : memref<10x10xf32>
  %x = memref.load %m[%i, %i] : memref<10x10xf32>
  return %x : f32
}

// CHECK-LABEL: @several_aggregates_stay
// CHECK-NEXT: llvm.alloca %arg0 x !llvm.struct<(i8, i8)>
llvm.func @several_aggregates_stay(%n: i32) -> i8 {
  %p = llvm.alloca %n x !llvm.struct<(i8, i8)> : (i32) -> !llvm.ptr
  %x = llvm.load %p : !llvm.ptr -> i8
  llvm.return %x : i8
}
