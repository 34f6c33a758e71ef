// RUN: pyopt %s --cse --canonicalize --print-ir-diff -o /dev/null 2>&1 | filecheck %s --check-prefix=DIFF
// DIFF: IR Diff: cse: no change
// DIFF: IR Diff: canonicalize
// DIFF: -{{ +}}%0 = arith.addi
// DIFF: +{{ +}}return %arg0

// RUN: pyopt %s --print-op-stats -o /dev/null 2>&1 | filecheck %s --check-prefix=STATS
// STATS: arith.addi , 1
// RUN: pyopt %s --print-op-stats=json -o /dev/null 2>&1 | filecheck %s --check-prefix=JSON
// JSON: "arith.constant" : 1,

// RUN: pyopt %s --view-op-graph -o /dev/null 2>&1 | filecheck %s --check-prefix=GRAPH
// GRAPH: digraph G {
// GRAPH: [[ZERO:v[0-9]+]] [fillcolor = {{.*}}arith.constant
// GRAPH: [[SUM:v[0-9]+]] [fillcolor = {{.*}}arith.addi
// GRAPH: [[ZERO]]:res_c0:s -> [[SUM]]:arg_c0:n[style = solid];

// RUN: pyopt %s -p 'builtin.module(func.fun(cse))' -o /dev/null 2>&1 | filecheck %s --check-prefix=ANCHOR
// ANCHOR: warning: the pipeline is anchored on 'func.fun', which is no known op
// ANCHOR: did you mean 'func.func'?

// RUN: pyopt %s --convert-func-to-llvm --reconcile-unrealized-casts -o /dev/null 2>&1 | filecheck %s --check-prefix=CASTS
// CASTS: warning: {{[0-9]+}} unrealized casts remain
// CASTS: note: 'arith.muli' is not lowered: run --convert-arith-to-llvm

func.func @add_zero(%x: index) -> index {
  %zero = arith.constant 0 : index
  %sum = arith.addi %x, %zero : index
  return %sum : index
}

func.func @square(%x: index) -> index {
  %square = arith.muli %x, %x : index
  return %square : index
}
