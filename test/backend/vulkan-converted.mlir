// REQUIRES: vulkan
// RUN: pyopt-run %s | filecheck %s
// RUN: pyopt-run %s --target=vulkan | filecheck %s
// RUN: pyopt %s --convert-linalg-to-spirv | pyopt-run --target=vulkan | filecheck %s
// RUN: pyopt %s --convert-linalg-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --canonicalize \
// RUN:   | pyopt-run --target=vulkan | filecheck %s
// RUN: pyopt %s --convert-linalg-to-spirv | not pyopt-run --target=vulkan -e overlapping 2>&1 \
// RUN:   | filecheck %s --check-prefix=OVERLAP
// RUN: pyopt-run %s --target=vulkan -e overlapping | filecheck %s --check-prefix=IN-ORDER
// RUN: pyopt %s --convert-linalg-to-spirv | sed 's/written = 1/written = 9/' | not pyopt-run --target=vulkan 2>&1 \
// RUN:   | filecheck %s --check-prefix=MALFORMED
// RUN: pyopt %s --convert-linalg-to-spirv | sed 's/steps = /notes = /' | not pyopt-run --target=vulkan 2>&1 \
// RUN:   | filecheck %s --check-prefix=LOOPS
// RUN: pyopt %s --convert-linalg-to-spirv | not pyopt-run 2>&1 | filecheck %s --check-prefix=HOST

// Three is doubled and squared, and four of those are added to one.
// CHECK: 145

// OVERLAP-NOT: {{^}}7
// OVERLAP: error: arguments 0 and 1 overlap, and this kernel has no steps for that
// OVERLAP-NOT: {{^}}7
// IN-ORDER: 7
// IN-ORDER-NEXT: 5
// MALFORMED: error: 'steps' does not describe steps on this function's arguments
// HOST: note: it is for a device: run the program with --target=vulkan
// LOOPS: error: this kernel has loops, which a device may end early, and no steps

func.func private @printI64(i64)
func.func private @printNewline()

func.func @grow(%start: i32, %all: memref<?xi32>) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
  linalg.fill ins(%start : i32) outs(%all : memref<?xi32>)
  linalg.add ins(%all, %all : memref<?xi32>, memref<?xi32>) outs(%all : memref<?xi32>)
  linalg.mul ins(%all, %all : memref<?xi32>, memref<?xi32>) outs(%all : memref<?xi32>)
  return
}

// It just fills a workgroup, so it gets no steps.
func.func @total(%terms: memref<4xi32>, %cell: memref<i32>)
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
  linalg.reduce { arith.addi } ins(%terms : memref<4xi32>) outs(%cell : memref<i32>) dimensions = [0]
  return
}

memref.global @ones : memref<4xi32> = dense<1>
memref.global @one : memref<i32> = dense<1>

func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %terms = memref.get_global @ones : memref<4xi32>
  %cell = memref.get_global @one : memref<i32>
  %all = memref.cast %terms : memref<4xi32> to memref<?xi32>
  call @grow(%three, %all) : (i32, memref<?xi32>) -> ()
  call @total(%terms, %cell) : (memref<4xi32>, memref<i32>) -> ()
  %result = memref.load %cell[] : memref<i32>
  return %result : i32
}

// After a kernel that fails, nothing more runs.
func.func @overlapping() -> i32 {
  %terms = memref.get_global @ones : memref<4xi32>
  %first = memref.reinterpret_cast %terms to offset: [0], sizes: [], strides: [] : memref<4xi32> to memref<i32>
  call @total(%terms, %first) : (memref<4xi32>, memref<i32>) -> ()
  %seven = arith.constant 7 : i64
  call @printI64(%seven) : (i64) -> ()
  call @printNewline() : () -> ()
  %result = memref.load %first[] : memref<i32>
  return %result : i32
}
