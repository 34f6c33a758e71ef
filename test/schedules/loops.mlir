// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter --test-transform-dialect-erase-schedule | filecheck %s
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: module {
// CHECK-NOT:   {{[^[:space:]]}}

// To nested loops.
// CHECK-LABEL: func.func @forall(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<2x3xindex>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C1_1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C2]] step %[[C1]] {
// CHECK-NEXT:  scf.for %[[ARG2:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C3]] step %[[C1_1]] {
// CHECK-NEXT:  memref.store %[[ARG1]], %[[ARG0]][%[[ARG1]], %[[ARG2]]] : memref<2x3xindex>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @forall(%m: memref<2x3xindex>) {
  scf.forall (%i, %j) in (2, 3) {
    memref.store %i, %m[%i, %j] : memref<2x3xindex>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %loops:2 = transform.loop.forall_to_for %op : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// By way of a parallel loop.
// CHECK-LABEL: func.func @forall(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<2x3xindex>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C1_1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C2]] step %[[C1]] {
// CHECK-NEXT:  scf.for %[[ARG2:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C3]] step %[[C1_1]] {
// CHECK-NEXT:  memref.store %[[ARG1]], %[[ARG0]][%[[ARG1]], %[[ARG2]]] : memref<2x3xindex>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @forall(%m: memref<2x3xindex>) {
  scf.forall (%i, %j) in (2, 3) {
    memref.store %i, %m[%i, %j] : memref<2x3xindex>
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %parallel = transform.loop.forall_to_parallel %op : (!op) -> !op
    %outer = transform.loop.parallel_for_to_nested_fors %parallel : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}
// CHECK-LABEL: func.func @part(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index, %[[ARG1:[-$._a-zA-Z0-9]+]]: index, %[[ARG2:[-$._a-zA-Z0-9]+]]: index, %[[ARG3:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C7:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG4:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C7]] step %[[C2]] iter_args(%[[ARG5:[-$._a-zA-Z0-9]+]] = %[[ARG3]]) -> (index) {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG5]], %[[ARG4]] : index
// CHECK-NEXT:  scf.yield %[[V1]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}

// A loop becomes a function.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C7:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.execute_region -> index {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = func.call @part(%[[C0]], %[[C7]], %[[C2]], %[[ARG0]]) : (index, index, index, index) -> index
// CHECK-NEXT:  scf.yield %[[V1]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : index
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
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %function, %call = transform.loop.outline %op {func_name = "part"} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Whole steps, and the rest.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C7:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  %[[C6:[-$._a-zA-Z0-9]+]] = arith.constant 6 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C6]] step %[[C2]] iter_args(%[[ARG2:[-$._a-zA-Z0-9]+]] = %[[ARG0]]) -> (index) {
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG2]], %[[ARG1]] : index
// CHECK-NEXT:  scf.yield %[[V2]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C6]] to %[[C7]] step %[[C2]] iter_args(%[[ARG2:[-$._a-zA-Z0-9]+]] = %[[V0]]) -> (index) {
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG2]], %[[ARG1]] : index
// CHECK-NEXT:  scf.yield %[[V2]] : index
// CHECK-NEXT:  }{{ *$}}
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
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %loop = transform.cast %op : !op to !transform.op<"scf.for">
    %whole, %rest = transform.loop.peel %loop : (!transform.op<"scf.for">) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}

// There is no rest.
func.func @sum(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 6 : index
  %r = scf.for %i = %c0 to %end step %c2 iter_args(%s = %x) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %loop = transform.cast %op : !op to !transform.op<"scf.for">
    // expected-error @below {{failed to peel the last iteration}}
    %whole, %rest = transform.loop.peel %loop : (!transform.op<"scf.for">) -> (!op, !op)
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Three at a time, and one left over.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C8:[-$._a-zA-Z0-9]+]] = arith.constant 8 : index
// CHECK-NEXT:  %[[C6:[-$._a-zA-Z0-9]+]] = arith.constant 6 : index
// CHECK-NEXT:  %[[C6_0:[-$._a-zA-Z0-9]+]] = arith.constant 6 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG0]], %[[C0]] : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[C1]] : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = arith.addi %[[C0]], %[[V1]] : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.addi %[[V0]], %[[V2]] : index
// CHECK-NEXT:  %[[C2_1:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[C2_1]] : index
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = arith.addi %[[C0]], %[[V4]] : index
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = arith.addi %[[V3]], %[[V5]] : index
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = arith.addi %[[V6]], %[[C6]] : index
// CHECK-NEXT:  return %[[V7]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sum(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 8 : index
  %r = scf.for %i = %c0 to %end step %c2 iter_args(%s = %x) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %op {factor = 3} : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// One iteration needs no loop.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C2_0:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG0]], %[[C0]] : index
