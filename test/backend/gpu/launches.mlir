// The host's side of a launch, and what tells a thread where it is. `vulkan.test` runs this folder on a device.
// RUN: pyopt-run %s | filecheck %s
// RUN: pyopt %s --gpu-kernel-outlining --gpu-async-region | pyopt-run --threads=1 | filecheck %s

!row = memref<?xi32>
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefF32(memref<*xf32>)

func.func @show(%row: !row) {
  %any = memref.cast %row : !row to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// Each digit is one coordinate.
// CHECK: [1100, 1101, 1110, 1111, 2100, 2101, 2110, 2111, 3100, 3101, 3110, 3111]
func.func @coordinates(%blocks: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %row = memref.alloc(%c12) : !row
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %blocks)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c2, %sz = %c1) {
    %z = gpu.global_id z
    %at = affine.apply affine_map<(b, y, x) -> (b * 4 + y * 2 + x)>(%z, %ty, %tx)
    %code = affine.apply affine_map<(b, g, y, x) -> (b * 1000 + 1000 + g * 100 + y * 10 + x)>(%bz, %gx, %ty, %tx)
    %value = arith.index_cast %code : index to i32
    memref.store %value, %row[%at] : !row
    gpu.terminator
  }
  call @show(%row) : (!row) -> ()
  memref.dealloc %row : !row
  return
}

// CHECK: [7, 8, 9, 10, 7]
func.func @device_memory(%count: index, %fewer: index) {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %host = memref.alloc(%count) : !row
  %start = gpu.wait async
  %row, %made = gpu.alloc async [%start] (%count) : !row
  %set = gpu.memset async [%made] %row, %seven : !row, i32
  gpu.wait [%set]
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %fewer, %sy = %c1, %sz = %c1) {
    %old = memref.load %row[%tx] : !row
    %own = arith.index_cast %tx : index to i32
    %new = arith.addi %old, %own : i32
    memref.store %new, %row[%tx] : !row
    gpu.terminator
  }
  gpu.memcpy %host, %row : !row, !row
  gpu.dealloc %row : !row
  call @show(%host) : (!row) -> ()
  memref.dealloc %host : !row
  return
}

memref.global @numbers : memref<2x4xf32> = dense<[[1., 2., 3., 4.], [5., 6., 7., 8.]]>

// Two views of one buffer, and scalars of each width.
// CHECK: [1, 2, 3, 4.5]
// CHECK-NEXT: [5, 6, 7, 8.5]
func.func @views(%half: f64, %byte: i8, %yes: i1) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %all = memref.get_global @numbers : memref<2x4xf32>
  %any = memref.cast %all : memref<2x4xf32> to memref<*xf32>
  gpu.host_register %any : memref<*xf32>
  %first = memref.subview %all[0, 0] [2, 1] [1, 1] : memref<2x4xf32> to memref<2xf32, strided<[4]>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %last = memref.subview %all[0, 3] [2, 1] [1, 1] : memref<2x4xf32> to memref<2xf32, strided<[4], offset: 3>>
    %old = memref.load %first[%bx] : memref<2xf32, strided<[4]>>
    %whole = arith.sitofp %byte : i8 to f32
    %part = arith.truncf %half : f64 to f32
    %step = arith.subf %part, %whole : f32
    %sum = arith.addf %old, %step : f32
    %new = arith.select %yes, %sum, %old : f32
    memref.store %new, %last[%bx] : memref<2xf32, strided<[4], offset: 3>>
    gpu.terminator
  }
  gpu.host_unregister %any : memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}

// CHECK: 0 of 1: -3 0.25
// CHECK-NEXT: the host goes on
func.func @printing(%byte: i8) {
  %c1 = arith.constant 1 : index
  %quarter = arith.constant 0.25 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%ld of %ld: %d %g\n", %tx, %sx, %byte, %quarter : index, index, i8, f32
    gpu.terminator
  }
  vector.print str "the host goes on\n"
  return
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %half = arith.constant 0.5 : f64
  %byte = arith.constant -3 : i8
  %yes = arith.constant true
  call @coordinates(%c3) : (index) -> ()
  call @device_memory(%c5, %c4) : (index, index) -> ()
  call @views(%half, %byte, %yes) : (f64, i8, i1) -> ()
  call @printing(%byte) : (i8) -> ()
  return
}
