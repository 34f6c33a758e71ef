// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @functions(%arg0: f32, %arg1: vector<2xf64>, %arg2: i16) {
    %0 = math.absf %arg0 : f32
    %1 = math.acos %arg0 : f32
    %2 = math.acosh %arg0 : f32
    %3 = math.asin %arg0 : f32
    %4 = math.asinh %arg0 : f32
    %5 = math.atan %arg0 : f32
    %6 = math.atanh %arg0 : f32
    %7 = math.cosh %arg0 : f32
    %8 = math.sinh %arg0 : f32
    %9 = math.tan %arg0 : f32
    %10 = math.erfc %arg0 : f32
    %11 = math.exp2 %arg0 : f32
    %12 = math.floor %arg0 : f32
    %13 = math.trunc %arg0 : f32
    %14 = math.log10 %arg0 : f32
    %15 = math.log1p %arg0 : f32
    %16 = math.log2 %arg0 : f32
    %sin, %cos = math.sincos %arg0 : f32
    %17 = math.rsqrt %arg1 fastmath<fast> : vector<2xf64>
    %18 = math.isfinite %arg1 : vector<2xf64>
    %19 = math.isinf %arg1 : vector<2xf64>
    %20 = math.isnan %arg1 : vector<2xf64>
    %21 = math.isnormal %arg1 : vector<2xf64>
    %22 = math.atan2 %arg0, %arg0 : f32
    %23 = math.copysign %arg0, %arg0 : f32
    %24 = math.absi %arg2 : i16
    return
  }
}

