// RUN: pyopt %s --convert-std-to-llvm | pyopt-run -O0 | filecheck %s
// RUN: pyopt %s --convert-to-llvm --reconcile-unrealized-casts | pyopt-run | filecheck %s

func.func private @printMemrefI64(memref<*xi64>) attributes {llvm.emit_c_interface}
memref.global "private" constant @digits : memref<6xi64> = dense<[3, 1, 4, 1, 5, 9]>
memref.global "private" constant @shape : memref<2xi32> = dense<[3, 2]>

func.func @descriptor_outlives_its_frame(%shape: memref<?xi32>) -> memref<*xi64> {
  %digits = memref.get_global @digits : memref<6xi64>
  %copy = memref.alloc() : memref<6xi64>
  %source = memref.cast %digits : memref<6xi64> to memref<*xi64>
  %target = memref.cast %copy : memref<6xi64> to memref<*xi64>
  memref.copy %source, %target : memref<*xi64> to memref<*xi64>
  %shaped = memref.reshape %target(%shape) : (memref<*xi64>, memref<?xi32>) -> memref<*xi64>
  return %shaped : memref<*xi64>
}

func.func @main() -> i64 {
  %one = arith.constant 1 : index
  %static = memref.get_global @shape : memref<2xi32>
  %shape = memref.cast %static : memref<2xi32> to memref<?xi32>
  %u = call @descriptor_outlives_its_frame(%shape) : (memref<?xi32>) -> memref<*xi64>
  // CHECK: rank = 2 offset = 0 sizes = [3, 2] strides = [2, 1]
  // CHECK: [5, 9]]
  call @printMemrefI64(%u) : (memref<*xi64>) -> ()

  %odd = memref.reinterpret_cast %u to offset: [1], sizes: [3], strides: [2]
      : memref<*xi64> to memref<3xi64, strided<[2], offset: 1>>
  %any = memref.cast %odd : memref<3xi64, strided<[2], offset: 1>> to memref<*xi64>
  // CHECK: [1, 1, 9]
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()

  %rank = memref.rank %u : memref<*xi64>
  %columns = memref.dim %u, %one : memref<*xi64>
  %ranked = memref.cast %u : memref<*xi64> to memref<?x?xi64>
  %last = arith.subi %columns, %one : index
  // CHECK-NEXT: {{^}}9{{$}}
  %corner = memref.load %ranked[%rank, %last] : memref<?x?xi64>
  memref.dealloc %u : memref<*xi64>
  return %corner : i64
}
