// RUN: pyopt %s --convert-std-to-llvm | pyopt-run | filecheck %s

// LLVM has no such floats, so the parts are held as integers.
// CHECK: -1.5
// CHECK-NEXT: 12
// CHECK-NEXT: 5
func.func @print(%number: f8E4M3FN) {
  %wide = arith.extf %number : f8E4M3FN to f32
  vector.print %wide : f32
  return
}
func.func @add(%z: complex<f8E4M3FN>, %w: complex<f8E4M3FN>) {
  %sum = complex.add %z, %w : complex<f8E4M3FN>
  %re = complex.re %sum : complex<f8E4M3FN>
  %im = complex.im %sum : complex<f8E4M3FN>
  %size = complex.abs %z : complex<f8E4M3FN>
  call @print(%re) : (f8E4M3FN) -> ()
  call @print(%im) : (f8E4M3FN) -> ()
  call @print(%size) : (f8E4M3FN) -> ()
  return
}
func.func @main() {
  %z = complex.constant [-3.0 : f8E4M3FN, 4.0 : f8E4M3FN] : complex<f8E4M3FN>
  %w = complex.constant [1.5 : f8E4M3FN, 8.0 : f8E4M3FN] : complex<f8E4M3FN>
  call @add(%z, %w) : (complex<f8E4M3FN>, complex<f8E4M3FN>) -> ()
  return
}
