// RUN: pyopt %s --convert-std-to-llvm | filecheck %s

// CHECK-LABEL: @a_part_of_several_rows
// CHECK: llvm.extractvalue %{{.*}}[1] : !llvm.array<2 x array<3 x vector<4xf32>>>
// CHECK-NOT: llvm.extractelement
// CHECK: return
func.func @a_part_of_several_rows(%v: vector<2x3x4xf32>) -> vector<3x4xf32> {
  %part = vector.extract %v[1] : vector<3x4xf32> from vector<2x3x4xf32>
  return %part : vector<3x4xf32>
}

// CHECK-LABEL: @a_lane_of_a_row
// CHECK: %[[ROW:.*]] = llvm.extractvalue %{{.*}}[1]
// CHECK: llvm.extractelement %[[ROW]]
func.func @a_lane_of_a_row(%v: vector<2x4xf32>, %i: index) -> f32 {
  %lane = vector.extract %v[1, %i] : f32 from vector<2x4xf32>
  return %lane : f32
}

// CHECK-LABEL: @a_dynamic_choice_of_scalable_rows
// CHECK: llvm.select %{{.*}} : i1, vector<[4]xf32>
// CHECK-NOT: vector.extract
// CHECK: return
func.func @a_dynamic_choice_of_scalable_rows(%v: vector<2x[4]xf32>, %i: index) -> vector<[4]xf32> {
  %row = vector.extract %v[%i] : vector<[4]xf32> from vector<2x[4]xf32>
  return %row : vector<[4]xf32>
}

// CHECK-LABEL: @only_the_first_row_has_the_stated_alignment
// CHECK: llvm.load %{{.*}} {alignment = 64 : i64}
// CHECK: llvm.load %{{.*}} {alignment = 4 : i64}
func.func @only_the_first_row_has_the_stated_alignment(%m: memref<2x5xf32>, %i: index) -> vector<2x4xf32> {
  %v = vector.load %m[%i, %i] {alignment = 64} : memref<2x5xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

// CHECK-LABEL: @few_rows_are_unrolled
// CHECK-NOT: llvm.br
// CHECK-COUNT-2: llvm.store
// CHECK: return
func.func @few_rows_are_unrolled(%v: vector<2x4xf32>, %m: memref<?x?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [true, true]} : vector<2x4xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @many_rows_take_a_loop
// CHECK: llvm.alloca
// CHECK: llvm.cond_br
func.func @many_rows_take_a_loop(%v: vector<100x4xf32>, %m: memref<?x?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [true, true]} : vector<100x4xf32>, memref<?x?xf32>
  return
}
