// RUN: not pyopt %s --split-input-file --convert-std-to-llvm=use-bare-ptr 2>&1 | filecheck %s

// CHECK: error: argument 1 of @dynamic cannot be a bare pointer: 'memref<4xi8, strided<[?]>>' has a dynamic layout
// CHECK: note: give it a static shape, or drop use-bare-ptr to pass a descriptor
func.func @dynamic(%x: i8, %m: memref<4xi8, strided<[?]>>) {
  return
}

// -----

// CHECK: error: argument 0 of @unranked cannot be a bare pointer: 'memref<*xi8>' has no static rank
func.func @unranked(%m: memref<*xi8>) {
  return
}

// -----

// CHECK: error: cannot lower 'linalg.fill' to the LLVM dialect
// CHECK: note: run --convert-linalg-to-loops first
func.func @too_early(%x: f32, %m: memref<4xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  return
}

// -----

// CHECK: error: cannot lower 'func.func' to the LLVM dialect
// CHECK: note: 'tensor<4xf32>' is a tensor: run --one-shot-bufferize
func.func private @on_tensors(tensor<4xf32>)

// -----

// CHECK: error: "llvm.noalias" attribute attached to non-pointer LLVM type
// CHECK: note: lowering turns '(index) -> ()' into '!llvm.func<void (i64)>'
func.func private @attribute_for_another_type(index {llvm.noalias})

// -----

// CHECK: error: 'llvm.return' op expected 1 operand
// CHECK: note: lowering turns '() -> i32' into '!llvm.func<i32 ()>'
func.func @early_llvm_return() -> i32 {
  llvm.return
}

// -----

// CHECK: error: cannot lower 'memref.atomic_rmw'
// CHECK: note: LLVM has no such atomic operation on 'i1'
func.func @atomic_bit(%flag: memref<i1>, %value: i1) {
  %old = memref.atomic_rmw ori %value, %flag[] : (i1, memref<i1>) -> i1
  return
}

// -----

// CHECK: error: cannot lower 'vector.reduction'
func.func @narrow_floats_are_not_added_as_integers(%row: vector<4xf8E5M2>) -> f8E5M2 {
  %sum = vector.reduction <add>, %row : vector<4xf8E5M2> into f8E5M2
  return %sum : f8E5M2
}

// -----

// CHECK: error: cannot lower 'arith.addf'
// CHECK: note: its vectors are too large to unroll
func.func @too_many_rows(%v: vector<5000x2xf32>) -> vector<5000x2xf32> {
  %sum = arith.addf %v, %v : vector<5000x2xf32>
  return %sum : vector<5000x2xf32>
}

// -----

// CHECK: error: cannot lower this vector op: 'vector<100000000xf32>' has 100000000 elements
func.func @too_many_lanes(%x: f32) -> vector<100000000xf32> {
  %row = vector.broadcast %x : f32 to vector<100000000xf32>
  return %row : vector<100000000xf32>
}
