// RUN: pyopt %s --canonicalize | filecheck %s
// RUN: pyopt %s --int-range-optimizations | filecheck %s --check-prefix=RANGE

// CHECK-LABEL: @in_launch
// CHECK: threads(%[[X:.*]], %{{.*}}, %{{.*}}) in
// CHECK-NEXT: %[[SUM:.*]] = gpu.all_reduce add %arg1 uniform
// CHECK: gpu.barrier
// CHECK-NEXT: memref.store %[[SUM]], %arg0[%[[X]], %c0]
// CHECK-NEXT: gpu.barrier
func.func @in_launch(%out: memref<?x?xf32>, %x: f32, %n: index) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %one, %s2 = %n) {
    %same = gpu.subgroup_reduce add %x cluster(size = 1) : (f32) -> f32
    %sum = gpu.all_reduce add %same {} : (f32) -> f32
    gpu.barrier
    gpu.barrier
    memref.store %sum, %out[%t0, %t1] : memref<?x?xf32>
    gpu.barrier
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @on_host
// CHECK-NOT: gpu.wait
// CHECK: gpu.memcpy %arg0,
// CHECK-NOT: gpu.memcpy
// CHECK: return %arg1
func.func @on_host(%host: memref<?xf32>, %n: index) -> index {
  %zero = arith.constant 0 : index
  %nothing = gpu.wait async
  gpu.wait [%nothing]
  %read = gpu.alloc (%n) : memref<?xf32>
  %unread = gpu.alloc (%n) : memref<?xf32>
  gpu.memcpy %host, %read : memref<?xf32>, memref<?xf32>
  gpu.memcpy %unread, %host : memref<?xf32>, memref<?xf32>
  gpu.dealloc %unread : memref<?xf32>
  %size = memref.dim %read, %zero : memref<?xf32>
  return %size : index
}

// RANGE-LABEL: @known_block
// RANGE: %[[OPEN:.*]] = arith.cmpi ult, %thread_id_y
// RANGE: return %true, %[[OPEN]]
func.func @known_block() -> (i1, i1) attributes {gpu.known_block_size = array<i32: 8, 9, 1>} {
  %eight = arith.constant 8 : index
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  %always = arith.cmpi ult, %x, %eight : index
  %sometimes = arith.cmpi ult, %y, %eight : index
  return %always, %sometimes : i1, i1
}
