// What SPIR-V has no instruction for. `vulkan.test` runs this on a device.
// RUN: pyopt-run %s | filecheck %s

func.func private @printMemrefI32(memref<*xi32>)

func.func private @switch(%x: index) -> i32 {
  %r = scf.index_switch %x -> i32
  case 0 {
    %c = arith.constant 7 : i32
    scf.yield %c : i32
  }
  case 2 {
    %c = arith.constant 8 : i32
    scf.yield %c : i32
  }
  default {
    %c = arith.index_cast %x : index to i32
    scf.yield %c : i32
  }
  return %r : i32
^never:
  %c = arith.constant 0 : i32
  return %c : i32
}

func.func private @sum_below(%x: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r = scf.parallel (%i) = (%c0) to (%x) step (%c1) init (%zero) -> i32 {
    %term = arith.index_cast %i : index to i32
    scf.reduce(%term : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  return %r : i32
}

func.func private @high_half(%x: i32) -> i32 {
  %large = arith.constant -1 : i32
  %low, %high = arith.mului_extended %x, %large : i32
  return %high : i32
}

// The sum of the two lowest bits, as its carry times ten plus its rest.
func.func private @half_adder(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %zero = arith.constant 0 : i32
  %half = arith.shrui %x, %one : i32
  %a = arith.trunci %x : i32 to i1
  %b = arith.trunci %half : i32 to i1
  %sum, %carry = arith.addui_extended %a, %b : i1, i1
  %tens = arith.select %carry, %ten, %zero : i32
  %ones = arith.extui %sum : i1 to i32
  %r = arith.addi %tens, %ones : i32
  return %r : i32
}

// The sum of three elements from `x` on, with 100 for each that lies beyond the row.
func.func private @window(%x: index) -> i32 {
  %c0 = arith.constant 0 : index
  %row = memref.alloca() : memref<4xi32>
  %numbers = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  vector.transfer_write %numbers, %row[%c0] : vector<4xi32>, memref<4xi32>
  vector.transfer_write %numbers, %row[%x] : vector<4xi32>, memref<4xi32>
  %padding = arith.constant 100 : i32
  %part = vector.transfer_read %row[%x], %padding : memref<4xi32>, vector<3xi32>
  %r = vector.reduction <add>, %part : vector<3xi32> into i32
  return %r : i32
}

// The sign of twice 0 or -1. The zero must not turn negative on the way.
func.func private @sign(%x: i32) -> i32 {
  %odd = arith.trunci %x : i32 to i1
  %real = arith.sitofp %odd : i1 to f64
  %zero = arith.constant 0.0 : f64
  %z = complex.create %real, %zero : complex<f64>
  %twice = complex.add %z, %z : complex<f64>
  %part = complex.re %twice : complex<f64>
  %bits = arith.bitcast %part : f64 to i64
  %c63 = arith.constant 63 : i64
  %top = arith.shrui %bits, %c63 : i64
  %r = arith.trunci %top : i64 to i32
  return %r : i32
}

// CHECK: [7, 1, 8, 3]
// CHECK-NEXT: [0, 0, 1, 3]
// CHECK-NEXT: [0, 0, 1, 2]
// CHECK-NEXT: [0, 1, 1, 10]
// CHECK-NEXT: [6, 6, 103, 201]
// CHECK-NEXT: [0, 1, 0, 1]
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %rows = memref.alloca() : memref<6x4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %x = arith.index_cast %tx : index to i32
    %0 = func.call @switch(%tx) : (index) -> i32
    %1 = func.call @sum_below(%tx) : (index) -> i32
    %2 = func.call @high_half(%x) : (i32) -> i32
    %3 = func.call @half_adder(%x) : (i32) -> i32
    %4 = func.call @window(%tx) : (index) -> i32
    %5 = func.call @sign(%x) : (i32) -> i32
    memref.store %0, %rows[%c0, %tx] : memref<6x4xi32>
    memref.store %1, %rows[%c1, %tx] : memref<6x4xi32>
    memref.store %2, %rows[%c2, %tx] : memref<6x4xi32>
    memref.store %3, %rows[%c3, %tx] : memref<6x4xi32>
    memref.store %4, %rows[%c4, %tx] : memref<6x4xi32>
    memref.store %5, %rows[%c5, %tx] : memref<6x4xi32>
    gpu.terminator
  }
  %any = memref.cast %rows : memref<6x4xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}
