// RUN: pyopt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu | filecheck %s
// RUN: pyopt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | filecheck %s --check-prefix=INNER
// RUN: pyopt %s --pass-pipeline='builtin.module(func.func(convert-affine-for-to-gpu))' | filecheck %s --check-prefix=AFFINE

// CHECK-LABEL: @partial_tile
// CHECK: gpu.launch
// CHECK: %[[INSIDE:.*]] = arith.cmpi slt
// CHECK: scf.if %[[INSIDE]]
func.func @partial_tile(%out: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%tile) = (%c0) to (%n) step (%c8) {
    %size = affine.min affine_map<(i)[n] -> (8, n - i)>(%tile)[%n]
    scf.parallel (%i) = (%c0) to (%size) step (%c1) {
      memref.store %i, %out[%i] : memref<?xindex>
    }
  }
  return
}

// Every thread would repeat the first store, while others have gone on to the second.
// CHECK-LABEL: @store_before_inner_loop
// CHECK-NOT: gpu.launch
func.func @store_before_inner_loop(%out: memref<?xindex>, %n: index) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    memref.store %i, %out[%i] : memref<?xindex>
    scf.parallel (%j) = (%n) to (%n) step (%n) {
      memref.store %j, %out[%j] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: @sum_from_any_start
// CHECK: %[[TOTAL:.*]] = gpu.all_reduce
// CHECK: } : (i32) -> i32
// CHECK-NEXT: arith.addi %arg2, %[[TOTAL]]
func.func @sum_from_any_start(%data: memref<?xi32>, %n: index, %start: i32) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    %sum = scf.parallel (%j) = (%n) to (%n) step (%n) init (%start) -> i32 {
      %x = memref.load %data[%j] : memref<?xi32>
      scf.reduce(%x : i32) {
      ^bb0(%a: i32, %b: i32):
        %c = arith.addi %a, %b : i32
        scf.reduce.return %c : i32
      }
    }
    memref.store %sum, %data[%i] : memref<?xi32>
  }
  return
}

// INNER-LABEL: @four_loops
// INNER: processor = block_z{{.*}}processor = block_y{{.*}}processor = block_x{{.*}}processor = sequential
func.func @four_loops(%n: index) {
  scf.parallel (%i, %j, %k, %l) = (%n, %n, %n, %n) to (%n, %n, %n, %n) step (%n, %n, %n, %n) {}
  return
}

// AFFINE-LABEL: @affine_nest
// AFFINE: arith.ceildivsi
// AFFINE: gpu.launch
// AFFINE-NOT: affine.for
func.func @affine_nest(%out: memref<?x?xindex>, %n: index) {
  affine.for %i = 2 to %n step 3 {
    affine.for %j = 0 to 16 {
      memref.store %i, %out[%i, %j] : memref<?x?xindex>
    }
  }
  return
}
