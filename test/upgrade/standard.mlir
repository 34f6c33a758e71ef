// RUN: pyopt %s --mlir-print-local-scope | filecheck %s

// CHECK: func.func private @declared(f32) -> f32
func @declared(f32) -> f32

// CHECK-LABEL: @arithmetic(
// CHECK-NEXT: %c1_i32 = arith.constant 1 : i32
// CHECK-NEXT: %0 = arith.addf %arg0, %arg0 : f32
// CHECK-NEXT: %1 = arith.divsi %arg1, %c1_i32 : i32
// CHECK-NEXT: %2 = arith.extsi %arg1 : i32 to i64
// CHECK-NEXT: %3 = arith.cmpi slt, %arg1, %c1_i32 : i32
// CHECK-NEXT: %4 = math.sqrt %arg0 : f32
// CHECK-NEXT: %5 = arith.andi %arg1, %c1_i32 : i32
// CHECK-NEXT: return
func @arithmetic(%x: f32, %i: i32) {
  %one = constant 1 : i32
  %sum = std.addf %x, %x : f32
  %quotient = divi_signed %i, %one : i32
  %wide = sexti %i : i32 to i64
  %less = cmpi "slt", %i, %one : i32
  %root = sqrt %x : f32
  %generic = "std.and"(%i, %one) : (i32, i32) -> i32
  return
}

// CHECK-LABEL: @shaped_condition(
// CHECK-NEXT: %0 = vector.broadcast %arg1 : f32 to vector<2xf32>
// CHECK-NEXT: %1 = arith.select %arg0, %0, %0 : vector<2xi1>, vector<2xf32>
// CHECK-NEXT: return
func @shaped_condition(%c: vector<2xi1>, %x: f32) {
  %v = splat %x : vector<2xf32>
  %chosen = select %c, %v, %v : vector<2xf32>
  return
}

// CHECK-LABEL: @calls(
// CHECK-NEXT: %f = constant @declared : (f32) -> f32
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: %0 = call_indirect %f(%arg1) : (f32) -> f32
// CHECK-NEXT: cf.br ^bb2
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: return
func @calls(%c: i1, %x: f32) {
  %f = constant @declared : (f32) -> f32
  cond_br %c, ^call, ^end
^call:
  %y = call_indirect %f(%x) : (f32) -> f32
  br ^end
^end:
  return
}

// CHECK-LABEL: @buffers(
// CHECK-NEXT: %alloc = memref.alloc(%arg0) : memref<?xf32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %dim = memref.dim %alloc, %c0 : memref<?xf32>
// CHECK-NEXT: %0 = memref.load %alloc[%arg0] : memref<?xf32>
// CHECK-NEXT: %cast = memref.cast %alloc : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
// CHECK-NEXT: %c0_0 = arith.constant 0 : index
// CHECK-NEXT: %dim_1 = memref.dim %alloc, %c0_0 : memref<?xf32>
// CHECK-NEXT: %c2 = arith.constant 2 : index
// CHECK-NEXT: %1 = arith.divui %dim_1, %c2 : index
// CHECK-NEXT: %expand_shape = memref.expand_shape %alloc {{\[\[}}0, 1]] output_shape [%1, 2] : memref<?xf32> into memref<?x2xf32>
// CHECK-NEXT: %alloc_2 = memref.alloc(%arg0) : memref<?xf32>
// CHECK-NEXT: %c0_3 = arith.constant 0 : index
// CHECK-NEXT: %dim_4 = memref.dim %alloc, %c0_3 : memref<?xf32>
// CHECK-NEXT: %alloca = memref.alloca() : memref<f32>
// CHECK-NEXT: return
func @buffers(%n: index) {
  %m = alloc(%n) : memref<?xf32>
  %size = dim %m, 0 : memref<?xf32>
  %x = load %m[%n] : memref<?xf32>
  %any = memref_cast %m : memref<?xf32> to memref<?xf32, offset: ?, strides: [1]>
  %rows = memref.expand_shape %m [[0, 1]] : memref<?xf32> into memref<?x2xf32>
  %generic = "std.alloc"(%n) : (index) -> memref<?xf32>
  %again = "std.dim"(%m) {index = 0 : i64} : (memref<?xf32>) -> index
  %segments = "memref.alloca"() {operand_segment_sizes = dense<0> : vector<2xi32>} : () -> memref<f32>
  return
}

// CHECK-LABEL: @tensors(
// CHECK-NEXT: %0 = bufferization.to_tensor %arg0 : memref<4xf32> to tensor<4xf32>
// CHECK-NEXT: %extracted = tensor.extract %0[%arg1] : tensor<4xf32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %dim = tensor.dim %0, %c0 : tensor<4xf32>
// CHECK-NEXT: %rank = tensor.rank %0 : tensor<4xf32>
// CHECK-NEXT: %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
// CHECK-NEXT: %1 = bufferization.to_buffer %0 : tensor<4xf32> to memref<4xf32>
// CHECK-NEXT: bufferization.materialize_in_destination %0 in writable %arg0 : (tensor<4xf32>, memref<4xf32>) -> ()
// CHECK-NEXT: return
func @tensors(%m: memref<4xf32>, %i: index) {
  %t = tensor_load %m : memref<4xf32>
  %x = extract_element %t[%i] : tensor<4xf32>
  %size = dim %t, 0 : tensor<4xf32>
  %rank = rank %t : tensor<4xf32>
  %any = tensor_cast %t : tensor<4xf32> to tensor<?xf32>
  %buffer = tensor_to_memref %t : memref<4xf32>
  tensor_store %t, %m : memref<4xf32>
  return
}

// CHECK-LABEL: @vectors(
// CHECK-NEXT: %0 = vector.extract %arg0[0] : f32 from vector<4xf32>
// CHECK-NEXT: %1 = arith.index_cast %arg1 : i32 to index
// CHECK-NEXT: %2 = vector.extract %arg0[%1] : f32 from vector<4xf32>
// CHECK-NEXT: %3 = arith.index_cast %arg1 : i32 to index
// CHECK-NEXT: %4 = vector.insert %2, %arg0 [%3] : f32 into vector<4xf32>
// CHECK-NEXT: %5 = vector.reduction <maxnumf>, %arg0 : vector<4xf32> into f32
// CHECK-NEXT: return
func @vectors(%v: vector<4xf32>, %i: i32) {
  %first = vector.extract %v[0] : vector<4xf32>
  %x = vector.extractelement %v[%i : i32] : vector<4xf32>
  %w = vector.insertelement %x, %v[%i : i32] : vector<4xf32>
  %greatest = vector.reduction "max", %v : vector<4xf32> into f32
  return
}
