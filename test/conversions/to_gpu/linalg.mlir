// RUN: pyopt %s --convert-linalg-to-gpu=trust-callers | filecheck %s
// RUN: pyopt %s --convert-linalg-to-gpu | filecheck %s --check-prefix=WARY

// CHECK-LABEL: @product
// CHECK: gpu.launch {{.*}} workgroup(%{{.*}} : memref<16x32xf32, #gpu.address_space<workgroup>>,
// CHECK-COUNT-2: gpu.barrier
// WARY: linalg.matmul
func.func @product(%a: memref<40x50xf32>, %b: memref<50x60xf32>, %c: memref<40x60xf32>) {
  linalg.matmul ins(%a, %b : memref<40x50xf32>, memref<50x60xf32>) outs(%c : memref<40x60xf32>)
  return
}

// CHECK-LABEL: @long_sum
// CHECK: gpu.all_reduce add
// CHECK: gpu.launch
func.func @long_sum(%terms: memref<100000xi32>, %total: memref<i32>) {
  linalg.reduce { arith.addi } ins(%terms : memref<100000xi32>) outs(%total : memref<i32>) dimensions = [0]
  return
}

// CHECK-LABEL: @in_place
// CHECK: gpu.launch
// CHECK: arith.negf
// WARY-LABEL: @in_place
// WARY: gpu.launch
func.func @in_place(%row: memref<?xf32>) {
  linalg.negf ins(%row : memref<?xf32>) outs(%row : memref<?xf32>)
  return
}

// CHECK-LABEL: @no_such_type
// CHECK-NEXT: linalg.negf
func.func @no_such_type(%row: memref<?xbf16>) {
  linalg.negf ins(%row : memref<?xbf16>) outs(%row : memref<?xbf16>)
  return
}
