// RUN: pyopt %s --convert-linalg-to-spirv | filecheck %s
// RUN: pyopt %s --convert-linalg-to-spirv --spirv-lower-abi-attrs --spirv-update-vce | filecheck %s --check-prefix=ABI
// RUN: pyopt %s --convert-linalg-to-spirv | pyopt-translate --serialize-spirv -o %t.spv
// RUN: %if spirv-tools %{ spirv-val --target-env vulkan1.1 %t.spv %}
// RUN: pyopt-run %s | filecheck %s --check-prefix=TOTAL
// RUN: %if vulkan %{ pyopt-run %s --target=vulkan | filecheck %s --check-prefix=TOTAL %}

// A sum that just fills a workgroup needs no loop.
// CHECK:      spirv.func @total(%[[IN:arg0]]: {{.*}}, %[[OUT:arg1]]:
// CHECK-NEXT:   %[[ZERO:.*]] = spirv.Constant 0 : i32
// CHECK-NEXT:   spirv.mlir.addressof @__builtin__LocalInvocationId__
// CHECK-NEXT:   spirv.Load "Input"
// CHECK-NEXT:   %[[LANE:.*]] = spirv.CompositeExtract
// CHECK-NEXT:   spirv.AccessChain %[[IN]][%[[ZERO]], %[[LANE]]]
// CHECK-NEXT:   %[[TERM:.*]] = spirv.Load "StorageBuffer"
// CHECK-NEXT:   %[[SUM:.*]] = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %[[TERM]]
// CHECK-NEXT:   %[[CELL:.*]] = spirv.AccessChain %[[OUT]][%[[ZERO]], %[[ZERO]]]
// CHECK-NEXT:   spirv.GroupNonUniformElect <Subgroup>
// CHECK-NEXT:   spirv.mlir.selection
// CHECK:        spirv.AtomicIAdd <Device> <AcquireRelease|UniformMemory> %[[CELL]], %[[SUM]]
// CHECK:      func.func private @total({{.*}}) attributes {workgroup_count = 1 : i32}

// ABI: requires #spirv.vce<v1.3, [{{.*}}GroupNonUniformArithmetic
// ABI: spirv.GlobalVariable @total_arg_1 bind(0, 1)
// ABI: spirv.func @total() "None"
// ABI: spirv.EntryPoint "GLCompute" @total, @__builtin__LocalInvocationId__
// ABI: spirv.ExecutionMode @total "LocalSize", 32, 1, 1

// 32 times 3, and the 4 that the output held.
// TOTAL: 100

!terms = memref<32xi32, #spirv.storage_class<StorageBuffer>>
!cell = memref<i32, #spirv.storage_class<StorageBuffer>>

func.func @total(%terms: !terms, %cell: !cell)
    attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
  linalg.reduce { arith.addi } ins(%terms : !terms) outs(%cell : !cell) dimensions = [0]
  return
}

func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %terms = memref.alloca() : !terms
  %cell = memref.alloca() : !cell
  linalg.fill ins(%three : i32) outs(%terms : !terms)
  memref.store %four, %cell[] : !cell
  call @total(%terms, %cell) : (!terms, !cell) -> ()
  %result = memref.load %cell[] : !cell
  return %result : i32
}
