// RUN: pyopt %s --split-input-file --verify-diagnostics --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s

// A line that repeats an earlier one has its own operands and location.
// CHECK-LABEL: @own_operands
// CHECK-NEXT: %0 = arith.subi %arg0, %arg1 {tag} : i32 loc("{{.*}}":11:8)
// CHECK-NEXT: %1 = arith.subi %arg1, %0 {tag} : i32 loc("{{.*}}":12:8)
// CHECK-NEXT: %2 = arith.subi %1, %1 {tag} : i32 loc("first")
// CHECK-NEXT: %3 = arith.subi %2, %arg0 {tag} : i32 loc("second")
#loc = loc("first")
func.func @own_operands(%a: i32, %b: i32) {
  %0 = arith.subi %a, %b {tag} : i32
  %1 = arith.subi %b, %0 {tag} : i32
  %2 = arith.subi %1, %1 {tag} : i32 loc(#loc)
  %3 = arith.subi %2, %a {tag} : i32 loc(#loc1)
  return
}
#loc1 = loc("second")

// -----

// The container is the first operand, though it is written second.
// CHECK-LABEL: @other_order
// CHECK-NEXT: llvm.insertvalue %arg0, %arg1[0]
// CHECK-NEXT: llvm.insertvalue %arg0, %0[0]
llvm.func @other_order(%a: i32, %s: !llvm.struct<(i32)>) {
  %0 = llvm.insertvalue %a, %s[0] : !llvm.struct<(i32)>
  %1 = llvm.insertvalue %a, %0[0] : !llvm.struct<(i32)>
  %2 = llvm.insertvalue %a, %1[0] : !llvm.struct<(i32)>
  llvm.return
}

// -----

// CHECK-LABEL: @continued
// CHECK-NEXT: %0 = llvm.mlir.zero : i32 loc("{{.*}}":{{[0-9]+}}:8)
// CHECK-NEXT: %1 = llvm.mlir.zero : i32 loc("next line")
// CHECK-NEXT: llvm.fence seq_cst loc
// CHECK-NEXT: llvm.fence seq_cst {tag} loc
llvm.func @continued() {
  %0 = llvm.mlir.zero : i32
  %1 = llvm.mlir.zero : i32
    loc("next line")
  llvm.fence seq_cst
  llvm.fence seq_cst
    {tag}
  llvm.return
}

// -----

// CHECK-LABEL: @names_in_strings
// CHECK-NEXT: {note = "%a"}
// CHECK-NEXT: {note = "%b"}
func.func @names_in_strings(%a: f32, %b: f32) {
  %0 = arith.negf %a {note = "%a"} : f32
  %1 = arith.negf %a {note = "%b"} : f32
  %2 = arith.negf %a {note = "%b"} : f32
  return
}

// -----

// expected-note@+1 {{prior use here}}
func.func @other_type(%a: f32, %b: f64) {
  %0 = arith.negf %a : f32
  %1 = arith.negf %a : f32 // expected-error@+1 {{use of value '%b' expects different type than prior uses}}
  %2 = arith.negf %b : f32
  %3 = arith.negf %a : f32
  return
}
