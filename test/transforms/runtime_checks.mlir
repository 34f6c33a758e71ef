// RUN: pyopt %s --generate-runtime-verification -o %t
// RUN: pyopt-run %t -e all_is_well | filecheck %s --check-prefix=WELL
// RUN: not pyopt-run %t -e past_the_end | filecheck %s --check-prefix=BOUNDS
// RUN: not pyopt-run %t -e wrong_rank | filecheck %s --check-prefix=RANK
// RUN: not pyopt-run %t -e wrong_size | filecheck %s --check-prefix=SIZE
// RUN: not pyopt-run %t -e slice_too_long | filecheck %s --check-prefix=SLICE

memref.global "private" @table : memref<2x3xi32> = dense<7>

func.func @table_of_any_rank() -> memref<*xi32> {
  %m = memref.get_global @table : memref<2x3xi32>
  %u = memref.cast %m : memref<2x3xi32> to memref<*xi32>
  return %u : memref<*xi32>
}

func.func @element(%i: index, %j: index) -> i32 {
  %u = call @table_of_any_rank() : () -> memref<*xi32>
  %m = memref.cast %u : memref<*xi32> to memref<?x3xi32>
  // BOUNDS: ^ out-of-bounds access
  // BOUNDS-NEXT: Location: loc("{{.*}}runtime_checks.mlir":21:8)
  %x = memref.load %m[%i, %j] : memref<?x3xi32>
  return %x : i32
}

// WELL: 7
func.func @all_is_well() -> i32 {
  %one = arith.constant 1 : index
  %x = call @element(%one, %one) : (index, index) -> i32
  return %x : i32
}

func.func @past_the_end() -> i32 {
  %two = arith.constant 2 : index
  %x = call @element(%two, %two) : (index, index) -> i32
  return %x : i32
}

// RANK: %cast = memref.cast %0 : memref<*xi32> to memref<?xi32>
// RANK-NEXT: ^ rank mismatch
func.func @wrong_rank() {
  %u = call @table_of_any_rank() : () -> memref<*xi32>
  %m = memref.cast %u : memref<*xi32> to memref<?xi32>
  return
}

// SIZE: ^ size mismatch of dim 1
func.func @wrong_size() {
  %u = call @table_of_any_rank() : () -> memref<*xi32>
  %m = memref.cast %u : memref<*xi32> to memref<2x4xi32>
  return
}

// SLICE: ^ subview runs out-of-bounds along dimension 1
func.func @slice_too_long() {
  %three = arith.constant 3 : index
  %m = memref.get_global @table : memref<2x3xi32>
  %v = memref.subview %m[0, 1] [1, %three] [1, 1] : memref<2x3xi32> to memref<1x?xi32, strided<[3, 1], offset: 1>>
  return
}
