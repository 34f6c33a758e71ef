// RUN: pyopt %s --split-input-file --verify-diagnostics

// expected-error @below {{symbol declaration cannot have public visibility}}
func.func @public_declaration()

// -----

func.func @wrong_return_type(%x: i32) -> i64 {
  // expected-error @below {{type of return operand 0 ('i32') doesn't match function result type ('i64')}}
  return %x : i32
}

// -----

func.func @unknown_callee() {
  // expected-error @below {{'missing' does not reference a valid function}}
  call @missing() : () -> ()
  return
}

// -----

func.func private @takes_i64(i64)
func.func @wrong_argument(%x: i32) {
  // expected-error @below {{expected operand type 'i64', but provided 'i32' for operand number 0}}
  call @takes_i64(%x) : (i32) -> ()
  return
}
