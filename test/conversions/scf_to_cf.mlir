// RUN: pyopt %s --convert-scf-to-cf --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @for_loop(
// CHECK-SAME: %[[N:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: cf.br ^bb1(%[[N]], %[[X]] : index, f32)
// CHECK-NEXT: ^bb1(%[[V0:.*]]: index, %[[V1:.*]]: f32):
// CHECK-NEXT: %[[V2:.*]] = arith.cmpi ult, %[[V0]], %[[N]] : index
// CHECK-NEXT: cf.cond_br %[[V2]], ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %[[V3:.*]] = arith.negf %[[V1]] : f32
// CHECK-NEXT: %[[V4:.*]] = arith.addi %[[V0]], %[[N]] : index
// CHECK-NEXT: cf.br ^bb1(%[[V4]], %[[V3]] : index, f32)
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return %[[V1]] : f32
func.func @for_loop(%n: index, %x: f32) -> f32 {
  %r = scf.for unsigned %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    %b = arith.negf %a : f32
    scf.yield %b : f32
  }
  return %r : f32
}

// CHECK-LABEL: @conditional(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: cf.cond_br %[[C]], ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb3(%[[A]] : f32)
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: cf.br ^bb3(%[[B]] : f32)
// CHECK-NEXT: ^bb3(%[[V0:.*]]: f32):
// CHECK-NEXT: cf.br ^bb4
// CHECK-NEXT: ^bb4:
// CHECK-NEXT: return %[[V0]] : f32
func.func @conditional(%c: i1, %a: f32, %b: f32) -> f32 {
  %r = scf.if %c -> f32 {
    scf.yield %a : f32
  } else {
    scf.yield %b : f32
  }
  return %r : f32
}

// CHECK-LABEL: @while_with_forwarding_body(
// CHECK-SAME: %[[C:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: cf.br ^bb1(%[[X]] : f32)
// CHECK-NEXT: ^bb1(%[[V0:.*]]: f32):
// CHECK-NEXT: %[[V1:.*]] = arith.negf %[[V0]] : f32
// CHECK-NEXT: cf.cond_br %[[C]], ^bb1(%[[V1]] : f32), ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return %[[V1]] : f32
func.func @while_with_forwarding_body(%c: i1, %x: f32) -> f32 {
  %r = scf.while (%a = %x) : (f32) -> f32 {
    %b = arith.negf %a : f32
    scf.condition(%c) %b : f32
  } do {
  ^bb0(%b: f32):
    scf.yield %b : f32
  }
  return %r : f32
}

// CHECK-LABEL: @reduction(
// CHECK-SAME: %[[N:[^:]+]]:
// CHECK-NEXT: cf.br ^bb1(%[[N]], %[[N]] : index, index)
// CHECK-NEXT: ^bb1(%[[V0:.*]]: index, %[[V1:.*]]: index):
// CHECK-NEXT: %[[V2:.*]] = arith.cmpi slt, %[[V0]], %[[N]] : index
// CHECK-NEXT: cf.cond_br %[[V2]], ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %[[V3:.*]] = arith.muli %[[V1]], %[[V0]] : index
// CHECK-NEXT: %[[V4:.*]] = arith.addi %[[V0]], %[[N]] : index
// CHECK-NEXT: cf.br ^bb1(%[[V4]], %[[V3]] : index, index)
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return %[[V1]] : index
func.func @reduction(%n: index) -> index {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %product = arith.muli %a, %b : index
      scf.reduce.return %product : index
    }
  }
  return %r : index
}

// CHECK-LABEL: @case_beyond_32_bits(
// CHECK-SAME: %[[N:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = arith.index_cast %[[N]] : index to i64
// CHECK-NEXT: cf.switch %[[V0]] : i64, [
// CHECK-NEXT: default: ^bb2,
// CHECK-NEXT: 5000000000: ^bb1
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: cf.br ^bb3
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return
func.func @case_beyond_32_bits(%n: index) {
  scf.index_switch %n
  case 5000000000 {
    scf.yield
  }
  default {
  }
  return
}
