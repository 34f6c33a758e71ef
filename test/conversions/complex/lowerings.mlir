// RUN: pyopt %s --convert-complex-to-standard | filecheck %s --check-prefix=SCALED
// RUN: pyopt %s --convert-complex-to-standard=complex-range=basic | filecheck %s --check-prefix=PLAIN
// RUN: pyopt %s --convert-complex-to-llvm=complex-range=improved | filecheck %s --check-prefix=LLVM
// RUN: pyopt %s --convert-complex-to-libm | filecheck %s --check-prefix=LIBM
// RUN: pyopt-run %s | filecheck %s --check-prefix=HUGE

// SCALED-LABEL: @size_of_quotient(
// SCALED: math.copysign
// PLAIN-LABEL: @size_of_quotient(
// PLAIN-NOT: math.copysign
// PLAIN: math.sqrt
// LLVM: llvm.intr.copysign
// LLVM: llvm.intr.sqrt
// LIBM: func.func private @cabsf(complex<f32>) -> f32
// LIBM: complex.div
// LIBM: call @cabsf(
func.func @size_of_quotient(%z: complex<f32>, %w: complex<f32>) -> f32 {
  %quotient = complex.div %z, %w : complex<f32>
  %size = complex.abs %quotient : complex<f32>
  return %size : f32
}

// The squares of these parts overflow.
// HUGE: 1.000000e+00
func.func @main() -> f32 {
  %z = complex.constant [3.0e30 : f32, 4.0e30 : f32] : complex<f32>
  %size = call @size_of_quotient(%z, %z) : (complex<f32>, complex<f32>) -> f32
  return %size : f32
}
