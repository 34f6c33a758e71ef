// RUN: pyopt %s --convert-linalg-to-parallel-loops=prove-independence | filecheck %s

// CHECK-LABEL: @update_in_place_is_parallel
// CHECK: scf.parallel
func.func @update_in_place_is_parallel(%x: memref<8xf32>) {
  linalg.exp ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
  return
}

// CHECK-LABEL: @overlapping_operands
// CHECK-NOT: scf.parallel
func.func @overlapping_operands(%x: memref<8x8xf32>) {
  linalg.transpose ins(%x : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: @body_with_effects
// CHECK-NOT: scf.parallel
func.func @body_with_effects(%x: memref<8xf32>, %last: memref<f32>) {
  linalg.map outs(%x : memref<8xf32>) (%old: f32) {
    memref.store %old, %last[] : memref<f32>
    linalg.yield %old : f32
  }
  return
}

// CHECK-LABEL: @loop_that_repeats_an_output_element
// CHECK: scf.parallel (%{{[a-z0-9]+}}) =
// CHECK-NEXT: scf.for
func.func @loop_that_repeats_an_output_element(%x: memref<4x8xf32>, %y: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<4x8xf32>) outs(%y : memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}

// CHECK-LABEL: @through_a_select
// CHECK-NOT: scf.parallel
func.func @through_a_select(%x: memref<8x8xf32>, %y: memref<8x8xf32>, %p: i1) {
  %either = arith.select %p, %x, %y : memref<8x8xf32>
  linalg.transpose ins(%either : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: @through_a_branch
// CHECK-NOT: scf.parallel
func.func @through_a_branch(%x: memref<8x8xf32>, %y: memref<8x8xf32>, %p: i1) {
  cf.cond_br %p, ^join(%x : memref<8x8xf32>), ^join(%y : memref<8x8xf32>)
^join(%either: memref<8x8xf32>):
  linalg.transpose ins(%either : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: @through_a_loop
// CHECK-NOT: scf.parallel
func.func @through_a_loop(%x: memref<8x8xf32>, %y: memref<8x8xf32>) {
  affine.for %i = 0 to 2 iter_args(%carried = %y) -> memref<8x8xf32> {
    linalg.transpose ins(%carried : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
    affine.yield %x : memref<8x8xf32>
  }
  return
}

func.func private @first(%x: memref<8x8xf32>, %y: memref<8x8xf32>) -> memref<8x8xf32> {
  return %x : memref<8x8xf32>
}

// CHECK-LABEL: @through_a_result
// CHECK-NOT: scf.parallel
// CHECK: call @first
// CHECK-NOT: scf.parallel
// CHECK: call @first
// CHECK: scf.parallel
func.func @through_a_result(%x: memref<8x8xf32>, %y: memref<8x8xf32>) {
  %same = call @first(%x, %y) : (memref<8x8xf32>, memref<8x8xf32>) -> memref<8x8xf32>
  linalg.transpose ins(%same : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
  %other = call @first(%y, %x) : (memref<8x8xf32>, memref<8x8xf32>) -> memref<8x8xf32>
  linalg.transpose ins(%other : memref<8x8xf32>) outs(%x : memref<8x8xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: @called_with_one_buffer
// CHECK-NOT: scf.parallel
func.func @called_with_one_buffer(%x: memref<8x8xf32>, %y: memref<8x8xf32>) {
  linalg.transpose ins(%x : memref<8x8xf32>) outs(%y : memref<8x8xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: @called_back_and_forth
// CHECK: scf.parallel
func.func private @called_back_and_forth(%x: memref<8x8xf32>, %y: memref<8x8xf32>) {
  linalg.transpose ins(%x : memref<8x8xf32>) outs(%y : memref<8x8xf32>) permutation = [1, 0]
  return
}

func.func @caller(%x: memref<8x8xf32>, %y: memref<8x8xf32>) {
  call @called_with_one_buffer(%x, %x) : (memref<8x8xf32>, memref<8x8xf32>) -> ()
  call @called_back_and_forth(%x, %y) : (memref<8x8xf32>, memref<8x8xf32>) -> ()
  call @called_back_and_forth(%y, %x) : (memref<8x8xf32>, memref<8x8xf32>) -> ()
  return
}

// CHECK-LABEL: @strides_that_revisit
// CHECK-NOT: scf.parallel
func.func @strides_that_revisit(%x: memref<8xf32, strided<[0]>>, %y: memref<8x8xf32, strided<[7, 1]>>,
                                %z: memref<8xf32>, %step: index) {
  linalg.exp ins(%x : memref<8xf32, strided<[0]>>) outs(%x : memref<8xf32, strided<[0]>>)
  linalg.exp ins(%y : memref<8x8xf32, strided<[7, 1]>>) outs(%y : memref<8x8xf32, strided<[7, 1]>>)
  %part = memref.subview %z[0] [4] [%step] : memref<8xf32> to memref<4xf32, strided<[?]>>
  linalg.exp ins(%part : memref<4xf32, strided<[?]>>) outs(%part : memref<4xf32, strided<[?]>>)
  return
}
