// RUN: pyopt %s --mem2reg | filecheck %s --check-prefix=DEFAULT
// RUN: pyopt %s --mem2reg=through-regions -o %t
// RUN: filecheck %s < %t
// RUN: pyopt-run %t -O0 | filecheck %s --check-prefix=RESULT

// DEFAULT-COUNT-2: memref.alloca

// The sum of the odd numbers below ten, doubled until it passes 100.
// RESULT: 200
// CHECK-NOT: memref
// CHECK: scf.for {{.*}} iter_args(%[[SUM:[a-z0-9]*]] =
// CHECK: scf.if {{.*}} -> (i32)
// CHECK: } else {
// CHECK-NEXT: scf.yield %[[SUM]]
// CHECK: scf.while ({{[^,]*}}) : (i32) -> i32
// CHECK-NOT: memref
func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %hundred = arith.constant 100 : i32
  %sum = memref.alloca() : memref<i32>
  %limit = memref.alloca() : memref<i32>
  memref.store %zero, %sum[] : memref<i32>
  memref.store %hundred, %limit[] : memref<i32>
  scf.for %i = %zero to %ten step %one : i32 {
    %is_odd = arith.trunci %i : i32 to i1
    scf.if %is_odd {
      %old = memref.load %sum[] : memref<i32>
      %new = arith.addi %old, %i : i32
      memref.store %new, %sum[] : memref<i32>
    }
  }
  scf.while : () -> () {
    %x = memref.load %sum[] : memref<i32>
    %most = memref.load %limit[] : memref<i32>
    %go = arith.cmpi sle, %x, %most : i32
    scf.condition(%go)
  } do {
    %x = memref.load %sum[] : memref<i32>
    %twice = arith.addi %x, %x : i32
    memref.store %twice, %sum[] : memref<i32>
    scf.yield
  }
  %r = memref.load %sum[] : memref<i32>
  return %r : i32
}
