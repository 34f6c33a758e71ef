// Multiplies two 256 x 256 matrices and prints a corner of the product.
//
// A[i][k] = i + k and B[k][j] = k - j, so C[i][j] = 5559680 + 32640 * (i - j) - 256 * i * j.

#identity = affine_map<(i, j) -> (i, j)>

func.func private @printMemrefF32(memref<*xf32>)

func.func @matmul(%a: memref<256x256xf32> {llvm.noalias}, %b: memref<256x256xf32> {llvm.noalias},
                  %c: memref<256x256xf32> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<256x256xf32>)
  linalg.matmul ins(%a, %b : memref<256x256xf32>, memref<256x256xf32>) outs(%c : memref<256x256xf32>)
  return
}

func.func @main() {
  %a = memref.alloc() : memref<256x256xf32>
  %b = memref.alloc() : memref<256x256xf32>
  %c = memref.alloc() : memref<256x256xf32>
  linalg.generic {indexing_maps = [#identity, #identity], iterator_types = ["parallel", "parallel"]}
      outs(%a, %b : memref<256x256xf32>, memref<256x256xf32>) {
  ^bb0(%old_a: f32, %old_b: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %row = arith.index_cast %i : index to i32
    %column = arith.index_cast %j : index to i32
    %sum = arith.addi %row, %column : i32
    %difference = arith.subi %row, %column : i32
    %new_a = arith.sitofp %sum : i32 to f32
    %new_b = arith.sitofp %difference : i32 to f32
    linalg.yield %new_a, %new_b : f32, f32
  }

  call @matmul(%a, %b, %c) : (memref<256x256xf32>, memref<256x256xf32>, memref<256x256xf32>) -> ()

  %corner = memref.subview %c[0, 0] [2, 3] [1, 1] : memref<256x256xf32> to memref<2x3xf32, strided<[256, 1]>>
  %shown = memref.cast %corner : memref<2x3xf32, strided<[256, 1]>> to memref<*xf32>
  call @printMemrefF32(%shown) : (memref<*xf32>) -> ()
  memref.dealloc %a : memref<256x256xf32>
  memref.dealloc %b : memref<256x256xf32>
  memref.dealloc %c : memref<256x256xf32>
  return
}
