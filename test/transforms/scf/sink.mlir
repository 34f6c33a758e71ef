// RUN: pyopt %s --control-flow-sink | filecheck %s

// CHECK:      memref.load
// CHECK-NEXT: arith.subi
// CHECK-NEXT: scf.if
// CHECK-NEXT:   arith.addi
// CHECK-NEXT:   arith.muli
// CHECK:      else
func.func @only_pure_ops_of_one_branch(%flag: i1, %a: i32, %cell: memref<i32>) -> i32 {
  %loaded = memref.load %cell[] : memref<i32>
  %sum = arith.addi %a, %loaded : i32
  %shared = arith.subi %a, %a : i32
  %product = arith.muli %sum, %shared : i32
  %chosen = scf.if %flag -> i32 {
    scf.yield %product : i32
  } else {
    scf.yield %shared : i32
  }
  return %chosen : i32
}
