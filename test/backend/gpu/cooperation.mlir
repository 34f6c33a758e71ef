// What the threads of a block do together.
// RUN: pyopt-run %s | filecheck %s

!row = memref<8xi32>
!shared = memref<8xi32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func @own() -> i32 {
      %thread = gpu.thread_id x
      %own = arith.index_cast %thread : index to i32
      return %own : i32
    }

    // A value that lives across barriers, in a loop.
    // CHECK: [0, 1, 3, 6, 10, 15, 21, 28]
    gpu.func @prefix_sums(%out: !row) workgroup(%tile: !shared) private(%cell: memref<i32, 5>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %thread = gpu.thread_id x
      %own = func.call @own() : () -> i32
      memref.store %own, %cell[] : memref<i32, 5>
      scf.for %level = %c0 to %c3 step %c1 {
        %sum = memref.load %cell[] : memref<i32, 5>
        memref.store %sum, %tile[%thread] : !shared
        gpu.barrier
        %distance = arith.shli %c1, %level : index
        %has_partner = arith.cmpi uge, %thread, %distance : index
        scf.if %has_partner {
          %partner = arith.subi %thread, %distance : index
          %other = memref.load %tile[%partner] : !shared
          %more = arith.addi %sum, %other : i32
          memref.store %more, %cell[] : memref<i32, 5>
        }
        gpu.barrier
      }
      %total = memref.load %cell[] : memref<i32, 5>
      memref.store %total, %out[%thread] : !row
      gpu.return
    }

    // CHECK: [7, 6, 5, 4, 3, 2, 1, 0]
    gpu.func @reverse(%out: !row) kernel {
      %c8 = arith.constant 8 : index
      %thread = gpu.thread_id x
      %own = func.call @own() : () -> i32
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %tile = memref.view %bytes[%c8][] : memref<?xi8, #gpu.address_space<workgroup>> to !shared
      memref.store %own, %tile[%thread] : !shared
      gpu.barrier
      %partner = affine.apply affine_map<(t) -> (7 - t)>(%thread)
      %other = memref.load %tile[%partner] : !shared
      memref.store %other, %out[%thread] : !row
      gpu.return
    }

    // The sum is 28, and the greatest is 7.
    // CHECK: [196, 197, 198, 199, 200, 201, 202, 203]
    gpu.func @reductions(%out: !row) kernel {
      %thread = gpu.thread_id x
      %own = func.call @own() : () -> i32
      %sum = gpu.all_reduce add %own uniform {} : (i32) -> i32
      %greatest = gpu.all_reduce %own uniform {
      ^bb0(%a: i32, %b: i32):
        %greater = arith.maxsi %a, %b : i32
        gpu.yield %greater : i32
      } : (i32) -> i32
      %product = arith.muli %sum, %greatest : i32
      %result = arith.addi %product, %own : i32
      memref.store %result, %out[%thread] : !row
      gpu.return
    }

    // The digits are the lane beside, the lane above or else its own, and the greatest among four.
    // CHECK: [113, 23, 333, 233, 547, 457, 767, 677]
    gpu.func @lanes(%out: !row) kernel {
      %one = arith.constant 1 : i32
      %four = arith.constant 4 : i32
      %ten = arith.constant 10 : i32
      %wide = arith.constant 32 : i32
      %thread = gpu.thread_id x
      %own = func.call @own() : () -> i32
      %beside, %v0 = gpu.shuffle xor %own, %one, %wide : i32
      %above, %v1 = gpu.shuffle down %own, %one, %four : i32
      %greatest = gpu.subgroup_reduce maxui %own cluster(size = 4) : (i32) -> i32
      %0 = arith.muli %beside, %ten : i32
      %1 = arith.addi %0, %above : i32
      %2 = arith.muli %1, %ten : i32
      %3 = arith.addi %2, %greatest : i32
      memref.store %3, %out[%thread] : !row
      gpu.return
    }

    // Only the odd lanes take part. The digits are their sum among four, and the first of them.
    // CHECK: [0, 41, 0, 41, 0, 0, 0, 0]
    gpu.func @some_lanes(%out: !row) kernel {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %five = arith.constant 5 : i32
      %ten = arith.constant 10 : i32
      %thread = gpu.thread_id x
      %own = func.call @own() : () -> i32
      %bits = arith.andi %own, %five : i32
      %takes_part = arith.cmpi eq, %bits, %one : i32
      %result = scf.if %takes_part -> i32 {
        %sum = gpu.subgroup_reduce add %own : (i32) -> i32
        %first = gpu.subgroup_broadcast %own, first_active_lane : i32
        %tens = arith.muli %sum, %ten : i32
        %both = arith.addi %tens, %first : i32
        scf.yield %both : i32
      } else {
        scf.yield %zero : i32
      }
      memref.store %result, %out[%thread] : !row
      gpu.return
    }

    // Five blocks update the last result's elements.
    // CHECK: [140, 41, 40, 41, 0, 0, 0, 0]
    gpu.func @atomics(%out: !row) kernel {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %one = arith.constant 1 : i32
      %own = func.call @own() : () -> i32
      %0 = memref.atomic_rmw addi %own, %out[%c0] : (i32, !row) -> i32
      %1 = memref.generic_atomic_rmw %out[%c2] : !row {
      ^bb0(%old: i32):
        %new = arith.addi %old, %one : i32
        memref.atomic_yield %new : i32
      }
      gpu.return
    }
  }

  func.func private @printMemrefI32(memref<*xi32>)

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    %c8 = arith.constant 8 : index
    %bytes = arith.constant 40 : i32
    %row = memref.alloca() : !row
    %any = memref.cast %row : !row to memref<*xi32>
    gpu.launch_func @kernels::@prefix_sums blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%row : !row)
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    gpu.launch_func @kernels::@reverse blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
        dynamic_shared_memory_size %bytes args(%row : !row)
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    gpu.launch_func @kernels::@reductions blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%row : !row)
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    gpu.launch_func @kernels::@lanes blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%row : !row)
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    gpu.launch_func @kernels::@some_lanes blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%row : !row)
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    gpu.launch_func @kernels::@atomics blocks in (%c5, %c1, %c1) threads in (%c8, %c1, %c1) args(%row : !row)
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    return
  }
}
