// RUN: pyopt %s --convert-vector-to-llvm | filecheck %s --check-prefixes=CHECK,PLAIN
// RUN: pyopt %s --convert-vector-to-llvm='force-32bit-vector-indices=0 use-vector-alignment reassociate-fp-reductions' \
// RUN:   | filecheck %s --check-prefixes=CHECK,OTHER

// CHECK-LABEL: @the_end_is_masked
// PLAIN: arith.cmpi sgt, {{.*}} : vector<8xi32>
// OTHER: arith.cmpi sgt, {{.*}} : vector<8xi64>
// PLAIN: llvm.intr.masked.load {{.*}} {alignment = 4 : i32}
// OTHER: llvm.intr.masked.load {{.*}} {alignment = 32 : i32}
func.func @the_end_is_masked(%m: memref<?xf32>, %i: index, %pad: f32) -> vector<8xf32> {
  %v = vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<8xf32>
  return %v : vector<8xf32>
}

// CHECK-LABEL: @sum
// PLAIN: llvm.intr.vector.reduce.fadd{{.*}}fastmath<none>
// OTHER: llvm.intr.vector.reduce.fadd{{.*}}fastmath<reassoc>
func.func @sum(%v: vector<4xf64>) -> f64 {
  %sum = vector.reduction <add>, %v : vector<4xf64> into f64
  return %sum : f64
}

// CHECK-LABEL: @lanes_that_are_off_never_win
// CHECK: llvm.mlir.constant(dense<0xFF800000>
func.func @lanes_that_are_off_never_win(%v: vector<4xf32>, %on: vector<4xi1>) -> f32 {
  %top = vector.mask %on { vector.reduction <maximumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %top : f32
}

// CHECK-LABEL: @scalable_halves
// CHECK: llvm.intr.vector.extract %arg0[0]
// CHECK: llvm.intr.vector.extract %arg0[2]
func.func @scalable_halves(%v: vector<[4]xi32>) -> vector<2x[2]xi32> {
  %halves = vector.shape_cast %v : vector<[4]xi32> to vector<2x[2]xi32>
  return %halves : vector<2x[2]xi32>
}

// CHECK-LABEL: @several_rows_are_left_to_convert_vector_to_scf
// CHECK-NEXT: vector.transfer_write
func.func @several_rows_are_left_to_convert_vector_to_scf(%v: vector<2x4xf32>, %m: memref<?x?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i, %i] : vector<2x4xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @code_without_vectors_is_folded
// CHECK-NEXT: return %arg0
func.func @code_without_vectors_is_folded(%n: i8) -> i8 {
  %one = arith.constant 1 : i8
  %same = arith.muli %n, %one : i8
  return %same : i8
}
