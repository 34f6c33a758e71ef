// One dash or two, a value after `=` or on its own, and standard input.
// RUN: pyopt %s -cse | filecheck %s
// RUN: pyopt --cse -o %t < %s && filecheck %s < %t
// RUN: pyopt %s -p "builtin.module(func.func(cse))" --mlir-disable-threading --verify-each=false | filecheck %s
// RUN: pyopt %s "--pass-pipeline=builtin.module(any(cse))" | filecheck %s
// CHECK:      %[[SUM:.*]] = arith.addi
// CHECK-NEXT: arith.muli %[[SUM]], %[[SUM]]

// Passes run in the order typed, with their options.
// RUN: pyopt %s --cse --canonicalize="top-down=false max-iterations=3" --cse --dump-pass-pipeline 2>&1 | filecheck %s --check-prefix=ORDER
// ORDER:      Pass Manager with 3 passes:
// ORDER-NEXT: builtin.module(
// ORDER-NEXT:   cse,
// ORDER-NEXT:   canonicalize{  max-iterations=3 {{.*}} top-down=false},
// ORDER-NEXT:   cse

// RUN: pyopt %s --cse --cse --mlir-print-ir-before=cse --mlir-print-ir-after-change -o %t 2>&1 | filecheck %s --check-prefix=DUMPS
// DUMPS:     IR Dump Before CSE (cse)
// DUMPS:     IR Dump After CSE (cse)
// DUMPS:     IR Dump Before CSE (cse)
// DUMPS-NOT: IR Dump

// RUN: pyopt %s --cse --mlir-pass-statistics --mlir-timing -o %t 2>&1 | filecheck %s --check-prefix=REPORTS
// REPORTS:      Pass statistics report
// REPORTS:      (S) 1 num-cse'd
// REPORTS:      Execution time report
// REPORTS:      Parser
// REPORTS-NEXT: CSE

// RUN: pyopt %s --mlir-elide-elementsattrs-if-larger=2 | filecheck %s --check-prefix=ELIDED
// ELIDED: dense_resource<__elided__> : tensor<3xi8>

// RUN: pyopt %s --no-implicit-module | filecheck %s --check-prefix=BARE
// BARE-NOT: module
// BARE:     func.func @square_of_sum

// RUN: pyopt --help | filecheck %s --check-prefix=HELP
// HELP: --split-input-file
// HELP: --canonicalize
// RUN: pyopt --list-passes | filecheck %s --check-prefix=PASSES
// PASSES: region-simplify=disabled|normal|aggressive
// RUN: pyopt --show-dialects | filecheck %s --check-prefix=DIALECTS
// DIALECTS: Available Dialects: affine,arith,

func.func @square_of_sum(%x: i32, %y: i32) -> i32 attributes {table = dense<[1, 2, 3]> : tensor<3xi8>} {
  %a = arith.addi %x, %y : i32
  %b = arith.addi %x, %y : i32
  %c = arith.muli %a, %b : i32
  return %c : i32
}
