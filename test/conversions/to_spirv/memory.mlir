// RUN: pyopt %s --map-memref-spirv-storage-class --convert-scf-to-spirv | filecheck %s
// RUN: pyopt %s --map-memref-spirv-storage-class --convert-memref-to-spirv | filecheck %s --check-prefix=MEMREF
// RUN: pyopt %s --map-memref-spirv-storage-class --convert-vector-to-spirv | filecheck %s --check-prefix=VECTOR

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // A loop that may not run gives its first value.
  // CHECK-LABEL: spirv.func @sum
  // CHECK: %[[TOTAL:.*]] = spirv.Variable
  // CHECK-NEXT: spirv.Store "Function" %[[TOTAL]], %arg2
  // CHECK-NEXT: spirv.mlir.loop
  func.func @sum(%data: memref<?xf32>, %n: index, %start: f32) -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> f32 {
      %x = memref.load %data[%i] : memref<?xf32>
      %next = arith.addf %sum, %x : f32
      scf.yield %next : f32
    }
    return %total : f32
  }

  // MEMREF-LABEL: @bytes
  // MEMREF: spirv.ShiftRightArithmetic
  // MEMREF: spirv.AtomicAnd <Workgroup>
  // MEMREF: spirv.AtomicOr <Workgroup>
  // MEMREF: memref.alloc()
  func.func @bytes(%source: memref<8xi8>, %i: index) {
    %shared = memref.alloc() : memref<8xi8, 3>
    %byte = memref.load %source[%i] : memref<8xi8>
    memref.store %byte, %shared[%i] : memref<8xi8, 3>
    %heap = memref.alloc() : memref<8xi8>
    return
  }

  // VECTOR-LABEL: @vectors
  // VECTOR: spirv.VectorShuffle [0 : i32, 2 : i32, 1 : i32, 3 : i32]
  // VECTOR: spirv.VectorInsertDynamic
  // VECTOR: spirv.GL.Fma
  // VECTOR: spirv.Dot
  // VECTOR: vector.broadcast %{{.*}} : f32 to vector<5xf32>
  func.func @vectors(%a: vector<2xf32>, %b: vector<2xf32>, %data: memref<8xf32>, %i: index) -> vector<5xf32> {
    %0 = vector.interleave %a, %b : vector<2xf32> -> vector<4xf32>
    %1 = vector.extract %0[%i] : f32 from vector<4xf32>
    %2 = vector.load %data[%i] : memref<8xf32>, vector<4xf32>
    %3 = vector.insert %1, %2[%i] : f32 into vector<4xf32>
    %4 = vector.fma %0, %2, %3 : vector<4xf32>
    vector.store %4, %data[%i] : memref<8xf32>, vector<4xf32>
    %5 = vector.reduction <add>, %4, %1 : vector<4xf32> into f32
    %6 = vector.broadcast %5 : f32 to vector<5xf32>
    return %6 : vector<5xf32>
  }
}
