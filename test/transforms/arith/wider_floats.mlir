// RUN: pyopt %s --arith-emulate-unsupported-floats=source-types=bf16 | filecheck %s --check-prefix=ARITH
// RUN: pyopt %s --math-extend-to-supported-types=extra-types=f16 | filecheck %s --check-prefix=MATH
// RUN: not pyopt %s --arith-emulate-unsupported-floats=source-types=half 2>&1 | filecheck %s --check-prefix=UNKNOWN
// RUN: not pyopt %s '--arith-emulate-unsupported-floats=source-types=bf16 target-type=f16' 2>&1 | filecheck %s --check-prefix=NARROW

// ARITH:      %[[WIDE:.*]] = arith.extf %arg0 fastmath<contract> : bf16 to f32
// ARITH-NEXT: %[[SUM:.*]] = arith.addf %[[WIDE]], %[[WIDE]] : f32
// ARITH-NEXT: %[[ROUNDED:.*]] = arith.truncf %[[SUM]] fastmath<contract> : f32 to bf16
// ARITH-NEXT: math.sin %[[ROUNDED]] : bf16
// ARITH-NEXT: arith.addf %arg1, %arg1 : f16

// MATH: arith.addf %arg0, %arg0 : bf16
// MATH: math.sin %{{.*}} : f32
// MATH: math.sin %{{.*}} : f16

// UNKNOWN: error: could not map source type 'half' to a known floating-point type
// NARROW: cannot compute in 'f16', which is no wider than 'bf16'
func.func @two_formats(%a: bf16, %b: f16) -> (bf16, f16) {
  %twice_a = arith.addf %a, %a : bf16
  %sin_a = math.sin %twice_a : bf16
  %twice_b = arith.addf %b, %b : f16
  %sin_b = math.sin %twice_b : f16
  return %sin_a, %sin_b : bf16, f16
}
