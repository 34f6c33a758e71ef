// RUN: pyopt %s --canonicalize --mlir-print-local-scope | filecheck %s

memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

// CHECK-LABEL: @composed_subscript(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[X:[^:]+]]: {{.*}}, %[[N:[^:]+]]:
// CHECK-NEXT: affine.for %[[ARG3:.*]] = 0 to %[[N]] {
// CHECK-NEXT: affine.store %[[X]], %[[M]][%[[ARG3]] + symbol(%[[N]])] : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @composed_subscript(%m: memref<?xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to %n {
    %j = affine.apply affine_map<(d)[s] -> (d * 2 + s)>(%i)[%n]
    affine.store %x, %m[%j - %i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @constant_rounds_down(
// CHECK-NEXT: %[[CM4:.*]] = arith.constant -4 : index
// CHECK-NEXT: return %[[CM4]] : index
func.func @constant_rounds_down() -> index {
  %x = arith.constant -7 : index
  %q = affine.apply affine_map<(d) -> (d floordiv 2)>(%x)
  return %q : index
}

// CHECK-LABEL: @symbol_cancels(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %{{.*}}:
// CHECK-NEXT: return %[[A]] : index
func.func @symbol_cancels(%a: index, %b: index) -> index {
  %q = affine.apply affine_map<()[a, b] -> ((a * b) floordiv b)>()[%a, %b]
  return %q : index
}

// CHECK-LABEL: @remainder_goes_only_within_range(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: affine.for %[[ARG2:.*]] = 0 to 8 {
// CHECK-NEXT: affine.store %[[X]], %[[M]][%[[ARG2]]] : memref<8xf32>
// CHECK-NEXT: affine.store %[[X]], %[[M]][%[[ARG2]] mod 7] : memref<8xf32>
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @remainder_goes_only_within_range(%m: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i mod 8] : memref<8xf32>
    affine.store %x, %m[%i mod 7] : memref<8xf32>
  }
  return
}

// CHECK-LABEL: @nested_minimum(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = affine.min affine_map<()[s0, s1] -> (4, s1, s0)>()[%[[A]], %[[B]]]
// CHECK-NEXT: return %[[V0]] : index
func.func @nested_minimum(%a: index, %b: index) -> index {
  %inner = affine.min affine_map<(d) -> (d, 4)>(%a)
  %outer = affine.min affine_map<(d, e) -> (d, e, 4)>(%inner, %b)
  return %outer : index
}

// CHECK-LABEL: @maximum_in_minimum_stays(
// CHECK-SAME: %[[A:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = affine.max affine_map<()[s0] -> (0, s0)>()[%[[A]]]
// CHECK-NEXT: %[[V1:.*]] = affine.min affine_map<()[s0] -> (4, s0)>()[%[[V0]]]
// CHECK-NEXT: return %[[V1]] : index
func.func @maximum_in_minimum_stays(%a: index) -> index {
  %inner = affine.max affine_map<()[s] -> (0, s)>()[%a]
  %outer = affine.min affine_map<()[s] -> (4, s)>()[%inner]
  return %outer : index
}

// CHECK-LABEL: @bound_that_never_decides(
// CHECK-SAME: %[[M:[^:]+]]: {{.*}}, %[[X:[^:]+]]:
// CHECK-NEXT: affine.for %[[ARG2:.*]] = 0 to 8 {
// CHECK-NEXT: affine.for %[[ARG3:.*]] = 0 to affine_map<(d0) -> (d0)>(%[[ARG2]]) {
// CHECK-NEXT: affine.store %[[X]], %[[M]][%[[ARG3]]] : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @bound_that_never_decides(%m: memref<?xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to min affine_map<(d) -> (d, 100)>(%i) {
      affine.store %x, %m[%j] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @swap_twice_stays(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]]:2 = affine.for %{{.*}} = 0 to 2 iter_args(%[[ARG3:.*]] = %{{.*}}, %[[ARG4:.*]] = %[[B]]) -> (f32, f32) {
// CHECK-NEXT: affine.yield %[[ARG4]], %[[ARG3]] : f32, f32
// CHECK-NEXT: }
// CHECK-NEXT: return %[[V0]]#0 : f32
func.func @swap_twice_stays(%a: f32, %b: f32) -> f32 {
  %r:2 = affine.for %i = 0 to 2 iter_args(%x = %a, %y = %b) -> (f32, f32) {
    affine.yield %y, %x : f32, f32
  }
  return %r#0 : f32
}

// CHECK-LABEL: @false_condition(
// CHECK-SAME: %{{.*}}: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: return %[[B]] : f32
func.func @false_condition(%a: f32, %b: f32) -> f32 {
  %r = affine.if affine_set<() : (1 == 0)>() -> f32 {
    affine.yield %a : f32
  } else {
    affine.yield %b : f32
  }
  return %r : f32
}

// CHECK-LABEL: @element_of_constant_global(
// CHECK-NEXT: %[[C3_I32:.*]] = arith.constant 3 : i32
// CHECK-NEXT: return %[[C3_I32]] : i32
func.func @element_of_constant_global() -> i32 {
  %table = memref.get_global @table : memref<2x2xi32>
  %x = affine.load %table[1, 0] : memref<2x2xi32>
  return %x : i32
}

// CHECK-LABEL: @digits_rejoined(
// CHECK-SAME: %[[I:[^:]+]]:
// CHECK-NEXT: return %[[I]] : index
func.func @digits_rejoined(%i: index) -> index {
  %d:2 = affine.delinearize_index %i into (4, 8) : index, index
  %r = affine.linearize_index [%d#0, %d#1] by (4, 8) : index
  return %r : index
}

// CHECK-LABEL: @digits_split_again(
// CHECK-SAME: %{{.*}}: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: return %[[B]] : index
func.func @digits_split_again(%a: index, %b: index) -> index {
  %i = affine.linearize_index disjoint [%a, %b] by (4, 8) : index
  %d:2 = affine.delinearize_index %i into (4, 8) : index, index
  return %d#1 : index
}

// CHECK-LABEL: @overlapping_digits_stay(
// CHECK-SAME: %[[A:[^:]+]]: {{.*}}, %[[B:[^:]+]]:
// CHECK-NEXT: %[[V0:.*]] = affine.linearize_index [%[[A]], %[[B]]] by (4, 8) : index
// CHECK-NEXT: %[[V1:.*]]:2 = affine.delinearize_index %[[V0]] into (4, 8) : index, index
// CHECK-NEXT: return %[[V1]]#1 : index
func.func @overlapping_digits_stay(%a: index, %b: index) -> index {
  %i = affine.linearize_index [%a, %b] by (4, 8) : index
  %d:2 = affine.delinearize_index %i into (4, 8) : index, index
  return %d#1 : index
}
