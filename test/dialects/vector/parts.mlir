// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @rearranging(%arg0: vector<4xi32>, %arg1: vector<3x4xi32>) {
    %0 = vector.bitcast %arg0 : vector<4xi32> to vector<8xi16>
    %res1, %res2 = vector.deinterleave %arg0 : vector<4xi32> -> vector<2xi32>
    %1 = vector.extract_strided_slice %arg1 {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi32> to vector<2x2xi32>
    %2 = vector.insert_strided_slice %1, %arg1 {offsets = [0, 1], strides = [1, 1]} : vector<2x2xi32> into vector<3x4xi32>
    %dest, %accumulated_value = vector.scan <maxsi>, %arg1, %arg0 {inclusive = false, reduction_dim = 0 : i64} : vector<3x4xi32>, vector<4xi32>
    return
  }
  func.func @scalable(%arg0: vector<[4]xf32>) {
    %vscale = vector.vscale
    %0 = vector.scalable.extract %arg0[2] : vector<2xf32> from vector<[4]xf32>
    %1 = vector.scalable.insert %0, %arg0[0] : vector<2xf32> into vector<[4]xf32>
    return
  }
  func.func @memory(%arg0: memref<8xf32>, %arg1: index, %arg2: vector<4xi1>, %arg3: vector<4xf32>) {
    %0 = vector.expandload %arg0[%arg1], %arg2, %arg3 : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %arg0[%arg1], %arg2, %arg3 : memref<8xf32>, vector<4xi1>, vector<4xf32>
    %1 = vector.type_cast %arg0 : memref<8xf32> to memref<vector<8xf32>>
    %2 = vector.mask %arg2 { vector.yield %arg3 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    return
  }
}

