// RUN: pyopt %s --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @sequential_loops(
// CHECK-NEXT: %0 = scf.for %arg3 = %arg0 to %arg0 step %arg0 iter_args(%arg4 = %arg1) -> (i32) {
// CHECK-NEXT: scf.yield %arg4 : i32
// CHECK-NEXT: }
// CHECK-NEXT: scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1  : i32 {
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.while (%arg3 = %arg1) : (i32) -> index {
// CHECK-NEXT: scf.condition(%arg2) %arg0 : index
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg3: index):
// CHECK-NEXT: scf.yield %arg1 : i32
// CHECK-NEXT: } attributes {tag}
// CHECK-NEXT: return
func.func @sequential_loops(%n: index, %k: i32, %c: i1) {
  %last = scf.for %i = %n to %n step %n iter_args(%x = %k) -> i32 {
    scf.yield %x : i32
  }
  scf.for unsigned %i = %k to %k step %k : i32 {
  }
  %r = scf.while (%x = %k) : (i32) -> index {
    scf.condition(%c) %n : index
  } do {
  ^bb0(%y: index):
    scf.yield %k : i32
  } attributes {tag}
  return
}

// CHECK-LABEL: @branches(
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: }
// CHECK-NEXT: %0 = scf.index_switch %arg0 -> i1
// CHECK-NEXT: case 2 {
// CHECK-NEXT: scf.yield %arg1 : i1
// CHECK-NEXT: }
// CHECK-NEXT: default {
// CHECK-NEXT: scf.yield %arg1 : i1
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.execute_region -> index no_inline {
// CHECK-NEXT: scf.yield %arg0 : index
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @branches(%n: index, %c: i1) {
  scf.if %c {
  }
  %a = scf.index_switch %n -> i1
  case 2 {
    scf.yield %c : i1
  }
  default {
    scf.yield %c : i1
  }
  %b = scf.execute_region -> index no_inline {
    scf.yield %n : index
  }
  return
}

// CHECK-LABEL: @parallel_loops(
// CHECK-NEXT: %0 = scf.parallel (%arg2) = (%arg0) to (%arg0) step (%arg0) init (%arg0) -> index {
// CHECK-NEXT: scf.reduce(%arg2 : index) {
// CHECK-NEXT: ^bb0(%arg3: index, %arg4: index):
// CHECK-NEXT: scf.reduce.return %arg3 : index
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: scf.forall (%arg2, %arg3) = (1, %arg0) to (8, 8) step (2, 1) {
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.forall (%arg2) in (1) shared_outs(%arg3 = %arg1) -> (tensor<4xf32>) {
// CHECK-NEXT: scf.forall.in_parallel {
// CHECK-NEXT: tensor.parallel_insert_slice %arg1 into %arg3[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @parallel_loops(%n: index, %t: tensor<4xf32>) {
  %sum = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  scf.forall (%i, %j) = (1, %n) to (8, 8) step (2, 1) {
  }
  %all = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %o[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}
