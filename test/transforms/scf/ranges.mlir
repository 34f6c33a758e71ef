// RUN: pyopt %s --scf-for-loop-range-folding | filecheck %s --check-prefixes=CHECK,FOLDED
// RUN: pyopt %s --scf-for-loop-specialization --scf-parallel-loop-specialization | filecheck %s --check-prefixes=CHECK,COPIED
// RUN: pyopt %s --scf-for-to-while | filecheck %s --check-prefixes=CHECK,WHILE

// CHECK-LABEL: @offset_then_unknown_factor(
// FOLDED:      %[[START:.*]] = arith.addi %arg0, %arg2
// FOLDED:      scf.for %[[I:.*]] = %[[START]] to %{{.*}} step %arg1
// FOLDED-NEXT: arith.muli %[[I]], %arg2
// COPIED-NOT:  scf.if
// WHILE:       arith.cmpi slt
func.func @offset_then_unknown_factor(%start: index, %n: index, %k: index, %cell: memref<index>) {
  scf.for %i = %start to %n step %n {
    %moved = arith.addi %i, %k : index
    %scaled = arith.muli %moved, %k : index
    memref.store %scaled, %cell[] : memref<index>
  }
  return
}

// CHECK-LABEL: @up_to_a_minimum(
// COPIED:      %[[RESULT:.*]] = scf.if
// COPIED-NEXT:   scf.for unsigned %{{.*}} to %c16 step
// COPIED:      scf.if
// COPIED-NEXT:   scf.parallel {{.*}} to (%c16{{.*}}) step
// COPIED:      return %[[RESULT]]
// WHILE:       arith.cmpi ult
func.func @up_to_a_minimum(%start: index, %n: index, %cell: memref<index>) -> index {
  %end = affine.min affine_map<()[n] -> (n, 16)>()[%n]
  %last = scf.for unsigned %i = %start to %end step %n iter_args(%seen = %start) -> index {
    scf.yield %i : index
  }
  scf.parallel (%i) = (%start) to (%end) step (%n) {
    memref.store %n, %cell[] : memref<index>
  }
  return %last : index
}