// CHECK-NEXT:  return %[[V0]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sum(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 2 : index
  %r = scf.for %i = %c0 to %end step %c2 iter_args(%s = %x) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.promote_if_one_iteration %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Two do.
// CHECK-LABEL: func.func @sum(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C3]] step %[[C2]] iter_args(%[[ARG2:[-$._a-zA-Z0-9]+]] = %[[ARG0]]) -> (index) {
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG2]], %[[ARG1]] : index
// CHECK-NEXT:  scf.yield %[[V1]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @sum(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 3 : index
  %r = scf.for %i = %c0 to %end step %c2 iter_args(%s = %x) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.promote_if_one_iteration %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Reads run ahead of the rest.
// CHECK-LABEL: func.func @ahead(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: f32) -> memref<12xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C12:[-$._a-zA-Z0-9]+]] = arith.constant 12 : index
// CHECK-NEXT:  %[[ALLOCA:[-$._a-zA-Z0-9]+]] = memref.alloca() : memref<12xf32>
// CHECK-NEXT:  %[[ALLOC:[-$._a-zA-Z0-9]+]] = memref.alloc() : memref<12xf32>
// CHECK-NEXT:  linalg.fill ins(%[[ARG0]] : f32) outs(%[[ALLOCA]] : memref<12xf32>)
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[C0_0]] : index
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = arith.addi %[[C0]], %[[V0]] : index
// CHECK-NEXT:  %[[V2:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ALLOCA]][%[[V1]]], %[[ARG0]] : memref<12xf32>, vector<2xf32>
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V3:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[C1]] : index
// CHECK-NEXT:  %[[V4:[-$._a-zA-Z0-9]+]] = arith.addi %[[C0]], %[[V3]] : index
// CHECK-NEXT:  %[[V5:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ALLOCA]][%[[V4]]], %[[ARG0]] : memref<12xf32>, vector<2xf32>
// CHECK-NEXT:  %[[C2_1:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V6:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[C2_1]] : index
// CHECK-NEXT:  %[[V7:[-$._a-zA-Z0-9]+]] = arith.subi %[[C12]], %[[V6]] : index
// CHECK-NEXT:  %[[V8:[-$._a-zA-Z0-9]+]]:2 = scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[V7]] step %[[C2]] iter_args(%[[ARG2:[-$._a-zA-Z0-9]+]] = %[[V2]], %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[V5]]) -> (vector<2xf32>, vector<2xf32>) {
// CHECK-NEXT:  %[[V25:[-$._a-zA-Z0-9]+]] = arith.mulf %[[ARG2]], %[[ARG2]] : vector<2xf32>
// CHECK-NEXT:  %[[C2_5:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V26:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[C2_5]] : index
// CHECK-NEXT:  %[[V27:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG1]], %[[V26]] : index
// CHECK-NEXT:  %[[V28:[-$._a-zA-Z0-9]+]] = vector.transfer_read %[[ALLOCA]][%[[V27]]], %[[ARG0]] : memref<12xf32>, vector<2xf32>
// CHECK-NEXT:  %[[C0_6:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[V29:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[C0_6]] : index
// CHECK-NEXT:  %[[V30:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG1]], %[[V29]] : index
// CHECK-NEXT:  vector.transfer_write %[[V25]], %[[ALLOC]][%[[V30]]] : vector<2xf32>, memref<12xf32>
// CHECK-NEXT:  scf.yield %[[ARG3]], %[[V28]] : vector<2xf32>, vector<2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[C0_2:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1_3:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V9:[-$._a-zA-Z0-9]+]] = arith.cmpi slt, %[[C2]], %[[C0_2]] : index
// CHECK-NEXT:  %[[C_1:[-$._a-zA-Z0-9]+]] = arith.constant -1 : index
// CHECK-NEXT:  %[[V10:[-$._a-zA-Z0-9]+]] = arith.select %[[V9]], %[[C1_3]], %[[C_1]] : index
// CHECK-NEXT:  %[[V11:[-$._a-zA-Z0-9]+]] = arith.subi %[[C12]], %[[C0]] : index
// CHECK-NEXT:  %[[V12:[-$._a-zA-Z0-9]+]] = arith.addi %[[V11]], %[[C2]] : index
// CHECK-NEXT:  %[[V13:[-$._a-zA-Z0-9]+]] = arith.addi %[[V12]], %[[V10]] : index
// CHECK-NEXT:  %[[V14:[-$._a-zA-Z0-9]+]] = arith.divsi %[[V13]], %[[C2]] : index
// CHECK-NEXT:  %[[C2_4:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[V15:[-$._a-zA-Z0-9]+]] = arith.subi %[[V14]], %[[C2_4]] : index
// CHECK-NEXT:  %[[V16:[-$._a-zA-Z0-9]+]] = arith.maxsi %[[C0_2]], %[[V15]] : index
// CHECK-NEXT:  %[[V17:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[V16]] : index
// CHECK-NEXT:  %[[V18:[-$._a-zA-Z0-9]+]] = arith.addi %[[C0]], %[[V17]] : index
// CHECK-NEXT:  %[[V19:[-$._a-zA-Z0-9]+]] = arith.addi %[[V16]], %[[C1_3]] : index
// CHECK-NEXT:  %[[V20:[-$._a-zA-Z0-9]+]] = arith.muli %[[C2]], %[[V19]] : index
// CHECK-NEXT:  %[[V21:[-$._a-zA-Z0-9]+]] = arith.addi %[[C0]], %[[V20]] : index
// CHECK-NEXT:  %[[V22:[-$._a-zA-Z0-9]+]] = arith.addi %[[V19]], %[[C1_3]] : index
// CHECK-NEXT:  %[[V23:[-$._a-zA-Z0-9]+]] = arith.mulf %[[V8]]#0, %[[V8]]#0 : vector<2xf32>
// CHECK-NEXT:  vector.transfer_write %[[V23]], %[[ALLOC]][%[[V18]]] : vector<2xf32>, memref<12xf32>
// CHECK-NEXT:  %[[V24:[-$._a-zA-Z0-9]+]] = arith.mulf %[[V8]]#1, %[[V8]]#1 : vector<2xf32>
// CHECK-NEXT:  vector.transfer_write %[[V24]], %[[ALLOC]][%[[V21]]] : vector<2xf32>, memref<12xf32>
// CHECK-NEXT:  return %[[ALLOC]] : memref<12xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @ahead(%x: f32) -> memref<12xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %a = memref.alloca() : memref<12xf32>
  %r = memref.alloc() : memref<12xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<12xf32>)
  scf.for %i = %c0 to %c12 step %c2 {
    %v = vector.transfer_read %a[%i], %x : memref<12xf32>, vector<2xf32>
    %w = arith.mulf %v, %v : vector<2xf32>
    vector.transfer_write %w, %r[%i] : vector<2xf32>, memref<12xf32>
  }
  return %r : memref<12xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %loop = transform.cast %op : !op to !transform.op<"scf.for">
    %new = transform.loop.pipeline %loop {iteration_interval = 2, read_latency = 3} : (!transform.op<"scf.for">) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Two rows share the inner loop.
