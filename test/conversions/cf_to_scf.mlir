// RUN: pyopt %s --lift-cf-to-scf --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @countdown(
// CHECK:       scf.while
// CHECK:         scf.if
// CHECK:         scf.condition
// CHECK-NOT:   cf.cond_br
func.func @countdown(%start: i8, %step: i8) -> i8 {
  cf.br ^test(%start : i8)
^test(%n: i8):
  %more = arith.cmpi sgt, %n, %step : i8
  cf.cond_br %more, ^next, ^done
^next:
  %less = arith.subi %n, %step : i8
  cf.br ^test(%less : i8)
^done:
  return %n : i8
}

// CHECK-LABEL: @two_kinds_of_exit(
// CHECK-NOT:   scf.if
// CHECK:       cf.cond_br
func.func @two_kinds_of_exit(%fails: i1) {
  cf.cond_br %fails, ^never, ^done
^never:
  ub.unreachable
^done:
  return
}

// -----

func.func @stray_block() {
  return
^stray:
  // expected-error@+1 {{transformation does not support unreachable blocks}}
  return
}
