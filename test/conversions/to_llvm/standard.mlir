// RUN: pyopt %s --convert-std-to-llvm 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix=WARNING < %t
// RUN: pyopt %s --convert-std-to-llvm=use-bare-ptr | filecheck %s --check-prefix=BARE
// RUN: pyopt %s --convert-std-to-llvm="use-alloca use-bare-ptr" | filecheck %s --check-prefix=STACK
// RUN: pyopt %s --convert-std-to-llvm="data-layout=e-p:32:32 emit-c-wrappers" | filecheck %s --check-prefix=SMALL

// SMALL: llvm.data_layout = "e-p:32:32"

// BARE: llvm.func @library(i64, !llvm.ptr)
func.func private @library(memref<*xf32>)

// CHECK-LABEL: @noalias_is_kept(%arg0: !llvm.ptr, %arg1: !llvm.ptr {llvm.noalias}, %arg2: i64,
// BARE-LABEL: @noalias_is_kept(%arg0: !llvm.ptr {llvm.noalias}, %arg1: i64)
// BARE-NEXT: llvm.getelementptr inbounds|nuw %arg0[%arg1]
// BARE-NEXT: llvm.load
// BARE-NEXT: llvm.return
// SMALL: @_mlir_ciface_noalias_is_kept(%arg0: !llvm.ptr, %arg1: i32)
func.func @noalias_is_kept(%m: memref<4xf32> {llvm.noalias}, %i: index) -> f32 {
  %x = memref.load %m[%i] : memref<4xf32>
  return %x : f32
}

// CHECK-LABEL: @freeing_breaks_noalias(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64,
// WARNING: 'llvm.noalias' is dropped from argument 0
func.func @freeing_breaks_noalias(%m: memref<4xf32> {llvm.noalias}) {
  memref.dealloc %m : memref<4xf32>
  return
}

// CHECK-LABEL: @cast_in_a_loop_reuses_its_slot
// CHECK: llvm.alloca
// CHECK: llvm.br
// CHECK-NOT: llvm.alloca
// CHECK: llvm.call @library
func.func @cast_in_a_loop_reuses_its_slot(%m: memref<4xf32>) {
  affine.for %i = 0 to 1000000 {
    %any = memref.cast %m : memref<4xf32> to memref<*xf32>
    func.call @library(%any) : (memref<*xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @strided_copy_needs_no_library
// CHECK-NOT: llvm.call
// CHECK: llvm.store
func.func @strided_copy_needs_no_library(%from: memref<4xf32, strided<[2]>>, %to: memref<4xf32>) {
  memref.copy %from, %to : memref<4xf32, strided<[2]>> to memref<4xf32>
  return
}

// STACK-LABEL: @scratch_goes_on_the_stack
// STACK: llvm.alloca
// STACK: llvm.br
// STACK-NOT: llvm.call
// STACK: llvm.return
func.func @scratch_goes_on_the_stack(%x: f32) {
  affine.for %i = 0 to 100 {
    %scratch = memref.alloc() : memref<100xf32>
    affine.store %x, %scratch[%i] : memref<100xf32>
    memref.dealloc %scratch : memref<100xf32>
  }
  return
}

// STACK-LABEL: @returned_view_stays_on_the_heap
// STACK: llvm.call @malloc
func.func @returned_view_stays_on_the_heap() -> memref<4xf32> {
  %m = memref.alloc() : memref<2x2xf32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  return %flat : memref<4xf32>
}

// STACK-LABEL: @buffer_given_away_stays_on_the_heap
// STACK: llvm.call @malloc
func.func @buffer_given_away_stays_on_the_heap() {
  %m = memref.alloc() : memref<4xf32>
  call @freeing_breaks_noalias(%m) : (memref<4xf32>) -> ()
  return
}
