// RUN: pyopt %s --canonicalize=region-simplify=aggressive | filecheck %s

func.func private @use_number(i32)
func.func private @use_buffer(memref<f32>)

// CHECK-LABEL: @differences_become_arguments
// CHECK: llvm.cond_br %arg0, ^bb1(%arg1 : i32), ^bb1(%arg2 : i32)
func.func @differences_become_arguments(%c: i1, %a: i32, %b: i32) {
  llvm.cond_br %c, ^left, ^right
^left:
  call @use_number(%a) : (i32) -> ()
  return
^right:
  call @use_number(%b) : (i32) -> ()
  return
}

// CHECK-LABEL: @not_if_the_branch_cannot_pass_them
// CHECK: llvm.cond_br %arg0, ^bb1, ^bb2
func.func @not_if_the_branch_cannot_pass_them(%c: i1, %a: memref<f32>, %b: memref<f32>) {
  llvm.cond_br %c, ^left, ^right
^left:
  call @use_buffer(%a) : (memref<f32>) -> ()
  return
^right:
  call @use_buffer(%b) : (memref<f32>) -> ()
  return
}
