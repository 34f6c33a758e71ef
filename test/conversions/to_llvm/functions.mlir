// RUN: pyopt %s --convert-func-to-llvm --convert-cf-to-llvm --reconcile-unrealized-casts | filecheck %s

// CHECK-LABEL: llvm.func @memref_is_passed_in_parts
// CHECK-SAME: (!llvm.ptr, !llvm.ptr, i64, i64, i64) -> !llvm.struct<(i64, f32)>
func.func private @memref_is_passed_in_parts(memref<?xf32>) -> (index, f32)

// CHECK-LABEL: llvm.func @block_arguments_follow_branches
// CHECK: llvm.br ^[[NEXT:.*]](%arg0 : i64)
// CHECK: ^[[NEXT]](%[[I:.*]]: i64)
// CHECK: llvm.return %[[I]]
func.func @block_arguments_follow_branches(%i: index) -> index {
  cf.br ^next(%i : index)
^next(%j: index):
  return %j : index
}

// CHECK-LABEL: llvm.func @_mlir_ciface_wrapped(%arg0: !llvm.ptr, %arg1: !llvm.ptr)
// CHECK: llvm.load %arg1
// CHECK: %[[RESULT:.*]] = llvm.call @wrapped
// CHECK: llvm.store %[[RESULT]], %arg0
func.func @wrapped(%m: memref<f32>) -> memref<f32> attributes {llvm.emit_c_interface} {
  return %m : memref<f32>
}

// CHECK: func.func private @tensors_stay
func.func private @tensors_stay(tensor<2xf32>)
