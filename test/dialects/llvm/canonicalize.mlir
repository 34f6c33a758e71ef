// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @extract_finds_its_insert
// CHECK-NEXT: llvm.return %arg1
llvm.func @extract_finds_its_insert(%s: !llvm.struct<(i8, i8)>, %x: i8, %y: i8) -> i8 {
  %a = llvm.insertvalue %x, %s[0] : !llvm.struct<(i8, i8)>
  %b = llvm.insertvalue %y, %a[1] : !llvm.struct<(i8, i8)>
  %r = llvm.extractvalue %b[0] : !llvm.struct<(i8, i8)>
  llvm.return %r : i8
}

// CHECK-LABEL: @partly_overwritten_member_stays
// CHECK-NEXT: %[[NEW:.*]] = llvm.insertvalue
// CHECK-NEXT: llvm.extractvalue %[[NEW]][0]
llvm.func @partly_overwritten_member_stays(%s: !llvm.array<1 x array<2 x i8>>, %x: i8) -> !llvm.array<2 x i8> {
  %a = llvm.insertvalue %x, %s[0, 1] : !llvm.array<1 x array<2 x i8>>
  %r = llvm.extractvalue %a[0] : !llvm.array<1 x array<2 x i8>>
  llvm.return %r : !llvm.array<2 x i8>
}

// CHECK-LABEL: @only_small_indices_are_inlined
// CHECK: llvm.getelementptr %arg0[5, %{{.*}}]
llvm.func @only_small_indices_are_inlined(%p: !llvm.ptr) -> !llvm.ptr {
  %small = llvm.mlir.constant(5 : i64) : i64
  %large = llvm.mlir.constant(268435456 : i64) : i64
  %q = llvm.getelementptr %p[%small, %large] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<4 x i8>
  llvm.return %q : !llvm.ptr
}

// CHECK-LABEL: @cast_round_trip
// CHECK-NEXT: llvm.return %arg0
llvm.func @cast_round_trip(%x: f32) -> f32 {
  %bits = llvm.bitcast %x : f32 to i32
  %back = llvm.bitcast %bits : i32 to f32
  llvm.return %back : f32
}

// CHECK-LABEL: @a_slot_is_not_null
// CHECK-NEXT: llvm.mlir.constant(true)
llvm.func @a_slot_is_not_null(%n: i32) -> i1 {
  %null = llvm.mlir.zero : !llvm.ptr
  %p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  %r = llvm.icmp "ne" %null, %p : !llvm.ptr
  llvm.return %r : i1
}

// CHECK-LABEL: @volatile_load_stays
// CHECK-NEXT: llvm.load volatile
// CHECK-NEXT: llvm.return
llvm.func @volatile_load_stays(%p: !llvm.ptr) {
  %kept = llvm.load volatile %p : !llvm.ptr -> i8
  %dropped = llvm.load %p : !llvm.ptr -> i8
  llvm.return
}

// CHECK-LABEL: @element_of_sparse_constant
// CHECK-NEXT: llvm.mlir.constant(9 : i16)
llvm.func @element_of_sparse_constant() -> i16 {
  %table = llvm.mlir.constant(sparse<[[0], [2]], [8, 9]> : tensor<4xi16>) : !llvm.array<4 x i16>
  %r = llvm.extractvalue %table[2] : !llvm.array<4 x i16>
  llvm.return %r : i16
}

// CHECK-LABEL: @constant_of_another_shape_stays
// CHECK: llvm.extractvalue
llvm.func @constant_of_another_shape_stays() -> i8 {
  %table = llvm.mlir.constant(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>) : !llvm.array<3 x array<2 x i8>>
  %r = llvm.extractvalue %table[1, 0] : !llvm.array<3 x array<2 x i8>>
  llvm.return %r : i8
}
