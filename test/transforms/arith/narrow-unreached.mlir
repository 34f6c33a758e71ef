// RUN: pyopt %s --arith-int-range-narrowing=int-bitwidths-supported=8 | filecheck %s

// The analysis never reaches this comparison, though it knows both operands.
// CHECK-LABEL: func.func @unreached
// CHECK:       arith.cmpi ult, %{{.*}} : i8
func.func @unreached(%x: index) -> i1 {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %never = arith.constant false
  %small = arith.remui %x, %c4 : index
  %r = scf.if %never -> i1 {
    %less = arith.cmpi ult, %small, %c3 : index
    scf.yield %less : i1
  } else {
    scf.yield %never : i1
  }
  return %r : i1
}
