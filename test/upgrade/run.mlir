// RUN: pyopt %s --convert-linalg-to-loops --convert-loop-to-std | pyopt-run | filecheck %s

#row = (i, j) -> (i)
#cell = (i, j) -> (i, j)
#row_sums = {args_in = 1, args_out = 1, fun = @add, indexing_maps = [#cell, #row],
             iterator_types = ["parallel", "reduction"]}

func @print_memref_f32(memref<*xf32>)

func @add(%x: f32, %total: f32) -> f32 {
  %sum = addf %total, %x : f32
  return %sum : f32
}

// CHECK: [6, 8]
func @main() {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %two = constant 2.0 : f32
  %four = constant 4.0 : f32
  %cells = alloc() : memref<2x2xf32>
  %sums = alloc() : memref<2xf32>
  linalg.fill(%cells, %two) : memref<2x2xf32>, f32
  linalg.fill(%sums, %two) : memref<2xf32>, f32
  store %four, %cells[%c1, %c0] : memref<2x2xf32>
  linalg.generic #row_sums %cells, %sums : memref<2x2xf32>, memref<2xf32>
  %any = memref_cast %sums : memref<2xf32> to memref<*xf32>
  call @print_memref_f32(%any) : (memref<*xf32>) -> ()
  return
}
