// RUN: pyopt-run %s --profile --threads=2 2>&1 | filecheck %s
// RUN: pyopt-run %s --profile -O0 --threads=1 2>&1 | filecheck %s

// CHECK:     6.000000e+02
// CHECK:     ms share runs op
func.func private @multiply(%a: memref<200x200xf32>, %c: memref<200x200xf32>) {
  // CHECK-DAG: % 3 {{.*}}profile.mlir:8:3: linalg.matmul
  linalg.matmul ins(%a, %a : memref<200x200xf32>, memref<200x200xf32>) outs(%c : memref<200x200xf32>)
  return
}

// CHECK-DAG: % 1 {{.*}}: @main, the rest
func.func @main() -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %a = memref.alloc() : memref<200x200xf32>
  %c = memref.alloc() : memref<200x200xf32>
  // CHECK-DAG: % 1 {{.*}}:3: affine.for
  affine.for %i = 0 to 200 {
    affine.for %j = 0 to 200 {
      affine.store %zero, %c[%i, %j] : memref<200x200xf32>
    }
  }
  affine.for %round = 0 to 3 {
    // CHECK-DAG: % 3 {{.*}}:5: linalg.fill
    linalg.fill ins(%one : f32) outs(%a : memref<200x200xf32>)
    func.call @multiply(%a, %c) : (memref<200x200xf32>, memref<200x200xf32>) -> ()
  }
  %0 = affine.load %c[7, 7] : memref<200x200xf32>
  return %0 : f32
}
// CHECK:     100% in all
