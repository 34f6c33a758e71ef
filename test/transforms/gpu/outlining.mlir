// RUN: pyopt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining=data-layout-str='#dlti.dl_spec<>' | filecheck %s
// RUN: pyopt %s --gpu-kernel-outlining --gpu-async-region | filecheck %s --check-prefix=ASYNC

func.func private @helper(index, index)

// CHECK: module attributes {gpu.container_module}
// CHECK: %[[SUM:.*]] = arith.addi
// CHECK: gpu.launch_func @twice_kernel::@twice_kernel {{.*}} args(%[[SUM]] : index)
// CHECK: gpu.launch_func @twice_kernel_0::@twice_kernel
// CHECK: gpu.module @twice_kernel attributes {dlti.dl_spec
// CHECK: kernel attributes {known_block_size = array<i32: 4, 4, 4>}
// CHECK: arith.constant 4 : index
// CHECK: func.func private @helper
// ASYNC: %[[START:.*]] = gpu.wait async
// ASYNC-NEXT: %[[FIRST:.*]] = gpu.launch_func async [%[[START]]]
// ASYNC-NEXT: %[[SECOND:.*]] = gpu.launch_func async [%[[FIRST]]]
// ASYNC-NEXT: gpu.wait [%[[SECOND]]]
// ASYNC-NEXT: return
func.func @twice(%n: index) {
  %four = arith.constant 4 : index
  %sum = arith.addi %n, %n : index
  gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %four, %s1 = %four, %s2 = %four) {
    func.call @helper(%four, %sum) : (index, index) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {
    gpu.terminator
  }
  return
}
