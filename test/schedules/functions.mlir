// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// A library's function takes the place of an op.
// CHECK-LABEL: func.func private @negate(tensor<?xf32>) -> tensor<?xf32>{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func private @negate(tensor<?xf32>) -> tensor<?xf32>
// CHECK-LABEL: func.func @caller(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4xf32>) -> tensor<4xf32> {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.negf %[[ARG0]] : tensor<4xf32>
// CHECK-NEXT:  %[[CAST:[-$._a-zA-Z0-9]+]] = tensor.cast %[[ARG0]] : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = call @negate(%[[CAST]]) : (tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT:  %[[CAST_0:[-$._a-zA-Z0-9]+]] = tensor.cast %[[V1]] : tensor<?xf32> to tensor<4xf32>
// CHECK-NEXT:  return %[[CAST_0]] : tensor<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @caller(%a: tensor<4xf32>) -> tensor<4xf32> {
  %r = arith.negf %a : tensor<4xf32>
  return %r : tensor<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["arith.negf"]} in %root : (!op) -> !op
    %in = transform.get_operand %op[all] : (!op) -> !transform.any_value
    %out = transform.get_result %op[all] : (!op) -> !transform.any_value
    %call = transform.func.cast_and_call @negate(%in) -> %out after %op {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!op, !transform.any_value, !transform.any_value) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Arguments change places, in calls too.
// CHECK-LABEL: func.func private @difference(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32, %[[ARG1:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.subi %[[ARG1]], %[[ARG0]] : i32
// CHECK-NEXT:  return %[[V0]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func private @difference(%x: i32, %y: i32) -> i32 {
  %r = arith.subi %x, %y : i32
  return %r : i32
}
// CHECK-LABEL: func.func @caller(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32, %[[ARG1:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = call @difference(%[[ARG1]], %[[ARG0]]) : (i32, i32) -> i32
// CHECK-NEXT:  return %[[V0]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @caller(%p: i32, %q: i32) -> i32 {
  %r = call @difference(%p, %q) : (i32, i32) -> i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %module, %function = transform.func.replace_func_signature @difference args_interchange = [1, 0] results_interchange = [0] at %root {adjust_func_calls} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// One argument for two that are the same.
// CHECK-LABEL: func.func private @product(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.muli %[[ARG0]], %[[ARG0]] : i32
// CHECK-NEXT:  return %[[V0]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func private @product(%x: i32, %y: i32) -> i32 {
  %r = arith.muli %x, %y : i32
  return %r : i32
}
// CHECK-LABEL: func.func @caller(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = call @product(%[[ARG0]]) : (i32) -> i32
// CHECK-NEXT:  return %[[V0]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @caller(%p: i32) -> i32 {
  %r = call @product(%p, %p) : (i32, i32) -> i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %module, %function = transform.func.deduplicate_func_args @product at %root : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Clean-ups, and a pass with options.
// CHECK-LABEL: func.func @clean(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[C0_I32:[-$._a-zA-Z0-9]+]] = arith.constant 0 : i32
// CHECK-NEXT:  return %[[C0_I32]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @clean(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  %unused = arith.muli %x, %x : i32
  %r = arith.subi %a, %b : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_dce to %op : !op
    transform.apply_cse to %op : !op
    %new = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false} to %op : (!op) -> !op
    transform.verify %new : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Down to the llvm dialect.
// CHECK-LABEL: llvm.func @lowered(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: vector<2xf32>) -> f32 {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = llvm.mlir.constant(1 : i64) : i64
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = llvm.extractelement %[[ARG0]][%[[V0]] : i64] : vector<2xf32>
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = llvm.fneg %[[V1]] : f32
// CHECK-NEXT:  llvm.return %[[V2]] : f32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @lowered(%v: vector<2xf32>) -> f32 {
  %x = vector.extract %v[1] : f32 from vector<2xf32>
  %r = arith.negf %x : f32
  return %r : f32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_conversion_patterns to %op {
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
      transform.apply_conversion_patterns.vector.vector_to_llvm
      transform.apply_conversion_patterns.func.func_to_llvm
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["llvm"], partial_conversion} : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Loops to branches.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C7:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  cf.br ^bb1(%[[C0]], %[[ARG0]] : index, index)
// CHECK-NEXT:  ^bb1(%[[V0:[-$._a-zA-Z0-9]+]]: index, %[[V1:[-$._a-zA-Z0-9]+]]: index):  // 2 preds: ^bb0, ^bb2{{ *$}}
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.cmpi slt, %[[V0]], %[[C7]] : index
// CHECK-NEXT:  cf.cond_br %[[V2]], ^bb2, ^bb3{{ *$}}
// CHECK-NEXT:  ^bb2:  // pred: ^bb1{{ *$}}
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.addi %[[V1]], %[[V0]] : index
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.addi %[[V0]], %[[C2]] : index
// CHECK-NEXT:  cf.br ^bb1(%[[V4]], %[[V3]] : index, index)
// CHECK-NEXT:  ^bb3:  // pred: ^bb1{{ *$}}
// CHECK-NEXT:  return %[[V1]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sum(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 7 : index
  %r = scf.for %i = %c0 to %end step %c2 iter_args(%s = %x) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_conversion_patterns to %op {
      transform.apply_conversion_patterns.scf.scf_to_control_flow
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {illegal_dialects = ["scf"], legal_dialects = ["arith", "cf"], partial_conversion} : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Only the types that a loop carries.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[ARG0]] : index to i64
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[C0]] : index to i64
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[C2]] : index to i64
// CHECK-NEXT:  %[[C7:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[C7]] : index to i64
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[V1]] to %[[V3]] step %[[V2]] iter_args(%[[ARG2:[-$._a-zA-Z0-9]+]] = %[[V0]]) -> (i64)  : i64 {
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[ARG2]] : i64 to index
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[ARG1]] : i64 to index
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]] = arith.addi %[[V6]], %[[V7]] : index
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[V8]] : index to i64
// CHECK-NEXT:  scf.yield %[[V9]] : i64
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = builtin.unrealized_conversion_cast %[[V4]] : i64 to index
// CHECK-NEXT:  return %[[V5]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @sum(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 7 : index
  %r = scf.for %i = %c0 to %end step %c2 iter_args(%s = %x) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_conversion_patterns to %op {
      transform.apply_conversion_patterns.scf.structural_conversions
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {partial_conversion} : !op
    transform.yield
  }
}
