// What MLIR has and pyopt lacks is no typo.
// RUN: not pyopt %s --sparsification 2>&1 | filecheck %s --check-prefix=FLAG
// FLAG: '--sparsification' is a pass of MLIR's that pyopt lacks
// RUN: not pyopt %s -p 'builtin.module(func.func(cse,sparsification{a=1}))' 2>&1 | filecheck %s --check-prefix=NESTED
// NESTED: 'sparsification' is a pass of MLIR's that pyopt lacks
// RUN: pyopt %s -p 'builtin.module(wasmssa.func(cse))' 2>&1 | filecheck %s --check-prefix=ANCHOR
// ANCHOR: 'wasmssa' is a dialect of MLIR's that pyopt lacks
// RUN: echo '"wasmssa.nop"() : () -> ()' | not pyopt 2>&1 | filecheck %s --check-prefix=DIALECT
// DIALECT: pyopt lacks MLIR's 'wasmssa' dialect

// RUN: not pyopt-translate %s --import-wasm 2>&1 | filecheck %s --check-prefix=REFUSED
// RUN: not pyopt-run %s --link-nested-modules 2>&1 | filecheck %s --check-prefix=REFUSED
// REFUSED: is a flag of MLIR's that pyopt lacks

// LLVM's flags change nothing, and one with a value takes the next argument.
// RUN: pyopt --polly --dwarf-version 5 %s -x86-align-branch=jcc --remarks-filter-missed=. --mlir-enable-debugger-hook | filecheck %s
// CHECK: @kept
// RUN: not pyopt %s --dwarf-version 2>&1 | filecheck %s --check-prefix=VALUE
// VALUE: --dwarf-version needs a value
// RUN: rm -f %t && pyopt %s --remark-format=yaml --remarks-output-file=%t && count 0 < %t

// RUN: pyopt --help-hidden | filecheck %s --check-prefix=HIDDEN
// HIDDEN: OVERVIEW: MLIR modular optimizer driver
// HIDDEN: --canonicalize
// HIDDEN: LLVM's flags, which have no effect:
// HIDDEN: --dwarf-version=VALUE
// RUN: pyopt --help-list | filecheck %s --check-prefix=LIST
// LIST:     --canonicalize
// LIST:     --color
// LIST:     --cse
// LIST-NOT: --polly

func.func private @kept()
