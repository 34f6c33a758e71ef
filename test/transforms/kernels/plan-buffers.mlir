// RUN: pyopt %s --plan-buffers | filecheck %s

func.func private @use(memref<100xf32>, memref<100xf32>)

// The third takes the place of the first. The result is not planned.
// CHECK-LABEL: func.func @chain
// CHECK:       %[[ARENA:.*]] = memref.alloc() {alignment = 64 : i64} : memref<896xi8>
// CHECK:       memref.view %[[ARENA]][%c0]
// CHECK:       memref.view %[[ARENA]][%c448]
// CHECK:       memref.view %[[ARENA]][%c0{{.*}}]
// CHECK:       memref.alloc() : memref<100xf32>
// CHECK:       call @use
// CHECK-NEXT:  memref.dealloc %[[ARENA]]
func.func @chain() -> memref<100xf32> {
  %a = memref.alloc() : memref<100xf32>
  %b = memref.alloc() : memref<100xf32>
  call @use(%a, %b) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %a : memref<100xf32>
  %c = memref.alloc() : memref<100xf32>
  call @use(%b, %c) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %b : memref<100xf32>
  %d = memref.alloc() : memref<100xf32>
  call @use(%c, %d) : (memref<100xf32>, memref<100xf32>) -> ()
  memref.dealloc %c : memref<100xf32>
  return %d : memref<100xf32>
}
