func.func @narrow(%x: i32) -> i64 {
  return %x : i32 loc("here")
}

// RUN: pyopt %s --mlir-very-unsafe-disable-verifier-on-parsing | filecheck %s --check-prefix=GENERIC
// GENERIC: "func.return"(%arg0)
// RUN: pyopt %s --mlir-very-unsafe-disable-verifier-on-parsing --mlir-print-assume-verified | filecheck %s --check-prefix=CUSTOM
// CUSTOM: return %arg0 : i32
// RUN: not pyopt %s --mlir-very-unsafe-disable-verifier-on-parsing --canonicalize 2>&1 | filecheck %s --check-prefix=AFTER
// AFTER:     error: type of return operand 0
// AFTER-NOT: was valid before

// RUN: not pyopt %s --mlir-print-debuginfo 2>&1 | filecheck %s --check-prefix=OP
// OP-NOT: with trace
// OP:     see current operation: "func.return"(%arg0) : (i32) -> () loc("here")
// OP-NOT: with trace
// RUN: not pyopt %s --mlir-print-stacktrace-on-diagnostic 2>&1 | filecheck %s --check-prefix=TRACE
// TRACE: note: diagnostic emitted with trace:
// TRACE: verifier.py

// RUN: echo 'module {}' > %t.mlir
// RUN: pyopt %t.mlir -p 'any(func.fun(cse))' --mlir-disable-diagnostic-notes -o %t 2>&1 | filecheck %s --check-prefix=BARE
// RUN: pyopt %t.mlir -p 'any(func.fun(cse))' --mlir-diagnostic-verbosity-level=warnings -o %t 2>&1 | count 2
// RUN: pyopt %t.mlir -p 'any(func.fun(cse))' --mlir-diagnostic-verbosity-level=errors -o %t 2>&1 | count 0
// BARE:     warning: the pipeline is anchored
// BARE-NOT: note

// RUN: echo 'module {} // <<< module {} // <<<<<' | pyopt '--split-input-file=<<<<<' --mlir-print-debuginfo 2>&1 | filecheck %s --check-prefix=SPLIT
// SPLIT: <stdin>:1:17: warning: near miss with file split marker
// SPLIT: #loc = loc("<stdin>":1:36)