// CHECK-LABEL: func.func @nest(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x3xindex>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[C2_0:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C4]] step %[[C2_0]] {
// CHECK-NEXT:  scf.for %[[ARG2:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C3]] step %[[C1]] {
// CHECK-NEXT:  memref.store %[[ARG2]], %[[ARG0]][%[[ARG1]], %[[ARG2]]] : memref<4x3xindex>
// CHECK-NEXT:  %[[C1_1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.addi %[[ARG1]], %[[C1_1]] : index
// CHECK-NEXT:  memref.store %[[ARG2]], %[[ARG0]][%[[V0]], %[[ARG2]]] : memref<4x3xindex>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @nest(%m: memref<4x3xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      memref.store %j, %m[%i, %j] : memref<4x3xindex>
    }
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["memref.store"]} in %root : (!op) -> !op
    %outer = transform.get_parent_op %op {op_name = "scf.for", nth_parent = 2} : (!op) -> !op
    transform.loop.unroll_and_jam %outer {factor = 2} : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// One loop for a nest.
// CHECK-LABEL: func.func @nest(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: memref<4x3xindex>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C0_0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C4_1:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  %[[C1_2:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C0_3:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C3_4:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[C1_5:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C12:[-$._a-zA-Z0-9]+]] = arith.constant 12 : index
// CHECK-NEXT:  scf.for %[[ARG1:[-$._a-zA-Z0-9]+]] = %[[C0_0]] to %[[C12]] step %[[C1_2]] {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]]:2 = affine.delinearize_index %[[ARG1]] into (4, 3) : index, index
// CHECK-NEXT:  memref.store %[[V0]]#1, %[[ARG0]][%[[V0]]#0, %[[V0]]#1] : memref<4x3xindex>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @nest(%m: memref<4x3xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      memref.store %j, %m[%i, %j] : memref<4x3xindex>
    }
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["memref.store"]} in %root : (!op) -> !op
    %outer = transform.get_parent_op %op {op_name = "scf.for", nth_parent = 2} : (!op) -> !op
    %new = transform.loop.coalesce %outer : (!op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Neighbours with the same bounds.
// CHECK-LABEL: func.func @siblings(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<4xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<4xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: f32) -> (tensor<4xf32>, tensor<4xf32>) {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C1:[-$._a-zA-Z0-9]+]] = arith.constant 1 : index
// CHECK-NEXT:  %[[C3:[-$._a-zA-Z0-9]+]] = arith.constant 3 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]]:2 = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C3]] step %[[C1]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG0]], %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[ARG1]]) -> (tensor<4xf32>, tensor<4xf32>) {
// CHECK-NEXT:  %[[INSERTED:[-$._a-zA-Z0-9]+]] = tensor.insert %[[ARG2]] into %[[ARG4]][%[[ARG3]]] : tensor<4xf32>
// CHECK-NEXT:  %[[INSERTED_0:[-$._a-zA-Z0-9]+]] = tensor.insert %[[ARG2]] into %[[ARG5]][%[[ARG3]]] : tensor<4xf32>
// CHECK-NEXT:  scf.yield %[[INSERTED]], %[[INSERTED_0]] : tensor<4xf32>, tensor<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  return %[[V0]]#0, %[[V0]]#1 : tensor<4xf32>, tensor<4xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @siblings(%a: tensor<4xf32>, %b: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %p = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %a) -> tensor<4xf32> {
    %u = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %u : tensor<4xf32>
  }
  %q = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %b) -> tensor<4xf32> {
    %u = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %u : tensor<4xf32>
  }
  return %p, %q : tensor<4xf32>, tensor<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %first, %second = transform.split_handle %op : (!op) -> (!op, !op)
    %new = transform.loop.fuse_sibling %first into %second : (!op, !op) -> !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The tile of the result is cut once.
