// REQUIRES: cc
// RUN: mkdir -p %t && cc -shared -fPIC %S/Inputs/library.c -o %t/libmlir_c_runner_utils.so
// RUN: pyopt-run %s -shared-libs=%t/libmlir_c_runner_utils.so | filecheck %s

// A library that exists is loaded, whatever its name, and what it defines wins over what is built in.
// CHECK: <40>
memref.global "private" @base : memref<i32>
func.func private @printI64(i64)
func.func @main() {
  %cell = memref.get_global @base : memref<i32>
  %base = memref.load %cell[] : memref<i32>
  %wide = arith.extsi %base : i32 to i64
  call @printI64(%wide) : (i64) -> ()
  return
}
