// Halves a ramp. Fused, the ramp needs no buffer.
func.func @main() -> f32 {
  %ramp = memref.alloc() : memref<1000xf32>
  %halves = memref.alloc() : memref<998xf32>
  %half = arith.constant 0.5 : f32
  affine.for %i = 0 to 1000 {
    %integer = arith.index_cast %i : index to i32
    %float = arith.sitofp %integer : i32 to f32
    affine.store %float, %ramp[%i] : memref<1000xf32>
  }
  affine.for %i = 0 to 998 {
    %here = affine.load %ramp[%i] : memref<1000xf32>
    %scaled = arith.mulf %here, %half : f32
    affine.store %scaled, %halves[%i] : memref<998xf32>
  }
  %result = affine.load %halves[9] : memref<998xf32>
  memref.dealloc %halves : memref<998xf32>
  return %result : f32
}
