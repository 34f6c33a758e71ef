// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// Each op in turn, by a named sequence.
// CHECK-LABEL: func.func @three(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG0]], %[[ARG0]] {marked} : i32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.addi %[[V0]], %[[ARG0]] {marked} : i32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addi %[[V1]], %[[ARG0]] {marked} : i32
// CHECK-NEXT:  return %[[V2]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @three(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %a, %x : i32
  %r = arith.addi %b, %x : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @mark(%op: !op {transform.readonly}) {
    transform.annotate %op "marked" : !op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
    transform.foreach %op : !op {
    ^bb0(%one: !op):
      transform.include @mark failures(propagate) (%one) : (!op) -> ()
    }
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The action runs where the matcher agrees.
// CHECK-LABEL: func.func @mixed(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG0]], %[[ARG0]] : i32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.muli %[[V0]], %[[ARG0]] {collected, matched} : i32
// CHECK-NEXT:  return %[[V1]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @mixed(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %r = arith.muli %a, %x : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @product(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["arith.muli"] : !op
    transform.yield %op : !op
  }
  transform.named_sequence @mark(%op: !op {transform.readonly}) {
    transform.annotate %op "matched" : !op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %found = transform.collect_matching @product in %op : (!op) -> !op
    transform.annotate %found "collected" : !op
    %same = transform.foreach_match in %op @product -> @mark : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// What a failed alternative did is undone.
// CHECK-LABEL: func.func @three(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 attributes {second} {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG0]], %[[ARG0]] : i32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.addi %[[V0]], %[[ARG0]] : i32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addi %[[V1]], %[[ARG0]] : i32
// CHECK-NEXT:  return %[[V2]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @three(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %a, %x : i32
  %r = arith.addi %b, %x : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.alternatives %op : !op {
    ^bb0(%scope: !op):
      transform.annotate %scope "first" : !op
      transform.match.operation_empty %scope : !op
    }, {
    ^bb0(%scope: !op):
      transform.annotate %scope "second" : !op
    }
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// A tuner has chosen.
// CHECK-LABEL: func.func @three(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 attributes {second} {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG0]], %[[ARG0]] : i32
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.addi %[[V0]], %[[ARG0]] : i32
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addi %[[V1]], %[[ARG0]] : i32
// CHECK-NEXT:  return %[[V2]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @three(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %a, %x : i32
  %r = arith.addi %b, %x : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.tune.alternatives<"way"> selected_region = 1 {
      transform.annotate %op "first" : !op
    }, {
      transform.annotate %op "second" : !op
    }
    transform.yield
  }
}

// -----
// CHECK-NEXT:  {{^ *}}{{\[}}{{\[}}[ IR printer: here ]]]{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}

// An op is printed on the way.
// CHECK-LABEL: func.func @shown() {
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NEXT:  func.func @shown() {
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @shown() {
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.print %op {name = "here"} : !op
    transform.yield
  }
}
