// RUN: pyopt %s --canonicalize --mlir-print-local-scope | filecheck %s

func.func private @use(i1)

// CHECK-LABEL: @constant_condition(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %{{.*}}:
// CHECK-NEXT: return %[[A]] : i32
func.func @constant_condition(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.cond_br %true, ^first, ^second
^first:
  return %a : i32
^second:
  return %b : i32
}

// CHECK-LABEL: @both_sides_meet(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = arith.select %[[C]], %[[A]], %[[B]] : i32
// CHECK-NEXT: return %[[V0]] : i32
func.func @both_sides_meet(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^forward, ^end(%b : i32)
^forward:
  cf.br ^end(%a : i32)
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @endless_jumps_stay(
// CHECK-SAME: %[[C:[^:]+]]:
// CHECK-NEXT: cf.cond_br %[[C]], ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: cf.br ^bb1
func.func @endless_jumps_stay(%c: i1) {
  cf.cond_br %c, ^ping, ^pong
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

// CHECK-LABEL: @condition_is_known_on_one_edge_only(
// CHECK-SAME: %[[C:[^:]+]]:
// CHECK-NEXT: %[[TRUE:.*]] = arith.constant true
// CHECK-NEXT: cf.cond_br %[[C]], ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: call @use(%[[TRUE]]) : (i1) -> ()
// CHECK-NEXT: cf.br ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: call @use(%[[C]]) : (i1) -> ()
// CHECK-NEXT: return
func.func @condition_is_known_on_one_edge_only(%c: i1) {
  cf.cond_br %c, ^taken, ^end
^taken:
  call @use(%c) : (i1) -> ()
  cf.br ^end
^end:
  call @use(%c) : (i1) -> ()
  return
}

// CHECK-LABEL: @unreachable_side(
// CHECK-NEXT: return
func.func @unreachable_side(%c: i1) {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return
}

// CHECK-LABEL: @switch_after_switch(
// CHECK-SAME: %[[X:[^:]+]]: {{.*}}, %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: cf.switch %[[X]] : i32, [
// CHECK-NEXT: default: ^bb2,
// CHECK-NEXT: 1: ^bb1
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: return %[[A]] : f32
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return %[[B]] : f32
func.func @switch_after_switch(%x: i32, %a: f32, %b: f32) -> f32 {
  cf.switch %x : i32, [default: ^other, 1: ^one, 2: ^other]
^one:
  cf.switch %x : i32, [default: ^other, 1: ^still_one]
^still_one:
  return %a : f32
^other:
  return %b : f32
}
