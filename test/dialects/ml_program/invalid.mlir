// RUN: pyopt %s --split-input-file --verify-diagnostics

// expected-error @below {{immutable global must have an initial value}}
ml_program.global private @no_value : i32

// -----

// expected-error @below {{expected 'public', 'private', or 'nested'}}
ml_program.global @no_visibility(1 : i32) : i32

// -----

func.func @unknown() {
  // expected-error @below {{undefined global: @nowhere}}
  %0 = ml_program.global_load @nowhere : i32
  return
}

// -----

ml_program.global private @fixed(1 : i32) : i32
func.func @store(%x: i32) {
  // expected-error @below {{cannot store to an immutable global @fixed}}
  ml_program.global_store @fixed = %x : i32
  return
}

// -----

ml_program.global private mutable @count : i32
func.func @as_constant() {
  // expected-error @below {{cannot load as const from mutable global @count}}
  %0 = ml_program.global_load_const @count : i32
  return
}

// -----

ml_program.global private mutable @count : i32
func.func @as_float() {
  // expected-error @below {{cannot load from global typed 'i32' as 'f32'}}
  %0 = ml_program.global_load @count : f32
  return
}

// -----

ml_program.subgraph @too_few() -> i32 {
  // expected-error @below {{has 0 operands, but enclosing function (@too_few) outputs 1}}
  ml_program.output
}

// -----

ml_program.func @other_type(%x: i8) -> i32 {
  // expected-error @below {{type of return operand 0 ('i8') doesn't match function result type ('i32') in function @other_type}}
  ml_program.return %x : i8
}
