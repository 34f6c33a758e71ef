// RUN: pyopt %s --expand-realloc | filecheck %s
// RUN: pyopt %s --expand-realloc=emit-deallocs=false | filecheck %s --check-prefix=KEEP

// CHECK: %[[GROWS:.*]] = arith.cmpi ult, %dim, %arg1
// CHECK-NEXT: scf.if %[[GROWS]]
// CHECK: memref.copy %arg0, %subview
// CHECK-NEXT: memref.dealloc %arg0
// CHECK: } else {
// CHECK-NEXT: memref.reinterpret_cast %arg0
// KEEP: memref.copy
// KEEP-NOT: memref.dealloc
func.func @resize(%a: memref<?xf32>, %n: index) -> memref<?xf32> {
  %b = memref.realloc %a(%n) : memref<?xf32> to memref<?xf32>
  return %b : memref<?xf32>
}
