// RUN: pyopt %s --convert-std-to-llvm=use-alloca | filecheck %s

// CHECK-LABEL: @dynamic
// CHECK-NOT:   llvm.alloca
// CHECK:       llvm.call @malloc
func.func @dynamic(%n: index) {
  %0 = memref.alloc(%n) : memref<?xi32>
  memref.dealloc %0 : memref<?xi32>
  return
}

// Together they would take more than 1 MiB.
// CHECK-LABEL: @several
// CHECK:       llvm.alloca
// CHECK-NOT:   llvm.alloca
// CHECK:       llvm.call @malloc
func.func @several(%x: i8, %i: index) {
  %0 = memref.alloc() : memref<600000xi8>
  memref.store %x, %0[%i] : memref<600000xi8>
  %1 = memref.alloc() : memref<600000xi8>
  memref.store %x, %1[%i] : memref<600000xi8>
  return
}

// What its callee takes counts too.
// CHECK-LABEL: @caller
// CHECK-NOT:   llvm.alloca
// CHECK:       llvm.call @malloc
func.func @caller(%x: i8, %i: index) {
  %0 = memref.alloc() : memref<600000xi8>
  call @several(%x, %i) : (i8, index) -> ()
  return
}

// So do the gaps between the elements.
// CHECK-LABEL: @sparse
// CHECK-NOT:   llvm.alloca
// CHECK:       llvm.call @malloc
func.func @sparse() {
  %0 = memref.alloc() : memref<100xi8, strided<[1000000]>>
  return
}

// CHECK-LABEL: @recursive
// CHECK-NOT:   llvm.alloca
// CHECK:       llvm.call @malloc
func.func @recursive(%again: i1) {
  %0 = memref.alloc() : memref<1000xi8>
  scf.if %again {
    func.call @recursive(%again) : (i1) -> ()
  }
  return
}
