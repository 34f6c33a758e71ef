// RUN: pyopt %s --canonicalize | filecheck %s

// The rows fit, and the columns pass the end by one.
// CHECK: vector.transfer_read {{.*}} {in_bounds = [true, false]}
// CHECK: vector.transfer_write %{{.*}}, %arg0[%arg1, %arg1] : vector
func.func @known_bounds(%m: memref<4x4xf32>, %any: index, %padding: f32) {
  %c2 = arith.constant 2 : index
  %v = vector.transfer_read %m[%c2, %c2], %padding : memref<4x4xf32>, vector<2x3xf32>
  vector.transfer_write %v, %m[%any, %any] : vector<2x3xf32>, memref<4x4xf32>
  return
}
