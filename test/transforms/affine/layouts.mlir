// RUN: pyopt %s --normalize-memrefs | filecheck %s
// RUN: sed '/^func.func @unknown/,$d' %s | pyopt-run --entry-point-result=i64 | filecheck %s --check-prefix=RUNS
// RUNS: 10

#tiles = affine_map<(i, j) -> (i floordiv 2, j floordiv 2, i mod 2, j mod 2)>

// CHECK-LABEL: @corner(%arg0: memref<2x2x2x2xi64>)
// CHECK:       affine.load %arg0[1, 1, 0, 1]
func.func private @corner(%m: memref<3x4xi64, #tiles>) -> i64 {
  %0 = affine.load %m[2, 3] : memref<3x4xi64, #tiles>
  return %0 : i64
}

// CHECK-LABEL: @main
// CHECK:       memref.alloc() : memref<2x2x2x2xi64>
// CHECK:       arith.constant 3 : index
func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : i64
  %m = memref.alloc() : memref<3x4xi64, #tiles>
  affine.store %c7, %m[2, 3] : memref<3x4xi64, #tiles>
  %rows = memref.dim %m, %c0 : memref<3x4xi64, #tiles>
  %count = arith.index_cast %rows : index to i64
  %element = call @corner(%m) : (memref<3x4xi64, #tiles>) -> i64
  %sum = arith.addi %element, %count : i64
  return %sum : i64
}

// CHECK-LABEL: @unknown(%arg0: memref<3x4xi64, #map
func.func @unknown(%m: memref<3x4xi64, #tiles>, %other: memref<3x4xi64>) {
  memref.copy %m, %other : memref<3x4xi64, #tiles> to memref<3x4xi64>
  return
}
