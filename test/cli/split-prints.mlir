// RUN: pyopt %s --split-input-file --transform-interpreter | filecheck %s

// CHECK:      IR printer: one
// CHECK:      {{^// -+$}}
// CHECK-NEXT: IR printer: two
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.print %root {name = "one", skip_regions} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.print %root {name = "two", skip_regions} : !transform.any_op
    transform.yield
  }
}
