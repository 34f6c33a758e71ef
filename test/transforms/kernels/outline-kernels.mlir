// RUN: pyopt %s --linalg-outline-kernels | filecheck %s

// CHECK:       func.func private @[[ABS:.*]](%arg0: memref<999xf32>, %arg1: memref<999xf32> {llvm.noalias})
// CHECK-NEXT:    linalg.abs
// CHECK-LABEL: func.func @layers
// CHECK:         call @[[ABS]](%arg0,
// CHECK-NEXT:    call @[[ABS]](%arg0,
// CHECK-NEXT:    call @layers_kernel_0(%arg0,
// CHECK-NEXT:    linalg.exp
func.func @layers(%x: memref<999xf32>, %small: memref<4xf32>) {
  %a = memref.alloc() : memref<999xf32>
  %b = memref.alloc() : memref<999xf32>
  linalg.abs ins(%x : memref<999xf32>) outs(%a : memref<999xf32>)
  linalg.abs ins(%x : memref<999xf32>) outs(%b : memref<999xf32>)
  linalg.exp ins(%x : memref<999xf32>) outs(%b : memref<999xf32>)
  linalg.exp ins(%small : memref<4xf32>) outs(%small : memref<4xf32>)
  return
}
