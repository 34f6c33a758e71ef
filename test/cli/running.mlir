// RUN: rm -rf %t && mkdir %t && cd %t && cp %s input.mlir
// RUN: pyopt-run input.mlir --object-filename=named.o | filecheck %s
// RUN: not ls named.o
// RUN: pyopt-run input.mlir --dump-object-file --object-filename=named.o | filecheck %s
// RUN: pyopt-run input.mlir --dump-object-file | filecheck %s
// RUN: grep -q answer_to_all named.o && grep -q answer_to_all input.mlir.o
// CHECK: 42

// RUN: %python -c "import platform; print('--march=' + platform.machine())" > own
// RUN: pyopt-run input.mlir @own | filecheck %s
// RUN: not pyopt-run input.mlir --march=sparc 2>&1 | filecheck %s --check-prefix=OTHER
// OTHER: cannot run code for 'sparc' on this machine

// The features reach LLVM.
// RUN: pyopt-run input.mlir --mattr=-time-travel 2>&1 | filecheck %s --check-prefix=FEATURE
// FEATURE: '-time-travel' is not a recognized feature
// RUN: pyopt-run --host-supports-jit | filecheck %s --check-prefix=JIT
// JIT: true

func.func @answer_to_all() -> i32 {
  %answer = arith.constant 42 : i32
  return %answer : i32
}

func.func @main() -> i32 {
  %answer = call @answer_to_all() : () -> i32
  return %answer : i32
}
