// RUN: pyopt %s --empty-tensor-to-alloc-tensor | filecheck %s

// CHECK: bufferization.alloc_tensor(%arg0) : tensor<?x2xf32>
func.func @sizes_carry_over(%n: index) -> tensor<?x2xf32> {
  %0 = tensor.empty(%n) : tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
