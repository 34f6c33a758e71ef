// RUN: not pyopt %s --split-input-file --transform-interpreter 2>&1 | filecheck %s

// CHECK: error: custom op 'transform.pdl_match' is unknown
// CHECK: pyopt lacks MLIR's 'pdl' dialect, and so the transform ops that need it
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %found = transform.pdl_match @pattern in %root : (!transform.any_op) -> !transform.any_op
}

// -----

// CHECK: pyopt lacks MLIR's 'nvvm' dialect
"transform.apply_conversion_patterns.gpu.gpu_to_nvvm"() : () -> ()

// -----

// CHECK: did you mean 'transform.apply_cse'?
"transform.aply_cse"() : () -> ()

// -----

// A handle that squares its length.
// CHECK: error: the handle would have 1679616 entries, but may have at most 1048576
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.merge_handles %root, %root, %root, %root, %root, %root : !op
    %1 = transform.replicate num(%0) %0 : !op, !op
    %2 = transform.replicate num(%1) %1 : !op, !op
    %3 = transform.replicate num(%2) %2 : !op, !op
    transform.yield
  }
}

// -----

// An action that looks for more work, for ever.
// CHECK: error: sequences run each other more than 200 deep
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func private @target()
  transform.named_sequence @any(%op: !op {transform.readonly}) -> !op {
    transform.yield %op : !op
  }
  transform.named_sequence @again(%op: !op {transform.readonly}) {
    %parent = transform.get_parent_op %op : (!op) -> !op
    %same = transform.foreach_match in %parent @any -> @again : (!op) -> !op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %target = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.include @again failures(propagate) (%target) : (!op) -> ()
    transform.yield
  }
}

// -----

// CHECK: error: unrolling this loop 1000000000 times would copy too many ops
// CHECK: choose smaller factors in the script
func.func @long(%m: memref<index>, %from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    memref.store %i, %m[] : memref<index>
  }
  return
}
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %loop {factor = 1000000000} : !op
    transform.yield
  }
}

// -----

// CHECK: error: expected a target that shares no tensor with the ops around it
func.func @same(%t: tensor<4xf32>) -> tensor<4xf32> {
  return %t : tensor<4xf32>
}
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %return = transform.structured.match ops{["func.return"]} in %root : (!op) -> !op
    transform.structured.eliminate_empty_tensors %return : !op
    transform.yield
  }
}

// -----

// A malformed step, about which its sequence asks first.
// CHECK: error: 'transform.structured.tile_using_forall' op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    "transform.structured.tile_using_forall"(%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

// A malformed callee, about which its caller asks first.
// CHECK: error: 'transform.named_sequence' op requires attribute 'function_type'
module attributes {transform.with_named_sequence} {
  "transform.named_sequence"() <{sym_name = "untyped"}> ({
  ^bb0(%handle: !transform.any_op):
    transform.yield
  }) : () -> ()
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.include @untyped failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

// CHECK: a buffer would be larger than any address space
func.func @endless_row(%a: memref<2x4611686018427387904xf32>, %b: memref<1x4611686018427387904xf32>) {
  %row = memref.subview %a[0, 0] [1, 4611686018427387904] [1, 1]
    : memref<2x4611686018427387904xf32> to memref<1x4611686018427387904xf32, strided<[4611686018427387904, 1]>>
  linalg.copy ins(%row : memref<1x4611686018427387904xf32, strided<[4611686018427387904, 1]>>)
    outs(%b : memref<1x4611686018427387904xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %copy = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    %promoted = transform.structured.promote %copy {operands_to_promote = [0]} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
