// RUN: pyopt-run %s -e verify 2>%t | filecheck %s --check-prefix=VERIFY
// RUN: filecheck %s --check-prefix=COMPLAINT < %t
// RUN: pyopt-run %s -e random | filecheck %s --check-prefix=RANDOM
// RUN: pyopt-run %s -e shuffle_and_sort | filecheck %s --check-prefix=SORT

func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
func.func private @rtsrand(i64) -> !llvm.ptr
func.func private @rtrand(!llvm.ptr, i64) -> i64
func.func private @rtdrand(!llvm.ptr)
func.func private @shuffle(memref<?xi64>, !llvm.ptr) attributes {llvm.emit_c_interface}
func.func private @stdSortI64(index, memref<?xi64>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI64(memref<*xi64>)

memref.global constant @actual : memref<2x2xf32> = dense<[[1.0, 2.0000002], [3.5, 0x7F800000]]>
memref.global constant @expected : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 0x7F800000]]>
memref.global constant @flat : memref<4xf32> = dense<1.0>

// VERIFY:         2
// VERIFY-NEXT:    -1
// COMPLAINT:      3.5 != 3 offset = 2
// COMPLAINT-NEXT: inf != inf offset = 3
func.func @verify() {
  %0 = memref.get_global @actual : memref<2x2xf32>
  %1 = memref.get_global @expected : memref<2x2xf32>
  %2 = memref.get_global @flat : memref<4xf32>
  %actual = memref.cast %0 : memref<2x2xf32> to memref<*xf32>
  %expected = memref.cast %1 : memref<2x2xf32> to memref<*xf32>
  %flat = memref.cast %2 : memref<4xf32> to memref<*xf32>
  %errors = call @verifyMemRefF32(%actual, %expected) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %errors : i64
  %refusal = call @verifyMemRefF32(%actual, %flat) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %refusal : i64
  return
}

func.func @last_draw(%generator: !llvm.ptr, %most: i64) {
  %last = affine.for %i = 0 to 10000 iter_args(%unused = %most) -> i64 {
    %drawn = func.call @rtrand(%generator, %most) : (!llvm.ptr, i64) -> i64
    affine.yield %drawn : i64
  }
  vector.print %last : i64
  return
}

// The C++ standard gives the first number. The others are mlir-runner's.
// RANDOM:      4123659995
// RANDOM-NEXT: 876295361
// RANDOM-NEXT: 2014561407
func.func @random() {
  %seed = arith.constant 5489 : i64
  %one_word = arith.constant 0xFFFFFFFF : i64
  %uneven = arith.constant 3000000000 : i64
  %two_words = arith.constant 6000000000 : i64
  %generator = call @rtsrand(%seed) : (i64) -> !llvm.ptr
  call @last_draw(%generator, %one_word) : (!llvm.ptr, i64) -> ()
  call @last_draw(%generator, %uneven) : (!llvm.ptr, i64) -> ()
  call @last_draw(%generator, %two_words) : (!llvm.ptr, i64) -> ()
  call @rtdrand(%generator) : (!llvm.ptr) -> ()
  return
}

// SORT: [1, 0, 2, 5, 7, 4, 6, 3]
// SORT: [0, 1, 2, 5, 7, 4, 6, 3]
func.func @shuffle_and_sort() {
  %seed = arith.constant 1 : i64
  %length = arith.constant 8 : index
  %sorted_part = arith.constant 5 : index
  %numbers = memref.alloca(%length) : memref<?xi64>
  %any = memref.cast %numbers : memref<?xi64> to memref<*xi64>
  %generator = call @rtsrand(%seed) : (i64) -> !llvm.ptr
  call @shuffle(%numbers, %generator) : (memref<?xi64>, !llvm.ptr) -> ()
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  call @stdSortI64(%sorted_part, %numbers) : (index, memref<?xi64>) -> ()
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  return
}
