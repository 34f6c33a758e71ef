// RUN: pyopt %s --linalg-tile-transposes=vector-bits=128 | filecheck %s

// CHECK-LABEL:   func.func @transpose
// CHECK-COUNT-4: vector.load %arg0
// CHECK-COUNT-8: vector.shuffle
// CHECK:         vector.store {{.*}}, %arg1
func.func @transpose(%x: memref<32x64xf32>, %y: memref<64x32xf32>) {
  linalg.transpose ins(%x : memref<32x64xf32>) outs(%y : memref<64x32xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: func.func @rows_in_order
// CHECK:       vector.shuffle
// CHECK:       arith.addf {{.*}} : vector<4xf32>
func.func @rows_in_order(%a: memref<?x?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.matvec ins(%a, %x : memref<?x?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// CHECK-LABEL: func.func @rows_in_any_order
// CHECK-NEXT:  linalg.matvec
func.func @rows_in_any_order(%a: memref<?x?xi32>, %x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.matvec ins(%a, %x : memref<?x?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
  return
}
