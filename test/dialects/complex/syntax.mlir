// Every line is written as it prints, so the file is its own expectation, in custom and through generic form.
// RUN: grep -v '^//' %s > %t.expected
// RUN: pyopt %s | diff - %t.expected
// RUN: pyopt %s --mlir-print-op-generic | pyopt | diff - %t.expected
module {
  func.func @functions(%arg0: complex<f32>, %arg1: complex<f32>, %arg2: i32) {
    %0 = complex.re %arg0 : complex<f32>
    %1 = complex.im %arg0 : complex<f32>
    %2 = complex.angle %arg0 : complex<f32>
    %3 = complex.conj %arg0 : complex<f32>
    %4 = complex.sin %arg0 : complex<f32>
    %5 = complex.cos %arg0 : complex<f32>
    %6 = complex.tan %arg0 : complex<f32>
    %7 = complex.tanh %arg0 : complex<f32>
    %8 = complex.exp %arg0 : complex<f32>
    %9 = complex.expm1 %arg0 : complex<f32>
    %10 = complex.log %arg0 : complex<f32>
    %11 = complex.log1p %arg0 : complex<f32>
    %12 = complex.sign %arg0 : complex<f32>
    %13 = complex.sqrt %arg0 : complex<f32>
    %14 = complex.rsqrt %arg0 fastmath<afn> : complex<f32>
    %15 = complex.atan2 %arg0, %arg1 : complex<f32>
    %16 = complex.pow %arg0, %arg1 : complex<f32>
    %17 = complex.eq %arg0, %arg1 : complex<f32>
    %18 = complex.neq %arg0, %arg1 : complex<f32>
    %19 = complex.powi %arg0, %arg2 : complex<f32>, i32
    return
  }
}

