// RUN: pyopt %s --convert-vector-to-llvm | filecheck %s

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
