// RUN: pyopt-run %s | filecheck %s

// CHECK: -1 255 -1 1
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %bits = arith.constant -1 : i8
    %true = arith.constant true
    %signed = builtin.unrealized_conversion_cast %bits : i8 to si8
    %unsigned = builtin.unrealized_conversion_cast %bits : i8 to ui8
    gpu.printf "%d %d %d %d\n", %signed, %unsigned, %bits, %true : si8, ui8, i8, i1
    gpu.terminator
  }
  return
}
