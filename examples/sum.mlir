// The sum of 0, 1, ..., 9999, which is 49995000. With --target=vulkan, @sum runs on the device.

func.func @sum(%terms: memref<10000xi32>, %total: memref<i32>)
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
  linalg.reduce { arith.addi } ins(%terms : memref<10000xi32>) outs(%total : memref<i32>) dimensions = [0]
  return
}

func.func @main() -> i32 {
  %terms = memref.alloca() : memref<10000xi32>
  affine.for %i = 0 to 10000 {
    %term = arith.index_cast %i : index to i32
    affine.store %term, %terms[%i] : memref<10000xi32>
  }
  %zero = arith.constant 0 : i32
  %total = memref.alloca() : memref<i32>
  memref.store %zero, %total[] : memref<i32>
  call @sum(%terms, %total) : (memref<10000xi32>, memref<i32>) -> ()
  %result = memref.load %total[] : memref<i32>
  return %result : i32
}
