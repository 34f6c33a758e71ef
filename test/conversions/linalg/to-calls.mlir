// RUN: pyopt %s --convert-linalg-to-std --split-input-file --verify-diagnostics | filecheck %s

// CHECK: func.func private @linalg_fill_f32_view2xsxf32as3(f32, memref<2x?xf32, strided<[?, ?], offset: ?>, 3>)
// CHECK-SAME: llvm.emit_c_interface
// CHECK-NEXT: @twice
// CHECK: call @linalg_fill_f32_view2xsxf32as3(%arg0, %cast)
// CHECK: call @linalg_fill_f32_view2xsxf32as3(
func.func @twice(%x: f32, %out: memref<2x?xf32, 3>) {
  linalg.fill ins(%x : f32) outs(%out : memref<2x?xf32, 3>)
  linalg.fill ins(%x : f32) outs(%out : memref<2x?xf32, 3>)
  return
}

// -----

func.func @on_tensors(%x: f32, %out: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{failed to legalize operation 'linalg.fill'}}
  %0 = linalg.fill ins(%x : f32) outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
