// Equal indices are printed as one number. That reads back.
// RUN: pyopt %s | pyopt | filecheck %s

// CHECK: sparse<1, [8, 9]> : tensor<4x4xi16>
module attributes {a.value = sparse<[[1, 1], [1, 1]], [8, 9]> : tensor<4x4xi16>} {}
