// RUN: pyopt %s --transform-interpreter --test-transform-dialect-erase-schedule --symbol-dce -o %t
// RUN: filecheck %s --check-prefix=IR < %t
// RUN: pyopt-run %t | filecheck %s

// Each iteration of each loop adds one, for each thread that runs it, to an element of its own.
!counts = memref<2x2x3xi32>
func.func private @printMemrefI32(memref<*xi32>)

// IR: gpu.launch blocks({{.*}}) in (%{{.*}} = %c2, {{.*}} threads({{.*}}) in (%{{.*}} = %c8, %{{.*}} = %c4,
// IR-NOT: scf.forall
// IR-COUNT-6: gpu.barrier
// A warp has four threads, and there are eight. So 1 + 1 + 4 + 4 + 8 + 4:
// CHECK-COUNT-4: [22, 22, 22]
func.func @main() {
  %zero = arith.constant 0 : i32
  %counts = memref.alloc() : !counts
  linalg.fill ins(%zero : i32) outs(%counts : !counts)
  scf.forall (%block) in (2) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %one = arith.constant 1 : i32
    scf.forall (%i, %j) in (2, 3) {
      %old = memref.atomic_rmw addi %one, %counts[%block, %i, %j] : (i32, !counts) -> i32
    } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
    scf.forall (%i, %j) in (2, 3) {
      %old = memref.atomic_rmw addi %one, %counts[%block, %i, %j] : (i32, !counts) -> i32
    } {mapping = [#gpu.thread<linear_dim_0>, #gpu.thread<linear_dim_2>]}
    scf.forall (%i, %j) in (2, 3) {
      %old = memref.atomic_rmw addi %one, %counts[%block, %i, %j] : (i32, !counts) -> i32
    } {mapping = [#gpu.warp<x>, #gpu.warp<y>]}
    scf.forall (%i, %j) in (2, 3) {
      %old = memref.atomic_rmw addi %one, %counts[%block, %i, %j] : (i32, !counts) -> i32
    } {mapping = [#gpu.warp<linear_dim_1>, #gpu.warp<linear_dim_0>, #gpu.mask<0xfd>]}
    scf.forall (%j) in (3) {
      %first = memref.atomic_rmw addi %one, %counts[%block, %c0, %j] : (i32, !counts) -> i32
      %second = memref.atomic_rmw addi %one, %counts[%block, %c1, %j] : (i32, !counts) -> i32
    } {mapping = [#gpu.lane<linear_dim_0>]}
    scf.forall (%i) in (2) {
      %lane = gpu.thread_id x
      %is_first = arith.cmpi ult, %lane, %c2 : index
      scf.if %is_first {
        scf.for %j = %c0 to %c3 step %c1 {
          %old = memref.atomic_rmw addi %one, %counts[%block, %i, %j] : (i32, !counts) -> i32
        }
      }
    } {mapping = [#gpu.warpgroup<linear_dim_0>]}
  } {mapping = [#gpu.block<x>]}
  %any = memref.cast %counts : !counts to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

module @script attributes {transform.with_named_sequence, sym_visibility = "private"} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %main = transform.structured.match attributes {sym_name = "main"} in %root : (!transform.any_op) -> !transform.any_op
    %launch = transform.gpu.map_forall_to_blocks %main generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    %same = transform.gpu.map_nested_forall_to_threads %launch block_dims = [8, 4, 1] warp_size = 4
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
