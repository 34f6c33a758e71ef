// RUN: pyopt %s --fold-tensor-subset-ops | filecheck %s

// The second read may pass the end of the slice, where it must give the padding.
// CHECK-LABEL: @reads
// CHECK: %[[ROW:.*]] = tensor.extract_slice
// CHECK: vector.transfer_read %arg0[%c3, %{{.*}}]
// CHECK: vector.transfer_read %[[ROW]][%arg1]
func.func @reads(%x: tensor<8x8xf32>, %i: index, %padding: f32) -> (vector<2xf32>, vector<2xf32>) {
  %row = tensor.extract_slice %x[3, 1] [1, 4] [1, 1] : tensor<8x8xf32> to tensor<4xf32>
  %0 = vector.transfer_read %row[%i], %padding {in_bounds = [true]} : tensor<4xf32>, vector<2xf32>
  %1 = vector.transfer_read %row[%i], %padding : tensor<4xf32>, vector<2xf32>
  return %0, %1 : vector<2xf32>, vector<2xf32>
}

// The second write leaves half of the part as it was.
// CHECK-LABEL: @writes
// CHECK: vector.transfer_write %arg2, %arg0[%c2] {in_bounds = [true]} : vector<4xf32>, tensor<8xf32>
// CHECK: vector.transfer_write %arg3, %arg1[%c0] {in_bounds = [true]}
// CHECK-NEXT: tensor.insert_slice
func.func @writes(%x: tensor<8xf32>, %part: tensor<4xf32>, %all: vector<4xf32>, %half: vector<2xf32>)
    -> (tensor<8xf32>, tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %all, %part[%c0] : vector<4xf32>, tensor<4xf32>
  %1 = tensor.insert_slice %0 into %x[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %2 = vector.transfer_write %half, %part[%c0] : vector<2xf32>, tensor<4xf32>
  %3 = tensor.insert_slice %2 into %x[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %1, %3 : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @insertions
// CHECK-NEXT: tensor.insert_slice %arg2 into %arg0[2, 0] [1, 4] [1, 1]
// CHECK-NEXT: return
func.func @insertions(%x: tensor<8x8xf32>, %row: tensor<1x4xf32>, %part: tensor<4xf32>) -> tensor<8x8xf32> {
  %0 = tensor.insert_slice %part into %row[0, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<1x4xf32>
  %1 = tensor.insert_slice %0 into %x[2, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}
