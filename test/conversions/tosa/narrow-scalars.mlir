// RUN: pyopt %s --tosa-narrow-f64-to-f32=convert-function-boundaries --verify-diagnostics

// expected-error@+1 {{cannot narrow this scalar of type 'f64'}}
func.func @used_outside_tosa(%angle: f64) {
  %sine = math.sin %angle : f64
  return
}
