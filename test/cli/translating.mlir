// RUN: pyopt-translate %s --mlir-to-llvmir --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   '--output-split-marker=; next' | filecheck %s
// CHECK:      declare void @first()
// CHECK:      ; next
// CHECK-NEXT: ; next
// CHECK:      declare void @third()

// RUN: rm -f %t && not pyopt-translate %s --mlir-to-llvmir --split-input-file -o %t --mlir-timing 2>&1 | filecheck %s --check-prefix=FAILED
// RUN: not ls %t
// FAILED: Translate MLIR to LLVMIR
// FAILED: error: operation being parsed with an unregistered dialect

// RUN: not pyopt-translate %s --emit=obj --split-input-file -o %t 2>&1 | filecheck %s --check-prefix=BINARY
// BINARY: cannot be used with --split-input-file

llvm.func @first()

// -----

llvm.func @second() {
  // expected-error @+1 {{cannot be converted to LLVM IR}}
  "other.stop"() : () -> ()
}

// -----

llvm.func @third()
