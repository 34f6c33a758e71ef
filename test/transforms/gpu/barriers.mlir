// RUN: pyopt %s --gpu-eliminate-barriers | filecheck %s
// RUN: pyopt %s --gpu-decompose-memrefs | filecheck %s --check-prefix=FLAT

// CHECK-LABEL: @exchange
// CHECK: gpu.launch
// CHECK-NEXT: memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.load
// CHECK-NEXT: gpu.barrier
// CHECK-NOT: gpu.barrier
// FLAT: %[[BASE:.*]], %{{.*}}, %{{.*}}, %{{.*}} = memref.extract_strided_metadata %arg0
// FLAT: memref.store %arg1, %arg0[%arg2]
// FLAT: gpu.launch
// FLAT: memref.reinterpret_cast %{{.*}} to offset: [%arg6], sizes: [], strides: []
func.func @exchange(%tile: memref<8xf32>, %x: f32, %n: index) {
  memref.store %x, %tile[%n] : memref<8xf32>
  gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {
    memref.store %x, %tile[%t0] : memref<8xf32>
    gpu.barrier
    %0 = memref.load %tile[%t1] : memref<8xf32>
    gpu.barrier
    %1 = memref.load %tile[%t2] : memref<8xf32>
    gpu.barrier
    %2 = arith.addf %0, %1 : f32
    memref.store %2, %tile[%t0] : memref<8xf32>
    gpu.terminator
  }
  return
}
