// RUN: pyopt %s --linalg-approximate-math | filecheck %s

// CHECK-LABEL: func.func @many
// CHECK-NOT:   math.exp
// CHECK:       arith.bitcast
func.func @many(%x: memref<?xf32>) {
  linalg.map { math.exp } ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}

// CHECK-LABEL: func.func @few_or_double
// CHECK-COUNT-2: math.exp
func.func @few_or_double(%x: memref<8xf32>, %y: memref<?xf64>) {
  linalg.map { math.exp } ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
  linalg.map { math.exp } ins(%y : memref<?xf64>) outs(%y : memref<?xf64>)
  return
}
