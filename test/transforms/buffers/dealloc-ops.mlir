// RUN: pyopt %s --buffer-deallocation-simplification | filecheck %s
// RUN: pyopt %s --bufferization-lower-deallocations | filecheck %s --check-prefix=LOWER

func.func private @use(memref<f32>, memref<f32>)

// CHECK-LABEL: @distinct
// CHECK-DAG: bufferization.dealloc (%alloc : memref<f32>) if (%arg0){{$}}
// CHECK-DAG: bufferization.dealloc (%alloc_0 : memref<f32>) if (%arg0){{$}}
// CHECK: return %false
// LOWER-LABEL: @distinct
// LOWER: call @dealloc_helper
func.func @distinct(%c: i1, %kept: memref<f32>) -> i1 {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  call @use(%a, %b) : (memref<f32>, memref<f32>) -> ()
  %owned = bufferization.dealloc (%a, %b : memref<f32>, memref<f32>) if (%c, %c) retain (%kept : memref<f32>)
  return %owned : i1
}

// Two arguments may be one buffer.
// CHECK-LABEL: @undecided
// CHECK-NEXT: bufferization.dealloc (%arg1 : memref<f32>) if (%arg0) retain (%arg2 : memref<f32>)
// LOWER-LABEL: @undecided
// LOWER: %[[DIFFERS:.*]] = arith.cmpi ne
// LOWER-NEXT: %[[FREE:.*]] = arith.andi %[[DIFFERS]], %arg0
// LOWER-NEXT: scf.if %[[FREE]]
// LOWER-NEXT: memref.dealloc %arg1
// LOWER: func.func private @dealloc_helper
func.func @undecided(%c: i1, %a: memref<f32>, %kept: memref<f32>) -> i1 {
  %owned = bufferization.dealloc (%a : memref<f32>) if (%c) retain (%kept : memref<f32>)
  return %owned : i1
}
