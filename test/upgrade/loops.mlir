// RUN: pyopt %s --mlir-print-local-scope | filecheck %s

#shifted = (d0)[s0] -> (d0 + s0)
#positive = (d0) : (d0 - 1 >= 0)

// CHECK-LABEL: @bare_maps_and_sets(
// CHECK-NEXT: affine.for %arg2 = 0 to min affine_map<()[s0] -> (s0, 8)>()[%arg0] {
// CHECK-NEXT: %0 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg2)[%arg0]
// CHECK-NEXT: affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%0) {
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func @bare_maps_and_sets(%n: index, %function: () -> (i32)) {
  affine.for %i = 0 to min ()[s0] -> (s0, 8)()[%n] {
    %j = affine.apply #shifted(%i)[%n]
    affine.if #positive(%j) {
    }
  }
  return
}

// CHECK-LABEL: @loop_dialect(
// CHECK-NEXT: scf.for %arg2 = %arg0 to %arg0 step %arg0 {
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: scf.parallel (%arg2) = (%arg0) to (%arg0) step (%arg0) {
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
func @loop_dialect(%n: index, %c: i1) {
  loop.for %i = %n to %n step %n {
    loop.if %c {
    }
  }
  loop.parallel (%i) = (%n) to (%n) step (%n) {
    loop.yield
  }
  return
}

// CHECK-LABEL: @separate_reductions(
// CHECK-NEXT: %0:2 = scf.parallel (%arg1) = (%arg0) to (%arg0) step (%arg0) init (%arg0, %arg0) -> (index, index) {
// CHECK-NEXT: %1 = arith.addi %arg1, %arg1 : index
// CHECK-NEXT: scf.reduce(%arg1, %1 : index, index) {
// CHECK-NEXT: ^bb0(%arg2: index, %arg3: index):
// CHECK-NEXT: scf.reduce.return %arg2 : index
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%arg2: index, %arg3: index):
// CHECK-NEXT: scf.reduce.return %arg3 : index
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func @separate_reductions(%n: index) {
  %r:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n, %n) -> (index, index) {
    scf.reduce(%i) : index {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
    %twice = addi %i, %i : index
    loop.reduce(%twice) {
    ^bb0(%a: index, %b: index):
      loop.reduce.return %b : index
    } : index
  }
  return
}
