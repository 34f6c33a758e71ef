// RUN: pyopt-translate --mlir-to-cpp --split-input-file --verify-diagnostics %s

// expected-error @+1 {{cannot emit 'f(); g' as a name in C}}
func.func private @"f(); g"()

// -----

// expected-error @+1 {{as the name of a header}}
emitc.include "a.h\nint x;"

// -----

// expected-error @+1 {{cannot emit integer type 'i5'}}
func.func private @odd(i5)

// -----

func.func @unconverted(%a: i8) {
  // expected-error @+1 {{unable to find printer for op}}
  %0 = arith.addi %a, %a : i8
  return
}
