// RUN: pyopt %s --verify-roundtrip | filecheck %s

// CHECK-LABEL: func.func @weighted_branch
// CHECK: cf.cond_br %arg0 weights([60, 40]), ^bb1(%arg1 : i32), ^bb2
// CHECK: ^bb2: // 2 preds: ^bb0, ^bb1
func.func @weighted_branch(%flag: i1, %x: i32) {
  cf.cond_br %flag weights([60, 40]), ^check(%x : i32), ^done
^check(%y: i32):
  cf.assert %flag, "must hold"
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: func.func @switch
// CHECK-NEXT: cf.switch %arg0 : i8, [
// CHECK-NEXT:   default: ^bb1(%arg0 : i8),
// CHECK-NEXT:   3: ^bb2,
// CHECK-NEXT:   255: ^bb1(%arg0 : i8)
// CHECK-NEXT: ]
func.func @switch(%x: i8) {
  cf.switch %x : i8, [default: ^other(%x : i8), 3: ^done, -1: ^other(%x : i8)]
^other(%y: i8):
  cf.br ^done
^done:
  return
}
