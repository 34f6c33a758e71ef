// RUN: pyopt %s --lower-affine --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @loop_with_several_bounds(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[N:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C8:.*]] = arith.constant 8 : index
// CHECK-NEXT: %[[V0:.*]] = arith.minsi %[[N]], %[[C8]] : index
// CHECK-NEXT: %[[C2:.*]] = arith.constant 2 : index
// CHECK-NEXT: scf.for %[[ARG3:.*]] = %[[C0]] to %[[V0]] step %[[C2]] {
// CHECK-NEXT: %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT: %[[V1:.*]] = arith.addi %[[ARG3]], %[[C1]] : index
// CHECK-NEXT: memref.store %[[X]], %[[M]][%[[V1]]] : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @loop_with_several_bounds(%m: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to min affine_map<()[s] -> (s, 8)>()[%n] step 2 {
    affine.store %x, %m[%i + 1] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @remainder_by_symbol_is_not_negative(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = arith.remsi %[[A]], %[[B]] : index
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[V1:.*]] = arith.cmpi slt, %[[V0]], %[[C0]] : index
// CHECK-NEXT: %[[V2:.*]] = arith.addi %[[V0]], %[[B]] : index
// CHECK-NEXT: %[[V3:.*]] = arith.select %[[V1]], %[[V2]], %[[V0]] : index
// CHECK-NEXT: return %[[V3]] : index
func.func @remainder_by_symbol_is_not_negative(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<(d)[s] -> (d mod s)>(%a)[%b]
  return %r : index
}

// CHECK-LABEL: @quotient_rounds_down(
// CHECK-SAME: %[[A:[^:]+]]:
// CHECK-NEXT: %[[C3:.*]] = arith.constant 3 : index
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[CM1:.*]] = arith.constant -1 : index
// CHECK-NEXT: %[[V0:.*]] = arith.cmpi slt, %[[A]], %[[C0]] : index
// CHECK-NEXT: %[[V1:.*]] = arith.subi %[[CM1]], %[[A]] : index
// CHECK-NEXT: %[[V2:.*]] = arith.select %[[V0]], %[[V1]], %[[A]] : index
// CHECK-NEXT: %[[V3:.*]] = arith.divsi %[[V2]], %[[C3]] : index
// CHECK-NEXT: %[[V4:.*]] = arith.subi %[[CM1]], %[[V3]] : index
// CHECK-NEXT: %[[V5:.*]] = arith.select %[[V0]], %[[V4]], %[[V3]] : index
// CHECK-NEXT: return %[[V5]] : index
func.func @quotient_rounds_down(%a: index) -> index {
  %r = affine.apply affine_map<(d) -> (d floordiv 3)>(%a)
  return %r : index
}

// CHECK-LABEL: @condition(
// CHECK-SAME: %[[N:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[V0:.*]] = arith.cmpi sge, %[[N]], %[[C0]] : index
// CHECK-NEXT: %[[CM4:.*]] = arith.constant -4 : index
// CHECK-NEXT: %[[V1:.*]] = arith.addi %[[N]], %[[CM4]] : index
// CHECK-NEXT: %[[V2:.*]] = arith.cmpi eq, %[[V1]], %[[C0]] : index
// CHECK-NEXT: %[[V3:.*]] = arith.andi %[[V0]], %[[V2]] : i1
// CHECK-NEXT: scf.if %[[V3]] {
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @condition(%n: index) {
  affine.if affine_set<()[s] : (s >= 0, s - 4 == 0)>()[%n] {
  }
  return
}

// CHECK-LABEL: @reduction_starts_from_neutral_element(
// CHECK-SAME: %[[X:[^:]+]]:
// CHECK-NEXT: %[[C0:.*]] = arith.constant 0 : index
// CHECK-NEXT: %[[C8:.*]] = arith.constant 8 : index
// CHECK-NEXT: %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT: %[[CST:.*]] = arith.constant 1.000000e+00 : f32
// CHECK-NEXT: %[[V0:.*]] = scf.parallel (%{{.*}}) = (%[[C0]]) to (%[[C8]]) step (%[[C1]]) init (%[[CST]]) -> f32 {
// CHECK-NEXT: scf.reduce(%[[X]] : f32) {
// CHECK-NEXT: ^bb0(%[[ARG2:.*]]: f32, %[[ARG3:.*]]: f32):
// CHECK-NEXT: %[[V1:.*]] = arith.mulf %[[ARG2]], %[[ARG3]] : f32
// CHECK-NEXT: scf.reduce.return %[[V1]] : f32
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return %[[V0]] : f32
func.func @reduction_starts_from_neutral_element(%x: f32) -> f32 {
  %r = affine.parallel (%i) = (0) to (8) reduce ("mulf") -> f32 {
    affine.yield %x : f32
  }
  return %r : f32
}

// CHECK-LABEL: @digits(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]: {{.*}}, %[[N:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = arith.muli %[[A]], %[[N]] overflow<nsw> : index
// CHECK-NEXT: %[[V1:.*]] = arith.addi %[[V0]], %[[B]] overflow<nsw> : index
// CHECK-NEXT: return %[[V1]] : index
func.func @digits(%a: index, %b: index, %n: index) -> index {
  %r = affine.linearize_index [%a, %b] by (%n) : index
  return %r : index
}
