// RUN: pyopt %s --allow-unregistered-dialect | filecheck %s
// RUN: pyopt %s --allow-unregistered-dialect --mlir-print-op-generic | filecheck %s --check-prefix=GENERIC

// CHECK-LABEL: func.func @hints_and_groups(%arg0: i32)
// CHECK-NEXT:  %c1_i32 = arith.constant 1 : i32
// CHECK-NEXT:  %c1_i32_0 = arith.constant 1 : i32
// CHECK-NEXT:  %low, %high = arith.mului_extended %arg0, %c1_i32_0
// CHECK-NEXT:  %0:2 = "pair"(%high)
// CHECK-NEXT:  return %0#1
// GENERIC:     %{{[0-9]+}} = "arith.constant"() <{value = 1 : i32}> : () -> i32
func.func @hints_and_groups(%x: i32) -> i32 {
  %a = arith.constant 1 : i32
  %b = arith.constant 1 : i32
  %c:2 = arith.mului_extended %x, %b : i32
  %first, %second = "pair"(%c#1) : (i32) -> (i32, i32)
  return %second : i32
}

// CHECK-LABEL: func.func @forward_references
// CHECK:       ^bb1: // pred: ^bb2
// CHECK-NEXT:  return %0 : i32
// CHECK-NEXT:  ^bb2: // pred: ^bb0
// CHECK-NEXT:  %0 = "make"()
func.func @forward_references() -> i32 {
  cf.br ^define
^use:
  return %value : i32
^define:
  %value = "make"() : () -> i32
  cf.br ^use
}
