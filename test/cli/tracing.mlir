func.func @add_twice(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %first = arith.addi %x, %one : i32
  %second = arith.addi %first, %one : i32
  return %second : i32
}
func.func private @declared()

// RUN: pyopt %s -p 'any(func.func(canonicalize))' --log-actions-to=- -o %t | filecheck %s --check-prefix=LOG
// LOG:      Action `pass-execution` running `mlir::detail::OpToOpPassAdaptor` on Operation `builtin.module` (module {...})`
// LOG-NEXT: running `Canonicalizer` on Operation `func.func` (func.func @add_twice(%arg0: i32) -> i32 {...})`
// LOG-NEXT: Action GreedyPatternRewriteIteration(1) (Region #0 for op func.func @add_twice
// LOG-NEXT: Action `apply-pattern pattern: {{.*}} (%0 = arith.addi %arg0, %c1_i32 : i32)`
// LOG-NEXT: completed `apply-pattern`

// RUN: pyopt %s -p 'any(func.func(cse))' --log-actions-to=%t.log --log-mlir-actions-filter=%s:7
// RUN: count 2 < %t.log && filecheck %s --check-prefix=FILTERED < %t.log
// FILTERED: @declared

// RUN: pyopt %s --cse --profile-actions-to=%t.json && %python -m json.tool %t.json | filecheck %s --check-prefix=PROFILE
// PROFILE: "ph": "B"
// PROFILE: running `CSE`
// PROFILE: "ph": "E"

// RUN: pyopt %s --canonicalize --mlir-debug-counter=apply-pattern-count=0 | filecheck %s --check-prefix=KEPT
// RUN: pyopt %s --canonicalize --cse --mlir-debug-counter=pass-execution-skip=1 | filecheck %s --check-prefix=KEPT
// RUN: pyopt %s --cse --canonicalize --mlir-debug-counter=pass-execution-skip=1,pass-execution-count=1 \
// RUN:   --mlir-print-debug-counter 2>&1 | filecheck %s --check-prefix=MERGED
// KEPT:   arith.constant 1 :
// MERGED: pass-execution : {2,1,1}
// MERGED: arith.constant 2 :
// RUN: not pyopt %s --mlir-debug-counter=pass-execution=1 2>&1 | filecheck %s --check-prefix=MALFORMED
// MALFORMED: expected a debug counter to be TAG-skip=N or TAG-count=N

// Nested pipelines that follow each other run together.
// RUN: pyopt %s -p 'any(func.func(cse),llvm.func(cse),func.func(sccp))' --mlir-timing -o %t 2>&1 | filecheck %s --check-prefix=TREE
// TREE:      Parser
// TREE-NEXT: Pipeline Collection : ['func.func', 'llvm.func']
// TREE-NEXT:   'func.func' Pipeline
// TREE-NEXT:     CSE
// TREE-NEXT:       (A) DominanceInfo
// TREE-NEXT:     SCCP
// TREE-NEXT: Output

// RUN: pyopt %s --cse --mlir-timing --mlir-output-format=json -o %t 2>&1 | %python -m json.tool | filecheck %s --check-prefix=JSON
// RUN: pyopt %s --cse --mlir-timing --mlir-output-format=json --mlir-timing-display=list -o %t 2>&1 \
// RUN:   | %python -m json.tool | filecheck %s --check-prefix=JSON
// JSON: "name": "CSE"
// JSON: "name": "Total"

// RUN: rm -rf %t.tree && pyopt %s -p 'any(func.func(cse),cse)' --mlir-print-ir-after-all --mlir-print-ir-tree-dir=%t.tree
// RUN: ls %t.tree/*/1_cse.mlir %t.tree/*/func_func_declared/0_0_cse.mlir
