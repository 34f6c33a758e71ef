// RUN: pyopt %s --convert-linalg-to-parallel-loops=parallel-reductions | filecheck %s
// RUN: pyopt %s --convert-linalg-to-parallel-loops="parallel-reductions fast-math" | filecheck %s --check-prefix=FAST

// CHECK-LABEL: @integer_sum_loses_its_overflow_flags
// CHECK: scf.parallel (%[[COLUMN:.*]]) = (%c0) to (%c8)
// CHECK-NEXT: %[[START:.*]] = memref.load %arg1[%[[COLUMN]]]
// CHECK-NEXT: %[[SUM:.*]] = scf.parallel {{.*}} init (%[[START]])
// CHECK: arith.addi %{{[a-z0-9]+}}, %{{[a-z0-9]+}} : i32
// CHECK: memref.store %[[SUM]], %arg1[%[[COLUMN]]]
func.func @integer_sum_loses_its_overflow_flags(%x: memref<4x8xi32>, %y: memref<8xi32>) {
  linalg.reduce { arith.addi {overflowFlags = #arith.overflow<nsw>} } ins(%x : memref<4x8xi32>) outs(%y : memref<8xi32>) dimensions = [0]
  return
}

// CHECK-LABEL: @float_sum_needs_permission
// CHECK-NOT: scf.parallel
// FAST-LABEL: @float_sum_needs_permission
// FAST: scf.reduce.return
// FAST-LABEL: @reassociable_float_sum
func.func @float_sum_needs_permission(%x: memref<8xf32>, %y: memref<f32>) {
  linalg.reduce { arith.addf } ins(%x : memref<8xf32>) outs(%y : memref<f32>) dimensions = [0]
  return
}

// CHECK-LABEL: @reassociable_float_sum
// CHECK: scf.reduce.return
func.func @reassociable_float_sum(%x: memref<8xf32>, %y: memref<f32>) {
  linalg.reduce { arith.addf {fastmath = #arith.fastmath<reassoc>} } ins(%x : memref<8xf32>) outs(%y : memref<f32>) dimensions = [0]
  return
}

// CHECK-LABEL: @total_that_feeds_its_term_stays_sequential
// CHECK-NOT: scf.parallel
func.func @total_that_feeds_its_term_stays_sequential(%x: memref<8xi32>, %y: memref<i32>) {
  linalg.reduce ins(%x : memref<8xi32>) outs(%y : memref<i32>) dimensions = [0] (%a: i32, %total: i32) {
    %term = arith.muli %a, %total : i32
    %sum = arith.addi %total, %term : i32
    linalg.yield %sum : i32
  }
  return
}
