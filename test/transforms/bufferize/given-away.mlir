// RUN: pyopt %s --one-shot-bufferize | pyopt-run -entry-point-result=i32 | filecheck %s

// The first buffer is still read, through a view, after the second fill of the same empty tensor.
// CHECK: 37
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %thirty = arith.constant 30 : i32
  %seven = arith.constant 7 : i32
  %empty = tensor.empty() : tensor<2xi32>
  %first = linalg.fill ins(%thirty : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  %buffer = bufferization.to_buffer %first : tensor<2xi32> to memref<2xi32>
  %view = memref.cast %buffer : memref<2xi32> to memref<?xi32>
  %second = linalg.fill ins(%seven : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  %a = memref.load %view[%c0] : memref<?xi32>
  %b = tensor.extract %second[%c0] : tensor<2xi32>
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}
