// RUN: pyopt %s --convert-math-to-llvm | filecheck %s
// RUN: pyopt %s --convert-math-to-libm | filecheck %s --check-prefix=LIBM

// CHECK-LABEL: @only_some_have_intrinsics
// CHECK: llvm.intr.sin(%arg0)
// CHECK: math.erf

// LIBM: func.func private @erf(f64) -> f64 attributes {llvm.readnone}
// LIBM-LABEL: @only_some_have_intrinsics
// LIBM: %[[WIDE:.*]] = arith.extf %arg0 : f16 to f32
// LIBM: call @sinf(%[[WIDE]])
// LIBM: call @erf(%arg1)
func.func @only_some_have_intrinsics(%h: f16, %d: f64) -> (f16, f64) {
  %a = math.sin %h : f16
  %b = math.erf %d : f64
  return %a, %b : f16, f64
}
