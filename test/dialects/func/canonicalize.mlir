// RUN: pyopt %s --canonicalize | filecheck %s

func.func private @target(i32)

// CHECK-LABEL: func.func @known_callee
// CHECK-SAME: (%[[X:.*]]: i32)
// CHECK-NEXT: call @target(%[[X]])
func.func @known_callee(%x: i32) {
  %f = constant @target : (i32) -> ()
  func.call_indirect %f(%x) : (i32) -> ()
  return
}

// CHECK-LABEL: func.func @unknown_callee
// CHECK-NEXT: call_indirect
func.func @unknown_callee(%f: (i32) -> (), %x: i32) {
  func.call_indirect %f(%x) : (i32) -> ()
  return
}
