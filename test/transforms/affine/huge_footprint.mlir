// RUN: pyopt %s --affine-loop-tile | filecheck %s

// The footprint asks for a tile of 2^43 iterations, of a loop that has one.
// CHECK-LABEL: @one_row
// CHECK: affine.for %[[TILE:.*]] = 0 to 1 {
// CHECK-NEXT: affine.for %{{.*}} = #{{.*}}(%[[TILE]]) to #{{.*}}(%[[TILE]]) {
func.func @one_row(%rows: memref<1x1125899906842624xf32>, %x: f32) {
  affine.for %i = 0 to 1 {
    %y = arith.negf %x : f32
    affine.for %j = 0 to 1125899906842624 {
      affine.store %y, %rows[%i, %j] : memref<1x1125899906842624xf32>
    }
  }
  return
}