// CHECK-LABEL: func.func @matmul(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: tensor<2x6xf32>, %[[ARG1:[-$._a-zA-Z0-9]+]]: tensor<6x2xf32>, %[[ARG2:[-$._a-zA-Z0-9]+]]: tensor<2x2xf32>) -> tensor<2x2xf32> {
// CHECK-NEXT:  %[[C0:[-$._a-zA-Z0-9]+]] = arith.constant 0 : index
// CHECK-NEXT:  %[[C6:[-$._a-zA-Z0-9]+]] = arith.constant 6 : index
// CHECK-NEXT:  %[[C2:[-$._a-zA-Z0-9]+]] = arith.constant 2 : index
// CHECK-NEXT:  %[[EXTRACTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG2]][0, 0] [2, 2] [1, 1] : tensor<2x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]]:2 = scf.for %[[ARG3:[-$._a-zA-Z0-9]+]] = %[[C0]] to %[[C6]] step %[[C2]] iter_args(%[[ARG4:[-$._a-zA-Z0-9]+]] = %[[ARG2]], %[[ARG5:[-$._a-zA-Z0-9]+]] = %[[EXTRACTED_SLICE]]) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
// CHECK-NEXT:  %[[EXTRACTED_SLICE_0:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG0]][0, %[[ARG3]]] [2, 2] [1, 1] : tensor<2x6xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[EXTRACTED_SLICE_1:[-$._a-zA-Z0-9]+]] = tensor.extract_slice %[[ARG1]][%[[ARG3]], 0] [2, 2] [1, 1] : tensor<6x2xf32> to tensor<2x2xf32>
// CHECK-NEXT:  %[[V1:[-$._a-zA-Z0-9]+]] = linalg.matmul ins(%[[EXTRACTED_SLICE_0]], %[[EXTRACTED_SLICE_1]] : tensor<2x2xf32>, tensor<2x2xf32>) outs(%[[ARG5]] : tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT:  scf.yield %[[ARG4]], %[[V1]] : tensor<2x2xf32>, tensor<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  %[[INSERTED_SLICE:[-$._a-zA-Z0-9]+]] = tensor.insert_slice %[[V0]]#1 into %[[V0]]#0[0, 0] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<2x2xf32>
// CHECK-NEXT:  return %[[INSERTED_SLICE]] : tensor<2x2xf32>
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @matmul(%a: tensor<2x6xf32>, %b: tensor<6x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x6xf32>, tensor<6x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [0, 0, 2] : (!op) -> (!op, !op)
    transform.apply_licm to %loop : !op
    transform.loop.hoist_loop_invariant_subsets %loop : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// The script knows the condition.
// CHECK-LABEL: func.func @assumed(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: i32, %[[ARG1:[-$._a-zA-Z0-9]+]]: i32) -> i32 {
// CHECK-NEXT:  %[[FALSE:[-$._a-zA-Z0-9]+]] = arith.constant false{{ *$}}
// CHECK-NEXT:  return %[[ARG1]] : i32
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @assumed(%x: i32, %y: i32) -> i32 {
  %no = arith.constant false
  %r = scf.if %no -> i32 {
    scf.yield %x : i32
  } else {
    scf.yield %y : i32
  }
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.if"]} in %root : (!op) -> !op
    transform.scf.take_assumed_branch %op take_else_branch : (!op) -> ()
    transform.yield
  }
}

