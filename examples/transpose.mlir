// Each block of 2 x 2 threads turns one tile of a matrix over, through workgroup memory.
!matrix = memref<4x4xi32>
!tile = memref<2x2xi32, #gpu.address_space<workgroup>>

func.func @transpose(%in: !matrix, %out: !matrix) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c2, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c2, %sz = %c1) workgroup(%tile: !tile) {
    %column = gpu.global_id x
    %row = gpu.global_id y
    %read = memref.load %in[%row, %column] : !matrix
    memref.store %read, %tile[%ty, %tx] : !tile
    gpu.barrier
    %turned = memref.load %tile[%tx, %ty] : !tile
    %to_row = affine.apply affine_map<(block, thread) -> (block * 2 + thread)>(%bx, %ty)
    %to_column = affine.apply affine_map<(block, thread) -> (block * 2 + thread)>(%by, %tx)
    memref.store %turned, %out[%to_row, %to_column] : !matrix
    gpu.terminator
  }
  return
}

memref.global constant @numbers : !matrix = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %in = memref.get_global @numbers : !matrix
  %out = memref.alloca() : !matrix
  call @transpose(%in, %out) : (!matrix, !matrix) -> ()
  %first_row = vector.load %out[%c0, %c0] : !matrix, vector<4xi32>
  vector.print %first_row : vector<4xi32>
  return
}
