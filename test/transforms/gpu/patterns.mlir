// RUN: pyopt %s --transform-interpreter --test-transform-dialect-erase-schedule --symbol-dce -o %t
// RUN: filecheck %s --check-prefix=IR < %t
// RUN: pyopt-run %t | filecheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // IR-LABEL: gpu.func @sums
    // IR-NOT: gpu.global_id
    // IR-NOT: gpu.shuffle {{.*}} : i64
    // IR-NOT: gpu.all_reduce
    // IR: gpu.return
    gpu.func @sums(%out: memref<2xi64>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %large = arith.constant 0x100000001 : i64
      %id = gpu.global_id x
      %own = arith.index_cast %id : index to i64
      %term = arith.muli %own, %large : i64
      %sum = gpu.all_reduce add %term uniform {} : (i64) -> i64
      %greatest = gpu.all_reduce %own uniform {
      ^bb0(%a: i64, %b: i64):
        %greater = arith.maxsi %a, %b : i64
        gpu.yield %greater : i64
      } : (i64) -> i64
      memref.store %sum, %out[%c0] : memref<2xi64>
      memref.store %greatest, %out[%c1] : memref<2xi64>
      gpu.return
    }

    // IR-LABEL: gpu.func @stays
    // IR-NEXT: gpu.all_reduce
    // IR-NOT: gpu.barrier
    gpu.func @stays(%x: f32) -> f32 {
      %sum = gpu.all_reduce add %x {} : (f32) -> f32
      gpu.return %sum : f32
    }
  }

  // IR-LABEL: func.func @product
  // IR-COUNT-4: vector.contract {{.*}} : vector<1x1xi32>, vector<1x2xi32> into vector<1x2xi32>
  // IR-COUNT-2: arith.addi {{.*}} : vector<1x2xi32>
  // IR-COUNT-2: vector.transfer_write {{.*}} : vector<1x2xi32>
  func.func @product(%in: memref<2x2xi32>, %out: memref<2x2xi32>) {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %a = vector.transfer_read %in[%c0, %c0], %zero : memref<2x2xi32>, vector<2x2xi32>
    %square = vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %a, %a, %a : vector<2x2xi32>, vector<2x2xi32> into vector<2x2xi32>
    %twice = arith.addi %square, %square : vector<2x2xi32>
    vector.transfer_write %twice, %out[%c0, %c0] : vector<2x2xi32>, memref<2x2xi32>
    return
  }

  memref.global constant @numbers : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

  // 70 threads are two subgroups and a part of one. Their numbers add up to 2,415.
  // CHECK: ( 10372346022255, 69 )
  // CHECK-NEXT: ( ( 16, 24 ), ( 36, 52 ) )
  // IR-LABEL: func.func @main
  // IR-NOT: gpu.barrier
  // IR: return
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c70 = arith.constant 70 : index
    %out = memref.alloca() : memref<2xi64>
    gpu.launch_func @kernels::@sums blocks in (%c1, %c1, %c1) threads in (%c70, %c1, %c1) args(%out : memref<2xi64>)
    %both = vector.load %out[%c0] : memref<2xi64>, vector<2xi64>
    vector.print %both : vector<2xi64>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      gpu.barrier
      gpu.terminator
    }
    %in = memref.get_global @numbers : memref<2x2xi32>
    %matrix = memref.alloca() : memref<2x2xi32>
    call @product(%in, %matrix) : (memref<2x2xi32>, memref<2x2xi32>) -> ()
    %zero = arith.constant 0 : i32
    %result = vector.transfer_read %matrix[%c0, %c0], %zero : memref<2x2xi32>, vector<2x2xi32>
    vector.print %result : vector<2x2xi32>
    return
  }

  module @script attributes {transform.with_named_sequence, sym_visibility = "private"} {
    transform.named_sequence @__transform_main(%root: !transform.any_op) {
      %all = transform.structured.match ops{["gpu.module", "func.func"]} in %root : (!transform.any_op) -> !transform.any_op
      transform.apply_patterns to %all {
        transform.apply_patterns.gpu.eliminate_barriers
        transform.apply_patterns.gpu.gpu_rewrite_patterns
        transform.apply_patterns.gpu.unroll_vectors_subgroup_mma [1, 2, 1]
      } : !transform.any_op
      transform.yield
    }
  }
}
