// RUN: pyopt %s --cse | filecheck %s

// CHECK-LABEL: @only_commutative_operands_may_swap(
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: %[[FORTH:.*]] = arith.subi
// CHECK-NEXT: %[[BACK:.*]] = arith.subi
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[FORTH]], %[[BACK]]
func.func @only_commutative_operands_may_swap(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %sum = arith.addi %a, %b : i32
  %same = arith.addi %b, %a : i32
  %forth = arith.subi %a, %b : i32
  %back = arith.subi %b, %a : i32
  return %sum, %same, %forth, %back : i32, i32, i32, i32
}

// CHECK-LABEL: @flags_tell_ops_apart(
// CHECK-COUNT-2: arith.muli
func.func @flags_tell_ops_apart(%a: i32) -> (i32, i32) {
  %plain = arith.muli %a, %a : i32
  %flagged = arith.muli %a, %a overflow<nsw> : i32
  return %plain, %flagged : i32, i32
}

// CHECK-LABEL: @load_is_reused_until_a_store(
// CHECK-NEXT: %[[OLD:.*]] = memref.load
// CHECK-NEXT: memref.store
// CHECK-NEXT: %[[NEW:.*]] = memref.load
// CHECK-NEXT: return %[[OLD]], %[[OLD]], %[[NEW]]
func.func @load_is_reused_until_a_store(%cell: memref<i8>, %other: memref<i8>, %x: i8) -> (i8, i8, i8) {
  %first = memref.load %cell[] : memref<i8>
  %second = memref.load %cell[] : memref<i8>
  memref.store %x, %other[] : memref<i8>
  %third = memref.load %cell[] : memref<i8>
  return %first, %second, %third : i8, i8, i8
}

// CHECK-LABEL: @allocations_stay_apart(
// CHECK-COUNT-2: memref.alloc
func.func @allocations_stay_apart() -> (memref<i8>, memref<i8>) {
  %first = memref.alloc() : memref<i8>
  %second = memref.alloc() : memref<i8>
  return %first, %second : memref<i8>, memref<i8>
}

// CHECK-LABEL: @only_a_dominating_op_is_reused(
// CHECK-NEXT: %[[NEGATED:.*]] = arith.negf
// CHECK-NOT: arith.negf
// CHECK-COUNT-2: math.sqrt %[[NEGATED]]
func.func @only_a_dominating_op_is_reused(%flag: i1, %x: f32) -> f32 {
  %negated = arith.negf %x : f32
  cf.cond_br %flag, ^left, ^right
^left:
  %again = arith.negf %x : f32
  %left = math.sqrt %again : f32
  return %left : f32
^right:
  %right = math.sqrt %negated : f32
  return %right : f32
}

// CHECK-LABEL: @equal_regions_merge(
// CHECK-NEXT: %[[CHOICE:.*]] = scf.if
// CHECK-NOT: scf.if
// CHECK: return %[[CHOICE]], %[[CHOICE]]
func.func @equal_regions_merge(%flag: i1, %a: i8, %b: i8) -> (i8, i8) {
  %first = scf.if %flag -> i8 { scf.yield %a : i8 } else { scf.yield %b : i8 }
  %second = scf.if %flag -> i8 { scf.yield %a : i8 } else { scf.yield %b : i8 }
  return %first, %second : i8, i8
}
