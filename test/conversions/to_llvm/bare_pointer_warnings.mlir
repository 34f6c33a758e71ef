// RUN: pyopt %s --convert-func-to-llvm=use-bare-ptr-memref-call-conv -o %t 2>&1 | filecheck %s
// RUN: pyopt %s --finalize-memref-to-llvm --convert-func-to-llvm=use-bare-ptr-memref-call-conv -o %t 2>&1 | filecheck %s

// CHECK: warning: argument 1 of @any_length cannot be a bare pointer: 'memref<?xf64>' has a dynamic size
func.func @any_length(%scale: f64, %values: memref<?xf64>) {
  return
}

// CHECK: warning: no C wrapper is made for @for_c
func.func @for_c(%values: memref<8xf64>) attributes {llvm.emit_c_interface} {
  return
}

// CHECK: warning: a bare pointer returns the start of the allocation
// CHECK-NEXT: return %page
func.func @over_aligned() -> memref<8xf64> {
  %page = memref.alloc() {alignment = 512} : memref<8xf64>
  return %page : memref<8xf64>
}

// CHECK-NOT: warning:
func.func @plainly_aligned() -> memref<8xf64> {
  %m = memref.alloc() : memref<8xf64>
  return %m : memref<8xf64>
}
