// RUN: pyopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @use_before_definition() {
  // expected-error @below {{operand #0 does not dominate this use}}
  "use"(%late) : (i32) -> ()
  // expected-note @below {{operand defined here (op in the same block)}}
  %late = arith.constant 1 : i32
  return
}

// -----

func.func @definition_on_one_path(%flag: i1) -> i32 {
  cf.cond_br %flag, ^define, ^join
^define:
  // expected-note @below {{operand defined here (op in the same region)}}
  %value = arith.constant 1 : i32
  cf.br ^join
^join:
  // expected-error @below {{operand #0 does not dominate this use}}
  return %value : i32
}

// -----

// A module's region is a graph, in which order means nothing.
"use"(%late) : (i32) -> ()
%late = arith.constant 1 : i32

// -----

%outside = arith.constant 1 : i32
// expected-note @below {{required by region isolation constraints}}
func.func @captures() -> i32 {
  // expected-error @below {{using value defined outside the region}}
  return %outside : i32
}

// -----

// expected-note @below {{see existing symbol definition here}}
func.func private @twice()
// expected-error @below {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

func.func @no_terminator() {
  // expected-error @below {{block with no terminator}}
  %0 = arith.constant 1 : i32
}

// -----

func.func @branch_arguments(%x: i32) {
  // expected-error @below {{type mismatch for bb argument #0 of successor #0}}
  cf.br ^next(%x : i32)
^next(%y: i64):
  return
}

// -----

func.func @constraint(%x: f32) {
  // expected-error @below {{'arith.addi' op operand #0 must be signless-integer-like, but got 'f32'}}
  %0 = arith.addi %x, %x : f32
  return
}

// -----

func.func @rule(%x: i32) {
  // expected-error @below {{requires the same type for all operands and results}}
  %0 = "arith.addi"(%x, %x) : (i32, i32) -> i64
  return
}

// -----

func.func @segments(%flag: i1) {
  // expected-error @below {{operand count (1) does not match with the total size (2)}}
  "cf.cond_br"(%flag)[^next, ^next] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
^next:
  return
}

// -----

func.func @merely_compatible_shapes(%a: tensor<?xi32>, %b: tensor<4xi32>) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "arith.muli"(%a, %b) : (tensor<?xi32>, tensor<4xi32>) -> tensor<?xi32>
  return
}
