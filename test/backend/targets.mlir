// RUN: pyopt-translate %s --emit=asm --target=armv7-linux-gnueabihf | filecheck %s --check-prefix=ARM
// RUN: pyopt-translate %s --emit=asm --target=x86_64-windows-msvc | filecheck %s --check-prefix=WINDOWS
// RUN: pyopt-translate %s --emit=asm --target=x86_64-w64-mingw32 | filecheck %s --check-prefix=WINDOWS
// RUN: pyopt-translate %s --emit=asm --target=riscv64-linux-gnu | filecheck %s --check-prefix=RISCV
// RUN: pyopt-translate %s --emit=llvm -O0 --target=i686-linux-gnu | filecheck %s --check-prefix=NARROW
// RUN: pyopt-translate %s --emit=llvm --target=aarch64-linux-gnu | filecheck %s --check-prefix=LINUX
// RUN: pyopt-translate %s --emit=llvm --target=arm64-apple-macos | filecheck %s --check-prefix=APPLE
// RUN: pyopt-translate %s --emit=llvm --target=riscv32-none-elf | filecheck %s --check-prefix=BARE
// RUN: not pyopt-translate %s --emit=asm --target=x86_64-pc-linus 2>&1 | filecheck %s --check-prefix=TYPO
// TYPO: error: LLVM knows no system or environment called 'linus'

// Each system takes floats, and the third integer, in its own registers.
// ARM:     vadd.f32 s0, s0, s1
// RISCV:   fadd.s fa0, fa0, fa1
// WINDOWS: .def add;
// WINDOWS: addss %xmm1, %xmm0
// WINDOWS: movl %r8d, %eax
func.func @add(%a: f32, %b: f32) -> f32 {
  %0 = arith.addf %a, %b : f32
  return %0 : f32
}
func.func @third(%a: i32, %b: i32, %c: i32) -> i32 {
  return %c : i32
}

// On a 32-bit machine an index keeps 64 bits, and the C library gets what it expects.
// NARROW-DAG: target triple = "i686-unknown-linux-gnu"
// NARROW-DAG: declare ptr @malloc(i32)
// NARROW-DAG: declare i32 @pthread_join(i32, ptr)
// LINUX:      @sched_getaffinity(
// APPLE:      @sysctlbyname(
// BARE-NOT:   pthread
func.func @filled(%n: index, %x: f32) -> memref<?xf32> {
  %0 = memref.alloc(%n) : memref<?xf32>
  linalg.fill ins(%x : f32) outs(%0 : memref<?xf32>)
  return %0 : memref<?xf32>
}
