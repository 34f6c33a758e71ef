// RUN: pyopt %s --mem2reg --split-input-file | filecheck %s

// CHECK-LABEL: @stores_meet_in_an_argument
// CHECK: llvm.cond_br %arg0, ^{{.*}}, ^[[JOIN:.*]](%arg1 : i32)
// CHECK: llvm.br ^[[JOIN]](%arg2 : i32)
// CHECK: ^[[JOIN]](%[[X:.*]]: i32)
// CHECK-NEXT: llvm.return %[[X]]
llvm.func @stores_meet_in_an_argument(%c: i1, %a: i32, %b: i32) -> i32 {
  %p = llvm.alloca %a x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  llvm.store %a, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^change, ^join
^change:
  llvm.store %b, %p : i32, !llvm.ptr
  llvm.br ^join
^join:
  %x = llvm.load %p : !llvm.ptr -> i32
  llvm.return %x : i32
}

// CHECK-LABEL: @partial_store_keeps_the_merged_rest
// CHECK: ^bb2(%[[OLD:[0-9]+]]: i16)
// CHECK: %[[MASK:.*]] = llvm.mlir.constant(-256 : i16)
// CHECK: llvm.and %[[OLD]], %[[MASK]]
llvm.func @partial_store_keeps_the_merged_rest(%c: i1, %a: i16, %b: i8) -> i16 {
  %p = llvm.alloca %a x i16 : (i16) -> !llvm.ptr
  llvm.cond_br %c, ^set, ^join
^set:
  llvm.store %a, %p : i16, !llvm.ptr
  llvm.br ^join
^join:
  llvm.store %b, %p : i8, !llvm.ptr
  %x = llvm.load %p : !llvm.ptr -> i16
  llvm.return %x : i16
}

// CHECK-LABEL: @slot_behind_a_promoted_pointer
// CHECK-NEXT: llvm.return %arg0
llvm.func @slot_behind_a_promoted_pointer(%a: i32) -> i32 {
  %p = llvm.alloca %a x i32 : (i32) -> !llvm.ptr
  %pp = llvm.alloca %a x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %p, %pp : !llvm.ptr, !llvm.ptr
  %q = llvm.load %pp : !llvm.ptr -> !llvm.ptr
  llvm.store %a, %q : i32, !llvm.ptr
  %x = llvm.load %p : !llvm.ptr -> i32
  llvm.return %x : i32
}

// CHECK-LABEL: @blocked_slot_is_untouched
// CHECK-NEXT: llvm.alloca
// CHECK-NEXT: llvm.intr.lifetime.start
// CHECK-NEXT: llvm.load volatile
llvm.func @blocked_slot_is_untouched(%n: i32) -> i32 {
  %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %p : !llvm.ptr
  %x = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.return %x : i32
}

// -----

// CHECK-LABEL: @big_endian_load_takes_the_high_bits
// CHECK: %[[SHIFT:.*]] = llvm.mlir.constant(24 : i32)
// CHECK: llvm.lshr %arg0, %[[SHIFT]]
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  llvm.func @big_endian_load_takes_the_high_bits(%a: i32) -> i8 {
    %p = llvm.alloca %a x i32 : (i32) -> !llvm.ptr
    llvm.store %a, %p : i32, !llvm.ptr
    %x = llvm.load %p : !llvm.ptr -> i8
    llvm.return %x : i8
  }
}

// -----

// CHECK-LABEL: @no_cast_to_a_type_that_llvm_lacks
// CHECK-NEXT: llvm.alloca
llvm.func @no_cast_to_a_type_that_llvm_lacks(%x: i32) -> i32 {
  %slot = llvm.alloca %x x ui32 : (i32) -> !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  %y = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %y : i32
}

// -----

// CHECK-LABEL: @an_unused_slot_stays
// CHECK: memref.alloca
func.func @an_unused_slot_stays() {
  %slot = memref.alloca() : memref<f32>
  return
}
