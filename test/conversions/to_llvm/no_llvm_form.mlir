// RUN: pyopt %s --convert-func-to-llvm --convert-arith-to-llvm | filecheck %s

// CHECK: func.func private @function_by_value
func.func private @function_by_value(!llvm.func<void ()>)

// CHECK: func.func private @memory_space_beyond_32_bits
func.func private @memory_space_beyond_32_bits(memref<f32, 4294967296>)

// CHECK-LABEL: @constant_buffer
// CHECK-NEXT: arith.constant
func.func @constant_buffer() {
  %buffer = arith.constant dense<1.0> : memref<2xf32>
  return
}

// CHECK-LABEL: llvm.func @address_of_function_that_stays
// CHECK-NEXT: func.constant @function_by_value
func.func @address_of_function_that_stays() {
  %address = func.constant @function_by_value : (!llvm.func<void ()>) -> ()
  return
}

// CHECK-LABEL: @body_of_named_op
// CHECK: linalg.dot
func.func @body_of_named_op(%row: memref<4xf32>, %sum: memref<f32>) {
  linalg.dot ins(%row, %row : memref<4xf32>, memref<4xf32>) outs(%sum : memref<f32>)
  return
}
