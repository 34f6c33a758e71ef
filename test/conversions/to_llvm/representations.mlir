// Each way of holding and passing memrefs computes the same.
// RUN: pyopt %s --convert-std-to-llvm | pyopt-run -O0 | filecheck %s
// RUN: pyopt %s --convert-std-to-llvm=use-bare-ptr | pyopt-run | filecheck %s
// RUN: pyopt %s --convert-std-to-llvm=use-bare-ptr-memref-call-conv | pyopt-run -O0 | filecheck %s
// RUN: pyopt %s --convert-std-to-llvm="use-alloca emit-c-wrappers" | pyopt-run | filecheck %s
// RUN: %python %S/Inputs/tagged_descriptor.py %s > %t
// RUN: filecheck %s --check-prefix=TAGGED < %t
// RUN: pyopt-run -O0 %t | filecheck %s

func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}

// TAGGED: llvm.func @counting() -> !llvm.struct<(i32, struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>)>
func.func @counting() -> memref<3x4xi32> {
  %m = memref.alloc() {alignment = 1024} : memref<3x4xi32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  affine.for %i = 0 to 12 {
    %n = arith.index_cast %i : index to i32
    affine.store %n, %flat[%i] : memref<12xi32>
  }
  return %m : memref<3x4xi32>
}

func.func @show_column(%m: memref<3x4xi32>, %j: index) {
  %column = memref.subview %m[0, %j] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: ?>>
  %dense = memref.alloc() : memref<3xi32>
  memref.copy %column, %dense : memref<3xi32, strided<[4], offset: ?>> to memref<3xi32>
  %any = memref.cast %dense : memref<3xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  memref.dealloc %dense : memref<3xi32>
  return
}

func.func @main() {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : i32
  %m = call @counting() : () -> memref<3x4xi32>
  // CHECK: [2, 6, 10]
  call @show_column(%m, %two) : (memref<3x4xi32>, index) -> ()

  %old = memref.atomic_rmw muli %three, %m[%two, %two] : (i32, memref<3x4xi32>) -> i32
  %row = memref.subview %m[2, 3] [1, 4] [1, -1] : memref<3x4xi32> to memref<4xi32, strided<[-1], offset: 11>>
  %square = memref.expand_shape %row [[0, 1]] output_shape [2, 2]
      : memref<4xi32, strided<[-1], offset: 11>> into memref<2x2xi32, strided<[-2, -1], offset: 11>>
  %any = memref.cast %square : memref<2x2xi32, strided<[-2, -1], offset: 11>> to memref<*xi32>
  // CHECK: [11, 30],
  // CHECK-NEXT: [9, 8]]
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  memref.dealloc %m : memref<3x4xi32>
  return
}
