// RUN: pyopt %s --canonicalize --mlir-print-local-scope | filecheck %s

func.func private @use(index)
func.func private @make() -> index

// CHECK-LABEL: @if_becomes_select(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = arith.select %[[C]], %[[A]], %[[B]] : f32
// CHECK-NEXT: return %[[V0]] : f32
func.func @if_becomes_select(%c: i1, %a: f32, %b: f32) -> f32 {
  %r = scf.if %c -> f32 {
    scf.yield %a : f32
  } else {
    scf.yield %b : f32
  }
  return %r : f32
}

// CHECK-LABEL: @opposite_ifs_join(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: scf.if %[[C]] {
// CHECK-NEXT: func.call @use(%[[A]]) : (index) -> ()
// CHECK-NEXT: } else {
// CHECK-NEXT: func.call @use(%[[B]]) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @opposite_ifs_join(%c: i1, %a: index, %b: index) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %c {
    func.call @use(%a) : (index) -> ()
  }
  scf.if %not {
    func.call @use(%b) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @nested_ifs_join(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[D:[^:]+]]: {{.*}}, %[[A:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = arith.andi %[[C]], %[[D]] : i1
// CHECK-NEXT: scf.if %[[V0]] {
// CHECK-NEXT: func.call @use(%[[A]]) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @nested_ifs_join(%c: i1, %d: i1, %a: index) {
  scf.if %c {
    scf.if %d {
      func.call @use(%a) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @nested_if_with_else_stays(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[D:[^:]+]]: {{.*}}, %[[A:[^:]+]]:
// CHECK-NEXT: scf.if %[[C]] {
// CHECK-NEXT: scf.if %[[D]] {
// CHECK-NEXT: } else {
// CHECK-NEXT: func.call @use(%[[A]]) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @nested_if_with_else_stays(%c: i1, %d: i1, %a: index) {
  scf.if %c {
    scf.if %d {
    } else {
      func.call @use(%a) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @constant_selector(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %{{.*}}:
// CHECK-NEXT: return %[[A]] : f32
func.func @constant_selector(%a: f32, %b: f32) -> f32 {
  %two = arith.constant 2 : index
  %r = scf.index_switch %two -> f32
  case 2 {
    scf.yield %a : f32
  }
  default {
    scf.yield %b : f32
  }
  return %r : f32
}

// CHECK-LABEL: @blocks_join_the_function(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[A:[^:]+]]:
// CHECK-NEXT: cf.cond_br %[[C]], ^bb1, ^bb2(%[[A]] : index)
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %[[V0:.*]] = call @make() : () -> index
// CHECK-NEXT: cf.br ^bb2(%[[V0]] : index)
// CHECK-NEXT: ^bb2(%[[V1:.*]]: index):
// CHECK-NEXT: return %[[V1]] : index
func.func @blocks_join_the_function(%c: i1, %a: index) -> index {
  %r = scf.execute_region -> index {
    cf.cond_br %c, ^made, ^given
  ^made:
    %x = func.call @make() : () -> index
    scf.yield %x : index
  ^given:
    scf.yield %a : index
  }
  return %r : index
}

// CHECK-LABEL: @one_iteration(
// CHECK-SAME: %[[START:[^:]+]]:
// CHECK-NEXT: call @use(%[[START]]) : (index) -> ()
// CHECK-NEXT: return
func.func @one_iteration(%start: index) {
  %four = arith.constant 4 : index
  %end = arith.addi %start, %four overflow<nsw> : index
  scf.for %i = %start to %end step %four {
    func.call @use(%i) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @bound_that_may_wrap_stays(
// CHECK-SAME: %[[START:[^:]+]]:
// CHECK-NEXT: %[[C4:.*]] = arith.constant 4 : index
// CHECK-NEXT: %[[V0:.*]] = arith.addi %[[START]], %[[C4]] : index
// CHECK-NEXT: scf.for %[[ARG1:.*]] = %[[START]] to %[[V0]] step %[[C4]] {
// CHECK-NEXT: func.call @use(%[[ARG1]]) : (index) -> ()
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @bound_that_may_wrap_stays(%start: index) {
  %four = arith.constant 4 : index
  %end = arith.addi %start, %four : index
  scf.for %i = %start to %end step %four {
    func.call @use(%i) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @unsigned_loop_with_top_bit_runs(
// CHECK-SAME: %[[A:[^:]+]]:
// CHECK-NEXT: call @use(%[[A]]) : (index) -> ()
// CHECK-NEXT: return
func.func @unsigned_loop_with_top_bit_runs(%a: index) {
  %low = arith.constant 0 : i8
  %high = arith.constant 200 : i8
  scf.for unsigned %i = %low to %high step %high : i8 {
    func.call @use(%a) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @only_changing_values_are_carried(
// CHECK-SAME: %[[N:[^:]+]]: {{.*}}, %[[A:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = scf.for %{{.*}} = %[[A]] to %[[N]] step %[[N]] iter_args(%{{.*}} = %[[A]]) -> (index) {
// CHECK-NEXT: %[[V1:.*]] = func.call @make() : () -> index
// CHECK-NEXT: scf.yield %[[V1]] : index
// CHECK-NEXT: }
// CHECK-NEXT: return %[[A]], %[[V0]], %[[V0]] : index, index, index
func.func @only_changing_values_are_carried(%n: index, %a: index) -> (index, index, index) {
  %r:3 = scf.for %i = %a to %n step %n iter_args(%same = %a, %x = %a, %twin = %a) -> (index, index, index) {
    %next = func.call @make() : () -> index
    scf.yield %same, %next, %next : index, index, index
  }
  return %r#0, %r#1, %r#2 : index, index, index
}

// The body must get the then-value for both %p and %q.
// CHECK-LABEL: @guarded_value_passed_twice(
// CHECK-SAME: %[[START:[^:]+]]: {{.*}}, %[[LIMIT:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = scf.while (%[[ARG2:.*]] = %[[START]]) : (index) -> index {
// CHECK-NEXT: %[[V1:.*]] = arith.cmpi ult, %[[ARG2]], %[[LIMIT]] : index
// CHECK-NEXT: scf.condition(%[[V1]]) %[[ARG2]] : index
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%{{.*}}: index):
// CHECK-NEXT: %[[V1:.*]] = func.call @make() : () -> index
// CHECK-NEXT: %[[V2:.*]] = arith.muli %[[V1]], %[[V1]] : index
// CHECK-NEXT: scf.yield %[[V2]] : index
// CHECK-NEXT: }
// CHECK-NEXT: return %[[V0]] : index
func.func @guarded_value_passed_twice(%start: index, %limit: index) -> index {
  %r:3 = scf.while (%n = %start) : (index) -> (index, index, index) {
    %more = arith.cmpi ult, %n, %limit : index
    %t = scf.if %more -> index {
      %next = func.call @make() : () -> index
      scf.yield %next : index
    } else {
      scf.yield %limit : index
    }
    scf.condition(%more) %n, %t, %t : index, index, index
  } do {
  ^bb0(%previous: index, %p: index, %q: index):
    %product = arith.muli %p, %q : index
    scf.yield %product : index
  }
  return %r#0 : index
}

// CHECK-LABEL: @nested_parallel_loops_join(
// CHECK-SAME: %[[N:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT: scf.parallel (%{{.*}}, %[[ARG2:.*]]) = (%[[C0]], %[[C0]]) to (%[[N]], %[[N]]) step (%[[C1]], %[[C1]]) {
// CHECK-NEXT: func.call @use(%[[ARG2]]) : (index) -> ()
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @nested_parallel_loops_join(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i, %once) = (%zero, %zero) to (%n, %one) step (%one, %one) {
    scf.parallel (%j) = (%zero) to (%n) step (%one) {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @triangular_nest_stays(
// CHECK-SAME: %[[ZERO:[^:]+]]: {{.*}}, %[[N:[^:]+]]: {{.*}}, %[[ONE:[^:]+]]:
// CHECK-NEXT: scf.parallel (%[[ARG3:.*]]) = (%[[ZERO]]) to (%[[N]]) step (%[[ONE]]) {
// CHECK-NEXT: scf.parallel (%[[ARG4:.*]]) = (%[[ZERO]]) to (%[[ARG3]]) step (%[[ONE]]) {
// CHECK-NEXT: func.call @use(%[[ARG4]]) : (index) -> ()
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @triangular_nest_stays(%zero: index, %n: index, %one: index) {
  scf.parallel (%i) = (%zero) to (%n) step (%one) {
    scf.parallel (%j) = (%zero) to (%i) step (%one) {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @single_iteration_keeps_both_insertions(
// CHECK-SAME: %[[T:[^:]+]]: {{.*}}, %[[PART:[^:]+]]:
// CHECK-NEXT: %[[INSERTED_SLICE:.*]] = tensor.insert_slice %[[PART]] into %[[T]][0] [1] [1] : tensor<1xf32> into tensor<4xf32>
// CHECK-NEXT: %[[INSERTED_SLICE_0:.*]] = tensor.insert_slice %[[PART]] into %[[INSERTED_SLICE]][2] [1] [1] : tensor<1xf32> into tensor<4xf32>
// CHECK-NEXT: return %[[INSERTED_SLICE_0]] : tensor<4xf32>
func.func @single_iteration_keeps_both_insertions(%t: tensor<4xf32>, %part: tensor<1xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[0] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %part into %o[2] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}
