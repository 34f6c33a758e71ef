// RUN: pyopt-run %s -e numbers -entry-point-result=void -shared-libs=libmlir_c_runner_utils.so | filecheck %s --check-prefix=NUMBERS
// RUN: pyopt-run %s -e copy_and_print | filecheck %s --check-prefix=MEMREF
// RUN: pyopt-run %s -e half_precision -O0 | filecheck %s --check-prefix=HALF
// RUN: pyopt-run %s -e wide_division -O0 | filecheck %s --check-prefix=WIDE
// RUN: not pyopt-run %s -e failed_assertion 2>&1 | filecheck %s --check-prefix=ASSERT
// RUN: not pyopt-run %s -e wide_division -entry-point-result=f32 2>&1 | filecheck %s --check-prefix=RESULT
// RUN: not pyopt-run %s 2>&1 | filecheck %s --check-prefix=ENTRY
// RUN: not pyopt-run %s -e numbers -shared-libs=%t.absent.so 2>&1 | filecheck %s --check-prefix=LIBRARY
// ENTRY:   error: entry point 'main' not found
// ENTRY:   choose one with -e: numbers,
// LIBRARY: error: cannot load shared library

func.func private @printI64(i64)
func.func private @printF32(f32)
func.func private @printComma()
func.func private @printNewline()
func.func private @rtclock() -> f64
func.func private @printMemrefF64(memref<*xf64>) attributes {llvm.emit_c_interface}

// NUMBERS: -5, 0.25
func.func @numbers() {
  %integer = arith.constant -5 : i64
  %float = arith.constant 0.25 : f32
  %zero = arith.constant 0.0 : f64
  %time = call @rtclock() : () -> f64
  %is_running = arith.cmpf ogt, %time, %zero : f64
  cf.assert %is_running, "the clock stands"
  call @printI64(%integer) : (i64) -> ()
  call @printComma() : () -> ()
  call @printF32(%float) : (f32) -> ()
  call @printNewline() : () -> ()
  return
}

// MEMREF:      rank = 2 offset = 0 sizes = [3, 2] strides = [2, 1] data =
// MEMREF-NEXT: [1, 4],
// MEMREF-NEXT: [2, 5],
// MEMREF-NEXT: [3, 6.5]]
memref.global constant @rows : memref<2x3xf64> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]]>
func.func @copy_and_print() {
  %rows = memref.get_global @rows : memref<2x3xf64>
  %columns = memref.transpose %rows (i, j) -> (j, i) : memref<2x3xf64> to memref<3x2xf64, strided<[1, 3]>>
  %copy = memref.alloca() : memref<3x2xf64>
  memref.copy %columns, %copy : memref<3x2xf64, strided<[1, 3]>> to memref<3x2xf64>
  %any = memref.cast %copy : memref<3x2xf64> to memref<*xf64>
  call @printMemrefF64(%any) : (memref<*xf64>) -> ()
  return
}

// The code generator calls library functions for these.
func.func @narrow(%x: f64) -> bf16 {
  %half = arith.truncf %x : f64 to f16
  %back = arith.extf %half : f16 to f64
  %brain = arith.truncf %back : f64 to bf16
  return %brain : bf16
}
// HALF: 3.140625e+00
func.func @half_precision() -> bf16 {
  %pi = arith.constant 3.14159 : f64
  %rounded = call @narrow(%pi) : (f64) -> bf16
  return %rounded : bf16
}

func.func @divide(%a: i128, %b: i128) -> i128 {
  %quotient = arith.divsi %a, %b : i128
  return %quotient : i128
}
// WIDE:   -33333333333333333333
// RESULT: error: only single f32 function result supported
func.func @wide_division() -> i128 {
  %a = arith.constant 100000000000000000000 : i128
  %b = arith.constant -3 : i128
  %quotient = call @divide(%a, %b) : (i128, i128) -> i128
  return %quotient : i128
}

// ASSERT:      100% "wrong"
// ASSERT-NEXT: pyopt-run: error: the program crashed: Abort
func.func @failed_assertion() {
  %false = arith.constant false
  cf.assert %false, "100% \"wrong\""
  return
}
