// RUN: pyopt %s --arith-emulate-wide-int --verify-diagnostics

func.func @counts_in_wide_integers(%step: i64, %end: i64) {
  // expected-error@+1 {{failed to legalize operation 'scf.for'}}
  scf.for %i = %step to %end step %step : i64 {
  }
  return
}
