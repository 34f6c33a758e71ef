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
