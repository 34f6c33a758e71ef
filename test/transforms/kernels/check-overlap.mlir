// RUN: pyopt %s --linalg-check-overlap | filecheck %s

// CHECK-LABEL: func.func @arguments
// CHECK:       scf.if
// CHECK-NEXT:    linalg.exp {pyopt.independent = true}
// CHECK-NEXT:  else
// CHECK-NEXT:    linalg.exp {pyopt.independent = false}
func.func @arguments(%x: memref<8xf32>, %y: memref<8xf32>) {
  linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
  return
}

// CHECK-LABEL: func.func @promised
// CHECK-NEXT:  linalg.exp ins
func.func @promised(%x: memref<8xf32>, %y: memref<8xf32> {llvm.noalias}) {
  linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
  return
}

// CHECK-LABEL: func.func private @all_callers_are_known
// CHECK-NEXT:  linalg.exp ins
func.func private @all_callers_are_known(%x: memref<8xf32>, %y: memref<8xf32>) {
  linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
  return
}

// CHECK-LABEL: func.func private @address_is_taken
// CHECK:       scf.if
func.func private @address_is_taken(%x: memref<8xf32>, %y: memref<8xf32>) {
  linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
  return
}

// CHECK-LABEL: func.func @part_of_an_allocation
// CHECK-NOT:   scf.if
func.func @part_of_an_allocation(%x: memref<8xf32>, %n: index, %v: f32) {
  %y = memref.alloc() : memref<8xf32>
  call @all_callers_are_known(%x, %y) : (memref<8xf32>, memref<8xf32>) -> ()
  call @address_is_taken(%x, %y) : (memref<8xf32>, memref<8xf32>) -> ()
  %f = func.constant @address_is_taken : (memref<8xf32>, memref<8xf32>) -> ()
  %table = memref.alloc(%n) : memref<8x?xf32>
  %part = memref.subview %table[0, 0] [4, 4] [2, 1] : memref<8x?xf32> to memref<4x4xf32, strided<[?, 1]>>
  linalg.fill ins(%v : f32) outs(%part : memref<4x4xf32, strided<[?, 1]>>)
  return
}

// CHECK-LABEL: func.func @no_test_for_padded_elements
// CHECK-NEXT:  linalg.add {pyopt.independent = false}
func.func @no_test_for_padded_elements(%x: memref<8xi24>, %y: memref<8xi24>) {
  linalg.add ins(%x, %x : memref<8xi24>, memref<8xi24>) outs(%y : memref<8xi24>)
  return
}
