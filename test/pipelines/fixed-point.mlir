// RUN: pyopt %s '--composite-fixed-point-pass=pipeline=func.func(cse)' 2>&1 | filecheck %s
// RUN: pyopt %s '--composite-fixed-point-pass=pipeline=cse max-iterations=1 name=Tidy' 2>&1 | filecheck %s --check-prefix=SHORT
// RUN: pyopt %s --test-lower-to-llvm | pyopt-translate --mlir-to-llvmir | filecheck %s --check-prefix=LOWERED

// Each run of cse takes one op off the end of a dead chain.
// CHECK-NOT:  warning
// CHECK:      func.func @dead_chain
// CHECK-NEXT: return
// SHORT: warning: Composite pass "Tidy"+ didn't converge in 1 iterations
// SHORT: arith.addi
// LOWERED: define i8 @dead_chain(i8
func.func @dead_chain(%a: i8) -> i8 {
  %0 = arith.addi %a, %a : i8
  %1 = arith.muli %0, %0 : i8
  %2 = arith.subi %1, %a : i8
  return %a : i8
}
