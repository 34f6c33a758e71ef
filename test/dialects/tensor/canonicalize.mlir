// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @element_of_constant
// CHECK-NEXT: arith.constant 3 : i32
func.func @element_of_constant() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %0 = tensor.extract %x[%c1, %c0] : tensor<2x2xi32>
  return %0 : i32
}

// CHECK-LABEL: @element_out_of_bounds_stays
// CHECK: tensor.extract
func.func @element_out_of_bounds_stays() -> i32 {
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[1, 2]> : tensor<2xi32>
  %0 = tensor.extract %x[%c2] : tensor<2xi32>
  return %0 : i32
}

// CHECK-LABEL: @casts_cancel
// CHECK-NEXT: return %arg0
func.func @casts_cancel(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<4xf32> to tensor<*xf32>
  %1 = tensor.cast %0 : tensor<*xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @cast_that_asserts_a_size_stays
// CHECK-NEXT: to tensor<4xf32>
func.func @cast_that_asserts_a_size_stays(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  %1 = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @constant_size_keeps_the_dropped_dimension
// CHECK-NEXT: tensor.extract_slice %arg0[0, 0, 0] [1, 4, 1] [1, 1, 1] : tensor<8x8x8xf32> to tensor<1x4xf32>
func.func @constant_size_keeps_the_dropped_dimension(%x: tensor<8x8x8xf32>) -> tensor<?x4xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract_slice %x[0, 0, 0] [%c1, 4, 1] [1, 1, 1] : tensor<8x8x8xf32> to tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @slice_put_back
// CHECK-NEXT: return %arg0
func.func @slice_put_back(%x: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %0 = tensor.extract_slice %x[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %0 into %x[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @reshapes_merge
// CHECK-NEXT: tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
// CHECK-NEXT: return
func.func @reshapes_merge(%x: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %0 = tensor.collapse_shape %x [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  return %1 : tensor<6x4xf32>
}

// CHECK-LABEL: @pads_merge
// CHECK-NEXT: tensor.pad %arg0 low[4] high[2]
func.func @pads_merge(%x: tensor<4xf32>, %v: f32) -> tensor<10xf32> {
  %0 = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<7xf32>
  %1 = tensor.pad %0 low[3] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<7xf32> to tensor<10xf32>
  return %1 : tensor<10xf32>
}

// CHECK-LABEL: @padding_that_shifts_stays
// CHECK-NEXT: tensor.pad
func.func @padding_that_shifts_stays(%x: tensor<4xf32>, %v: f32) -> tensor<4xf32> {
  %0 = tensor.pad %x low[-1] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @inserted_size_comes_from_the_cast
// CHECK-NEXT: tensor.insert_slice %arg0 into %arg1[0, 0] [2, %arg2]
func.func @inserted_size_comes_from_the_cast(%x: tensor<2x?xf32>, %dest: tensor<8x8xf32>, %n: index) -> tensor<8x8xf32> {
  %0 = tensor.cast %x : tensor<2x?xf32> to tensor<?x?xf32>
  %1 = tensor.insert_slice %0 into %dest[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> into tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: @inserted_size_after_a_dynamic_one_stays
// CHECK-NEXT: tensor.cast
func.func @inserted_size_after_a_dynamic_one_stays(%x: tensor<?x2xf32>, %dest: tensor<8x8xf32>, %n: index) -> tensor<8x8xf32> {
  %0 = tensor.cast %x : tensor<?x2xf32> to tensor<?x?xf32>
  %1 = tensor.insert_slice %0 into %dest[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> into tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: @padding_does_not_bring_back_what_was_cut
// CHECK: tensor.pad %arg0 low[-1]
// CHECK: tensor.pad %{{.*}} low[1]
func.func @padding_does_not_bring_back_what_was_cut(%t: tensor<4xi8>, %x: i8) -> tensor<4xi8> {
  %cut = tensor.pad %t low[-1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<4xi8> to tensor<3xi8>
  %padded = tensor.pad %cut low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<3xi8> to tensor<4xi8>
  return %padded : tensor<4xi8>
}
