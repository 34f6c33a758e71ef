// The least index is printed as a minus and a number that is too large by itself. That reads back.
// RUN: pyopt %s --split-input-file --verify-diagnostics --mlir-print-local-scope | pyopt --mlir-print-local-scope | filecheck %s

// CHECK: affine_map<(d0, d1) -> (-9223372036854775808, d0 - 9223372036854775808, d0 * -9223372036854775808, d0 - d1 * 9223372036854775808)>
module attributes {a.map = affine_map<(i, j) -> (-9223372036854775807 - 1, i - 9223372036854775807 - 1,
                                                i * (-9223372036854775807 - 1), i + j * (-9223372036854775807 - 1))>} {}

// -----

// expected-error @+1 {{constant too large for index}}
#map = affine_map<(i) -> (i + 9223372036854775808)>
