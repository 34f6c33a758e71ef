// RUN: pyopt %s --linalg-fuse-rows | filecheck %s

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>

// The sums of sixteen rows lie on the stack.
// CHECK-LABEL: func.func @centre
// CHECK:       scf.parallel {{.*}} to (%c64{{.*}}) step (%c16)
// CHECK:       memref.alloca() {{.*}} : memref<16xf32>
// CHECK:       linalg.fill
// CHECK:       linalg.reduce
// CHECK:       linalg.generic
// CHECK:       scf.reduce
// CHECK-NOT:   memref.dealloc
func.func @centre(%x: memref<64x64xf32>, %zero: f32) -> memref<64x64xf32> {
  %sums = memref.alloc() : memref<64xf32>
  %y = memref.alloc() : memref<64x64xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<64xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<64x64xf32>) outs(%sums : memref<64xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sums : memref<64x64xf32>, memref<64xf32>) outs(%y : memref<64x64xf32>) {
  ^bb0(%each: f32, %sum: f32, %old: f32):
    %0 = arith.subf %each, %sum : f32
    linalg.yield %0 : f32
  }
  memref.dealloc %sums : memref<64xf32>
  return %y : memref<64x64xf32>
}

// CHECK-LABEL: func.func @each_row_needs_all_sums
// CHECK-NOT:   scf.parallel
func.func @each_row_needs_all_sums(%x: memref<64x64xf32>, %zero: f32) -> memref<64x64xf32> {
  %sums = memref.alloc() : memref<64xf32>
  %y = memref.alloc() : memref<64x64xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<64xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<64x64xf32>) outs(%sums : memref<64xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [#column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%sums : memref<64xf32>) outs(%y : memref<64x64xf32>) {
  ^bb0(%sum: f32, %old: f32):
    linalg.yield %sum : f32
  }
  return %y : memref<64x64xf32>
}

// CHECK-LABEL: func.func @output_may_overlap_input
// CHECK-NOT:   scf.parallel
func.func @output_may_overlap_input(%x: memref<64x64xf32>, %y: memref<64x64xf32>, %zero: f32) {
  %sums = memref.alloc() : memref<64xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<64xf32>)
  linalg.reduce { arith.addf } ins(%x : memref<64x64xf32>) outs(%sums : memref<64xf32>) dimensions = [1]
  linalg.broadcast ins(%sums : memref<64xf32>) outs(%y : memref<64x64xf32>) dimensions = [1]
  return
}
