// RUN: pyopt %s --int-range-optimizations | filecheck %s --check-prefixes=CHECK,KNOWN
// RUN: pyopt %s --arith-unsigned-when-equivalent | filecheck %s --check-prefixes=CHECK,UNSIGNED
// RUN: pyopt %s --arith-int-range-narrowing=int-bitwidths-supported=8,16 | filecheck %s --check-prefixes=CHECK,NARROW

// CHECK-LABEL: @counter_stays_below_its_bound(
// KNOWN: %[[TRUE:.*]] = arith.constant true
// KNOWN: scf.for %[[I:.*]] = %{{.*}} to
// KNOWN-NEXT: %[[UNDECIDED:.*]] = arith.cmpi slt, %[[I]]
// KNOWN-NEXT: call @use(%[[TRUE]], %[[UNDECIDED]], %[[I]])
// UNSIGNED: arith.cmpi ult
// UNSIGNED: arith.remui
func.func @counter_stays_below_its_bound() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  %ten = arith.constant 10 : index
  scf.for %i = %zero to %ten step %one {
    %always = arith.cmpi slt, %i, %ten : index
    %mostly = arith.cmpi slt, %i, %nine : index
    %same = arith.remsi %i, %ten : index
    func.call @use(%always, %mostly, %same) : (i1, i1, index) -> ()
  }
  return
}
func.func private @use(i1, i1, index)

// CHECK-LABEL: @carried_value_is_not_bounded(
// KNOWN: arith.cmpi slt
// UNSIGNED: arith.cmpi slt
func.func @carried_value_is_not_bounded(%n: i8) -> i1 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %total = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i8 : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  %wrapped = arith.cmpi slt, %total, %zero : i8
  return %wrapped : i1
}

// CHECK-LABEL: @unsigned_loop_passes_the_sign_bit(
// KNOWN: arith.cmpi sge
func.func @unsigned_loop_passes_the_sign_bit(%flags: memref<i1>) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %end = arith.constant 200 : i8
  scf.for unsigned %i = %zero to %end step %one : i8 {
    %is_positive = arith.cmpi sge, %i, %zero : i8
    memref.store %is_positive, %flags[] : memref<i1>
  }
  return
}

// CHECK-LABEL: @bytes(
// NARROW-DAG: arith.addi %{{.*}} : i16
// NARROW-DAG: arith.maxui %{{.*}} : i8
// With a sign, 255 does not fit in eight bits.
// NARROW-DAG: arith.maxsi %{{.*}} : i16
// NARROW-DAG: arith.muli %{{.*}} : i64
func.func @bytes(%a: i8, %b: i8, %any: i64) -> (i64, i64, i64, i64) {
  %x = arith.extui %a : i8 to i64
  %y = arith.extui %b : i8 to i64
  %sum = arith.addi %x, %y : i64
  %unsigned = arith.maxui %x, %y : i64
  %signed = arith.maxsi %x, %y : i64
  %product = arith.muli %x, %any : i64
  return %sum, %unsigned, %signed, %product : i64, i64, i64, i64
}
