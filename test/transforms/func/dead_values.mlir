// RUN: pyopt %s --remove-dead-values | filecheck %s

// CHECK-LABEL: func.func private @helper(%arg0: i32) -> i32 {
// CHECK-NEXT: return %arg0 : i32
func.func private @helper(%wanted: i32, %spare: i32) -> (i32, i32) {
  %square = arith.muli %spare, %spare : i32
  return %square, %wanted : i32, i32
}

// CHECK-LABEL: func.func @visible(%arg0: i32, %arg1: i32) -> i32 {
// CHECK-NEXT: %[[RESULT:.*]] = call @helper(%arg0)
// CHECK-NEXT: return %[[RESULT]]
func.func @visible(%a: i32, %ignored: i32) -> i32 {
  %pair:2 = call @helper(%a, %ignored) : (i32, i32) -> (i32, i32)
  return %pair#1 : i32
}

// CHECK-LABEL: @a_fixed_signature_still_gets_its_arguments(
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: call @visible(%arg0, %[[SUM]])
func.func @a_fixed_signature_still_gets_its_arguments(%a: i32) -> i32 {
  %sum = arith.addi %a, %a : i32
  %result = call @visible(%a, %sum) : (i32, i32) -> i32
  return %result : i32
}

// CHECK-LABEL: @live_on_one_edge_only(
// CHECK-NEXT: cf.cond_br %arg0, ^[[JOIN:.*]], ^[[JOIN]]{{$}}
// CHECK-NEXT: ^[[JOIN]]:
func.func @live_on_one_edge_only(%flag: i1, %used: i8) -> i8 {
  %unused = arith.constant 7 : i8
  cf.cond_br %flag, ^join(%used : i8), ^join(%unused : i8)
^join(%nobody_reads: i8):
  return %used : i8
}

// CHECK-LABEL: @loop_stays_for_its_store(
// CHECK-NOT: iter_args
// CHECK: memref.store
// CHECK-NOT: arith.muli
func.func @loop_stays_for_its_store(%n: index, %end: index, %cell: memref<index>) {
  %last = scf.for %i = %n to %end step %n iter_args(%product = %n) -> index {
    memref.store %i, %cell[] : memref<index>
    %next = arith.muli %product, %i : index
    scf.yield %next : index
  }
  return
}

// Folding the metadata makes a new constant, which the analysis must not take for unreached.
// CHECK-LABEL: func.func @size_from_the_type
// CHECK-NOT: ub.poison
// CHECK: cf.assert
func.func @size_from_the_type(%m: memref<4xf32>, %i: index, %c: i1) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index, index, index
  %ok = scf.if %c -> i1 {
    %fits = arith.cmpi slt, %i, %size : index
    scf.yield %fits : i1
  } else {
    scf.yield %c : i1
  }
  cf.assert %ok, "out of bounds"
  return
}
