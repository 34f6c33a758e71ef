// RUN: pyopt %s --buffer-deallocation-pipeline | filecheck %s

// The result of an scf op lives until its last use in a later block.
// CHECK-NOT: memref.dealloc
// CHECK: memref.load
// CHECK: memref.dealloc
func.func @used_later(%c: i1, %given: memref<f32>, %otherwise: f32) -> f32 {
  %either = scf.if %c -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    memref.copy %given, %new : memref<f32> to memref<f32>
    scf.yield %new : memref<f32>
  } else {
    scf.yield %given : memref<f32>
  }
  cf.cond_br %c, ^read, ^skip
^read:
  %x = memref.load %either[] : memref<f32>
  return %x : f32
^skip:
  return %otherwise : f32
}
