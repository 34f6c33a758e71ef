// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @constants_fold(
// CHECK-NEXT: index.constant -3
// CHECK-NEXT: return
func.func @constants_fold() -> index {
  %a = index.constant -9
  %b = index.constant 4
  %quotient = index.floordivs %a, %b
  return %quotient : index
}

// CHECK-LABEL: @result_that_depends_on_the_target_stays(
// CHECK: index.divu
// CHECK: index.cmp
func.func @result_that_depends_on_the_target_stays() -> (index, i1) {
  %large = index.constant 4294967296
  %two = index.constant 2
  %quotient = index.divu %large, %two
  %test = index.cmp ugt(%large, %two)
  return %quotient, %test : index, i1
}

// CHECK-LABEL: @constant_addends_merge(
// CHECK-SAME: %[[X:[^:]+]]:
// CHECK-NEXT: %[[C:.*]] = index.constant 12
// CHECK-NEXT: index.add %[[X]], %[[C]]
// CHECK-NEXT: return
func.func @constant_addends_merge(%x: index) -> index {
  %five = index.constant 5
  %seven = index.constant 7
  %partial = index.add %x, %five
  %total = index.add %partial, %seven
  return %total : index
}

// CHECK-LABEL: @maximum_decides_a_comparison(
// CHECK-NEXT: index.bool.constant true
// CHECK-NEXT: return
func.func @maximum_decides_a_comparison(%x: index) -> i1 {
  %three = index.constant 3
  %eight = index.constant 8
  %clamped = index.maxs %x, %eight
  %test = index.cmp sgt(%clamped, %three)
  return %test : i1
}

// A difference may wrap, so its sign says nothing of the order.
// CHECK-LABEL: @difference_shows_equality_but_not_order(
// CHECK-SAME: %[[A:[^:]+]]: index, %[[B:[^:]+]]:
// CHECK: %[[DIFFERENCE:.*]] = index.sub
// CHECK-NEXT: index.cmp eq(%[[A]], %[[B]])
// CHECK-NEXT: index.cmp slt(%[[DIFFERENCE]],
func.func @difference_shows_equality_but_not_order(%a: index, %b: index) -> (i1, i1) {
  %zero = index.constant 0
  %difference = index.sub %a, %b
  %equal = index.cmp eq(%difference, %zero)
  %less = index.cmp slt(%difference, %zero)
  return %equal, %less : i1, i1
}
