// RUN: not pyopt-run %s 2>&1 | filecheck %s
// RUN: not pyopt-translate %s --mlir-to-llvmir 2>&1 | filecheck %s --check-prefix=UNLOWERED
// RUN: not pyopt-translate %s --emit=asm --target=toaster 2>&1 | filecheck %s --check-prefix=TARGET
// RUN: pyopt-translate %s --emit=asm --target=aarch64-linux-gnu -O1 | filecheck %s --check-prefix=ARM

func.func private @nowhere()
func.func @main() {
  call @nowhere() : () -> ()
  return
}

// CHECK:     unresolved.mlir:8:3: error: unresolved symbol 'nowhere'
// UNLOWERED: error: cannot be converted to LLVM IR: missing {{.*}} for op: func.func
// UNLOWERED: try pyopt --lower-to-llvm
// TARGET:    error: LLVM has no code generator for target 'toaster'
// ARM:       b nowhere
