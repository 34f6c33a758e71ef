// RUN: pyopt %s --arith-int-range-narrowing=int-bitwidths-supported=1099511627776,8 | filecheck %s

// CHECK: arith.addi {{.*}} : i8
func.func @small_sum(%a: i4) -> i32 {
  %wide = arith.extui %a : i4 to i32
  %sum = arith.addi %wide, %wide : i32
  return %sum : i32
}
