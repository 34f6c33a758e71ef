// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @yield_of_other_type(%n: index, %x: f32) {
  // expected-error @below {{0-th region iter_arg and 0-th yielded value have different type: 'f32' != 'index'}}
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    scf.yield %i : index
  }
  return
}

// -----

func.func @yield_of_too_few(%c: i1, %x: f32) {
  // expected-error @below {{along control flow edge from Operation scf.yield to parent: region branch point has 0 operands, but region successor needs 1 inputs}}
  %r = scf.if %c -> f32 {
    // expected-note @below {{region branch point}}
    scf.yield
  } else {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @result_without_else(%c: i1) {
  // expected-error @below {{must have an else block if defining values}}
  %r = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @while_without_condition() {
  // expected-error @below {{expects the 'before' region to terminate with 'scf.condition'}}
  scf.while : () -> () {
    // expected-note @below {{terminator here}}
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @repeated_case(%n: index) {
  // expected-error @below {{has duplicate case value: 1}}
  scf.index_switch %n
  case 1 { scf.yield }
  case 1 { scf.yield }
  default { }
  return
}

// -----

func.func @zero_step(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error @below {{constant step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {
  }
  return
}

// -----

func.func @result_without_reduction(%n: index) {
  // expected-error @below {{expects number of results: 1 to be the same as number of reductions: 0}}
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
  }
  return
}

// -----

func.func @insert_into_other_tensor(%t: tensor<4xf32>) {
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error @below {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @reduction_without_a_region(%n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    // expected-error @below {{expects number of reduction regions: 0 to be the same as number of reduction operands: 1}}
    "scf.reduce"(%i) : (index) -> ()
  }
  return
}

// -----

func.func @more_bounds_than_variables() {
  // expected-error @below {{expected 1 upper bound values, got 2}}
  scf.forall (%i) in (4, 4) {
  }
  return
}

// -----

func.func @insertions_with_an_argument() {
  scf.forall (%i) in (4) {
    // expected-error @below {{region should have no arguments}}
    scf.forall.in_parallel {
    ^bb0(%x: index):
    }
  }
  return
}
