// A C program calls an emitted object through bare pointers, through a C wrapper, and with an unranked memref.
// REQUIRES: cc
// RUN: pyopt %s --convert-std-to-llvm | pyopt-translate --emit=obj -o %t.o
// RUN: cc %S/Inputs/caller.c %t.o -o %t && %t | filecheck %s
// RUN: pyopt-translate %s --emit=shared -O1 -o %t.so
// RUN: cc %S/Inputs/caller.c %t.so -o %t && %t | filecheck %s

// CHECK: bare: 40
func.func @last(%a: memref<4xi32>) -> i32 attributes {llvm.bareptr} {
  %three = arith.constant 3 : index
  %value = memref.load %a[%three] : memref<4xi32>
  return %value : i32
}

// CHECK-NEXT: wrapper: 20 + 40 = 60
func.func @sum(%a: memref<?xi32, strided<[?], offset: ?>>) -> i32 attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0 : index
  %none = arith.constant 0 : i32
  %length = memref.dim %a, %zero : memref<?xi32, strided<[?], offset: ?>>
  %total = affine.for %i = 0 to %length iter_args(%so_far = %none) -> i32 {
    %value = memref.load %a[%i] : memref<?xi32, strided<[?], offset: ?>>
    %next = arith.addi %so_far, %value : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// CHECK-NEXT: Unranked Memref base@ = {{.*}} rank = 1 offset = 1 sizes = [2] strides = [2]
// CHECK-NEXT: [20, 40]
// CHECK-NEXT: rank: 1
func.func private @printMemrefI32(memref<*xi32>)
func.func @show(%a: memref<*xi32>) -> index {
  call @printMemrefI32(%a) : (memref<*xi32>) -> ()
  %rank = memref.rank %a : memref<*xi32>
  return %rank : index
}
