// RUN: pyopt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{must wrap supported emitc type, but got 'i3'}}
func.func private @narrow(!emitc.lvalue<i3>)

// -----

func.func @called_twice(%a: i32) {
  // expected-error @+1 {{requires exactly one use for operations with side effects}}
  %e = emitc.expression %a : (i32) -> i32 {
    %0 = call_opaque "next"(%a) : (i32) -> i32
    %1 = unary_minus %0 : (i32) -> i32
    %2 = add %1, %1 : (i32, i32) -> i32
    yield %2 : i32
  }
  return
}

// -----

func.func @too_few_places(%a: i8) {
  // expected-error @+1 {{requires operands for each placeholder}}
  emitc.verbatim "use();" args %a : i8
  return
}

// -----

func.func @no_condition() {
  // expected-error @+1 {{must contain exactly two operations}}
  emitc.do {} while { yield }
  return
}

// -----

emitc.class @Box {
  // expected-error @+1 {{initial value expected to be of type 'i1', but was of type 'f32'}}
  "emitc.field"() <{initial_value = 2.0 : f32, sym_name = "scale", type = i1}> : () -> ()
}
