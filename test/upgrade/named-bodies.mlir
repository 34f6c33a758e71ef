// RUN: pyopt %s 2>%t | pyopt | filecheck %s
// RUN: filecheck %s --check-prefix=WARNING < %t

// WARNING: warning: the body is not that of 'linalg.select', so the op is read as a 'linalg.generic'
// CHECK-LABEL: @a_body_on_types_that_the_name_does_not_allow
// CHECK: linalg.generic
// CHECK-NEXT: ^bb0(%{{[a-z_0-9]+}}: f32, %[[SECOND:[a-z_0-9]+]]: f32,
// CHECK-NEXT: linalg.yield %[[SECOND]] :
func.func @a_body_on_types_that_the_name_does_not_allow(%m: memref<4xf32>) {
  "linalg.select"(%m, %m, %m, %m) <{operandSegmentSizes = array<i32: 3, 1>}> ({
  ^bb0(%a: f32, %b: f32, %c: f32, %out: f32):
    linalg.yield %b : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @operands_that_do_not_commute
// CHECK: linalg.generic
func.func @operands_that_do_not_commute(%m: memref<4xf32>) {
  "linalg.sub"(%m, %m, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.subf %b, %a : f32
    linalg.yield %r : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @a_transpose_that_computes
// CHECK: linalg.generic
// CHECK: arith.negf
func.func @a_transpose_that_computes(%m: memref<4x4xf32>, %n: memref<4x4xf32>) {
  "linalg.transpose"(%m, %n) <{permutation = array<i64: 1, 0>}> ({
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  }) : (memref<4x4xf32>, memref<4x4xf32>) -> ()
  return
}

// CHECK-LABEL: @the_same_value_keeps_the_name
// CHECK: linalg.add ins
// CHECK: linalg.reciprocal ins
func.func @the_same_value_keeps_the_name(%m: memref<4xf32>) {
  "linalg.add"(%m, %m, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %b, %a fastmath<fast> : f32
    linalg.yield %r : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<4xf32>) -> ()
  %one = arith.constant 1.0 : f32
  "linalg.reciprocal"(%m, %m) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%a: f32, %out: f32):
    %r = arith.divf %one, %a : f32
    linalg.yield %r : f32
  }) : (memref<4xf32>, memref<4xf32>) -> ()
  return
}
