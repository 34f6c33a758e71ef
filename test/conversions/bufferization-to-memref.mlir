// RUN: pyopt %s --convert-bufferization-to-memref | pyopt-run -e unranked -entry-point-result=i32 | filecheck %s --check-prefix=CLONE
// RUN: pyopt %s --convert-bufferization-to-memref | pyopt-run -e aliases -entry-point-result=i32 | filecheck %s --check-prefix=DEALLOC

memref.global "private" @table : memref<3x2xi32> = dense<[[10, 20], [30, 40], [50, 60]]>

func.func private @copy(%any: memref<*xi32>) -> memref<*xi32> {
  %0 = bufferization.clone %any : memref<*xi32> to memref<*xi32>
  return %0 : memref<*xi32>
}

// A returned clone of unknown rank keeps its shape, and its elements when the original changes.
// CLONE: 50
func.func @unranked() -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %table = memref.get_global @table : memref<3x2xi32>
  %any = memref.cast %table : memref<3x2xi32> to memref<*xi32>
  %copy = call @copy(%any) : (memref<*xi32>) -> memref<*xi32>
  memref.store %zero, %table[%c2, %c0] : memref<3x2xi32>
  %matrix = memref.cast %copy : memref<*xi32> to memref<?x?xi32>
  %0 = memref.load %matrix[%c2, %c0] : memref<?x?xi32>
  return %0 : i32
}

// A buffer listed twice is freed once, and a retained one is reported instead of freed.
// DEALLOC: 1
func.func @aliases() -> i32 {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  %view = memref.cast %a : memref<4xi32> to memref<?xi32>
  %owned = bufferization.dealloc (%a, %view, %b : memref<4xi32>, memref<?xi32>, memref<4xi32>) if (%true, %true, %true)
      retain (%b : memref<4xi32>)
  memref.dealloc %b : memref<4xi32>
  %0 = arith.extui %owned : i1 to i32
  return %0 : i32
}
