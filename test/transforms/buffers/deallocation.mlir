// RUN: pyopt %s --buffer-deallocation-pipeline | filecheck %s
// RUN: pyopt %s --buffer-deallocation-pipeline=private-function-dynamic-ownership | filecheck %s --check-prefix=DYNAMIC
// RUN: pyopt %s --ownership-based-buffer-deallocation | filecheck %s --check-prefix=OWNED

func.func private @use(memref<4xf32>)

// CHECK-LABEL: @temporary
// CHECK: %[[A:.*]] = memref.alloc
// CHECK-NEXT: call @use
// CHECK-NEXT: memref.dealloc %[[A]]
// OWNED-LABEL: @temporary
// OWNED: bufferization.dealloc (%{{.*}} : memref<f32>) if (%true)
func.func @temporary() {
  %a = memref.alloc() : memref<4xf32>
  call @use(%a) : (memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @not_its_to_free
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @not_its_to_free(%argument: memref<4xf32>) -> memref<4xf32> {
  %stack = memref.alloca() : memref<4xf32>
  %manual = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
  %returned = memref.alloc() : memref<4xf32>
  call @use(%stack) : (memref<4xf32>) -> ()
  call @use(%manual) : (memref<4xf32>) -> ()
  return %returned : memref<4xf32>
}

// CHECK-LABEL: @returns_its_argument
// CHECK-NEXT: bufferization.clone %arg0
// DYNAMIC-LABEL: @returns_its_argument(%arg0: memref<4xf32>) -> (memref<4xf32>, i1)
// DYNAMIC: return %arg0, %false
func.func private @returns_its_argument(%a: memref<4xf32>) -> memref<4xf32> {
  return %a : memref<4xf32>
}

// CHECK-LABEL: @owned_on_one_path
// CHECK: scf.if %arg0 {
// CHECK-NEXT: memref.dealloc
func.func @owned_on_one_path(%c: i1, %given: memref<4xf32>) {
  %a = scf.if %c -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    scf.yield %new : memref<4xf32>
  } else {
    scf.yield %given : memref<4xf32>
  }
  call @use(%a) : (memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @frees_the_previous_iteration
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %arg1, %[[OWNS:.*]] = %false)
// CHECK: scf.if %[[OWNS]] {
// CHECK-NEXT: memref.dealloc
// CHECK: scf.yield %alloc, %true
func.func @frees_the_previous_iteration(%n: index, %first: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    memref.copy %old, %new : memref<4xf32> to memref<4xf32>
    scf.yield %new : memref<4xf32>
  }
  call @use(%last) : (memref<4xf32>) -> ()
  return
}
