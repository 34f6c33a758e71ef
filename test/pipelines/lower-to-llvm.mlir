// RUN: pyopt %s --lower-to-llvm --dump-pass-pipeline 2>&1 | filecheck %s

// CHECK:      lower-to-llvm chose
// CHECK-NOT:  bufferize
// CHECK:      convert-linalg-to-parallel-loops
// CHECK-NEXT: convert-std-to-llvm
// CHECK:      llvm.func @clear
// CHECK-NOT:  unrealized_conversion_cast
func.func @clear(%a: memref<?xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%a : memref<?xf32>)
  return
}
