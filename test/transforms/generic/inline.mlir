// RUN: pyopt %s --split-input-file --inline | filecheck %s

// CHECK-NOT: @square
// CHECK-LABEL: @inlined_body_is_simplified_and_its_function_dropped(
// CHECK-NEXT: arith.constant 81 : i32
// CHECK-NEXT: return
func.func private @square(%x: i32) -> i32 {
  %product = arith.muli %x, %x : i32
  return %product : i32
}
func.func @inlined_body_is_simplified_and_its_function_dropped() -> i32 {
  %three = arith.constant 3 : i32
  %nine = call @square(%three) : (i32) -> i32
  %result = call @square(%nine) : (i32) -> i32
  return %result : i32
}

// -----

func.func private @log()
func.func @two_returns(%flag: i1, %a: i8, %b: i8) -> i8 {
  cf.cond_br %flag, ^first, ^second
^first:
  call @log() : () -> ()
  return %a : i8
^second:
  return %b : i8
}

// CHECK-LABEL: @returns_become_branches(
// CHECK-NEXT: cf.cond_br
// CHECK: call @log
// CHECK-NEXT: cf.br ^[[JOIN:bb[0-9]+]]
// CHECK: ^[[JOIN]](%[[MERGED:.*]]: i8)
// CHECK-NEXT: return %[[MERGED]]
func.func @returns_become_branches(%flag: i1, %a: i8, %b: i8) -> i8 {
  %result = call @two_returns(%flag, %a, %b) : (i1, i8, i8) -> i8
  return %result : i8
}

// CHECK-LABEL: @single_block_region_takes_no_branches(
// CHECK: call @two_returns
func.func @single_block_region_takes_no_branches(%flag: i1, %a: i8) {
  scf.if %flag {
    %result = func.call @two_returns(%flag, %a, %a) : (i1, i8, i8) -> i8
  }
  return
}

// -----

// CHECK-LABEL: @recursion_stays(
// CHECK-NEXT: call @recursion_stays
// CHECK-NEXT: return
func.func @recursion_stays() {
  call @recursion_stays() : () -> ()
  return
}

func.func private @marked() attributes {no_inline} {
  return
}

// CHECK-LABEL: @no_inline_is_obeyed(
// CHECK-NEXT: call @marked
func.func @no_inline_is_obeyed() {
  call @marked() : () -> ()
  return
}

// -----

func.func private @put(%row: memref<8xi8>, %at: index, %x: i8) {
  affine.store %x, %row[%at] : memref<8xi8>
  return
}

// CHECK-LABEL: @subscript_must_stay_a_symbol(
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store %{{.*}}[symbol(
// CHECK-NEXT: %[[LOADED:.*]] = memref.load
// CHECK-NEXT: call @put(%{{.*}}, %[[LOADED]],
func.func @subscript_must_stay_a_symbol(%row: memref<8xi8>, %places: memref<8xindex>, %at: index, %x: i8) {
  affine.for %i = 0 to 8 {
    func.call @put(%row, %at, %x) : (memref<8xi8>, index, i8) -> ()
    %loaded = memref.load %places[%i] : memref<8xindex>
    func.call @put(%row, %loaded, %x) : (memref<8xi8>, index, i8) -> ()
  }
  return
}

// CHECK-LABEL: @affine_op_stays_out_of_other_loops(
// CHECK: scf.for
// CHECK-NEXT: call @put
func.func @affine_op_stays_out_of_other_loops(%row: memref<8xi8>, %from: index, %to: index, %by: index, %x: i8) {
  scf.for %i = %from to %to step %by {
    func.call @put(%row, %i, %x) : (memref<8xi8>, index, i8) -> ()
  }
  return
}

// -----

func.func private @halve(%n: index) -> index {
  %half = affine.apply affine_map<()[n] -> (n floordiv 2)>()[%n]
  return %half : index
}

// CHECK-LABEL: @induction_variable_is_no_symbol(
// CHECK: affine.for
// CHECK-NEXT: call @halve
func.func @induction_variable_is_no_symbol(%row: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %half = func.call @halve(%i) : (index) -> index
    affine.store %half, %row[%i] : memref<8xindex>
  }
  return
}