// -----
// CHECK-NEXT:  #map = affine_map<()[s0] -> (3, s0)>{{ *$}}
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Only the first minimum can be decided.
// CHECK-LABEL: func.func @minima(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> (index, index) {
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = affine.min #map()[%[[ARG0]]]{{ *$}}
// CHECK-NEXT:  return %[[ARG0]], %[[V0]] : index, index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-EMPTY:
// CHECK-NEXT:  {{^ *}}{{/}}/ -----{{ *$}}
func.func @minima(%i: index) -> (index, index) {
  %a = affine.min affine_map<()[s0] -> (s0, s0 + 3)>()[%i]
  %b = affine.min affine_map<()[s0] -> (s0, 3)>()[%i]
  return %a, %b : index, index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["affine.min"]} in %root : (!op) -> !op
    transform.affine.simplify_min_max_affine_ops %op : !op
    transform.yield
  }
}

// -----
// CHECK-NEXT:  module {
// CHECK-NOT:   {{[^[:space:]]}}

// Bounds from the script decide it.
// CHECK-LABEL: func.func @bounded(
// CHECK-SAME:  %[[ARG0:[-$._a-zA-Z0-9]+]]: index) -> index {
// CHECK-NEXT:  %[[C7:[-$._a-zA-Z0-9]+]] = arith.constant 7 : index
// CHECK-NEXT:  %[[V0:[-$._a-zA-Z0-9]+]] = arith.andi %[[ARG0]], %[[C7]] : index
// CHECK-NEXT:  %[[C4:[-$._a-zA-Z0-9]+]] = arith.constant 4 : index
// CHECK-NEXT:  return %[[C4]] : index
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  module attributes {transform.with_named_sequence} {
// CHECK-NEXT:  }{{ *$}}
// CHECK-NEXT:  }{{ *$}}
// CHECK-NOT:   {{[^[:space:]]}}
func.func @bounded(%i: index) -> index {
  %c7 = arith.constant 7 : index
  %low = arith.andi %i, %c7 : index
  %r = affine.min affine_map<()[s0] -> (20 - s0, 4)>()[%low]
  return %r : index
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["affine.min"]} in %root : (!op) -> !op
    %low = transform.structured.match ops{["arith.andi"]} in %root : (!op) -> !op
    transform.affine.simplify_bounded_affine_ops %op with [%low : !op] within [0] and [8] : !op
    transform.yield
  }
}
