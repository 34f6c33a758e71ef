// RUN: pyopt %s --convert-arith-to-llvm=index-bitwidth=32 | filecheck %s

// CHECK-LABEL: @flags_carry_over
// CHECK: llvm.add %arg0, %arg0 overflow<nsw>
// CHECK: llvm.fmul %arg1, %arg1 {fastmathFlags = #llvm.fastmath<contract>}
func.func @flags_carry_over(%i: i8, %x: f32) -> (i8, f32) {
  %a = arith.addi %i, %i overflow<nsw> : i8
  %b = arith.mulf %x, %x fastmath<contract> : f32
  return %a, %b : i8, f32
}

// CHECK-LABEL: @index_takes_the_given_width
// CHECK: %[[I:.*]] = builtin.unrealized_conversion_cast %arg0 : index to i32
// CHECK: llvm.sext %[[I]] : i32 to i64
func.func @index_takes_the_given_width(%i: index) -> i64 {
  %r = arith.index_cast %i : index to i64
  return %r : i64
}

// CHECK-LABEL: @matrix_goes_row_by_row
// CHECK-COUNT-2: llvm.fneg %{{.*}} : vector<4xf32>
func.func @matrix_goes_row_by_row(%m: vector<2x4xf32>) -> vector<2x4xf32> {
  %r = arith.negf %m : vector<2x4xf32>
  return %r : vector<2x4xf32>
}

// CHECK-LABEL: @what_llvm_lacks_stays
// CHECK-NEXT: arith.addf %arg0, %arg0 : f8E5M2
// CHECK-NEXT: arith.addf %arg1, %arg1 : tensor<2xf32>
func.func @what_llvm_lacks_stays(%x: f8E5M2, %t: tensor<2xf32>) -> (f8E5M2, tensor<2xf32>) {
  %a = arith.addf %x, %x : f8E5M2
  %b = arith.addf %t, %t : tensor<2xf32>
  return %a, %b : f8E5M2, tensor<2xf32>
}
