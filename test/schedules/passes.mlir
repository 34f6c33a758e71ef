// RUN: split-file %s %t
// RUN: pyopt %t/payload.mlir --transform-preload-library=transform-library-paths=%t/library.mlir \
// RUN:   --transform-interpreter='entry-point=mark debug-payload-root-tag=here debug-bind-trailing-args=#7' \
// RUN:   | filecheck %s --check-prefix=BOUND
// RUN: pyopt %t/stale.mlir --transform-infer-effects --transform-dialect-check-uses --verify-diagnostics \
// RUN:   | filecheck %s --check-prefix=EFFECTS
// RUN: not pyopt %t/twice.mlir --transform-interpreter 2>&1 | filecheck %s --check-prefix=STALE
// RUN: pyopt %t/twice.mlir --transform-interpreter=disable-expensive-checks | filecheck %s --check-prefix=TRUSTED

// BOUND: @tagged() attributes {number = 7 : i64,
// BOUND: @other(){{$}}
// EFFECTS: @stale(%arg0: !transform.any_op {transform.consumed}, %arg1: !transform.any_op {transform.readonly})
// STALE: error: op uses a handle invalidated by a previously executed transform op
// TRUSTED: func.func private @f()

//--- payload.mlir
func.func private @tagged() attributes {transform.target_tag = "here"}
func.func private @other()

//--- library.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}, %n: !transform.param<i64> {transform.readonly}) {
    transform.annotate %op "number" = %n : !transform.any_op, !transform.param<i64>
    transform.yield
  }
}

//--- stale.mlir
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @stale(%op: !op {transform.consumed}, %other: !op) {
    // expected-note @below {{allocated here}}
    %part = transform.structured.match ops{["linalg.fill"]} in %other : (!op) -> !op
    // expected-note @below {{freed here}}
    %generic = transform.structured.generalize %part : (!op) -> !op
    // expected-warning @below {{operand #0 may be used after free}}
    transform.print %part : !op
    %new = transform.structured.generalize %op : (!op) -> !op
    transform.yield
  }
}

//--- twice.mlir
func.func private @f()
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %one = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %same = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %new = transform.apply_registered_pass "cse" to %one : (!op) -> !op
    transform.verify %same : !op
    transform.yield
  }
}
