// REQUIRES: clang
// RUN: pyopt-translate %s --emit=asm --target=aarch64-linux-gnu | filecheck %s
// RUN: pyopt-translate %s --emit=obj --target=aarch64-linux-gnu -o %t.o
// RUN: %python -c "import sys; sys.exit(bytes.fromhex('3f2003d5') not in open(sys.argv[1], 'rb').read())" %t.o
// RUN: not pyopt-translate %s --emit=obj --target=riscv64-linux-gnu -o %t.o 2>&1 | filecheck %s --check-prefix=WRONG

// CHECK: yield
// WRONG: foreign-assembly.mlir:10:3: error: assembling failed
llvm.func @pause() {
  llvm.inline_asm has_side_effects "yield", "" : () -> ()
  llvm.return
}
