// RUN: not pyopt %s --split-input-file 2>&1 | filecheck %s
// RUN: not pyopt %s --split-input-file --strict-syntax 2>&1 | filecheck %s --check-prefix=STRICT

// The column is that of the text as written, though the map before it was respelled.
// CHECK: errors.mlir:8:45: error: use of undeclared SSA value name
// STRICT: errors.mlir:7:1: error: custom op 'func' is unknown
func @place() {
  %next = affine.apply (d0) -> (d0 + 1000) (%missing)
  return
}

// -----

// CHECK: error: 'linalg.range' was removed from MLIR and has no form today
// CHECK: note: use the offsets, sizes and strides of memref.subview
func @retired(%i: index) {
  linalg.range %i : %i : %i
  return
}

// -----

// A file with no old spelling keeps its own error.
// CHECK: error: 'func.func' op symbol declaration cannot have public visibility
func.func @public_declaration()

// -----

func @product_of_indices(%m: memref<4x4xindex>) {
  // expected-error @below {{Cannot build binary Linalg operation}}
  linalg.matmul(%m, %m, %m) : memref<4x4xindex>, memref<4x4xindex>, memref<4x4xindex>
  return
}

// -----

func.func @indirect_call_without_typed_pointers(%callee: i64, %a: i8) {
  // expected-error @below {{expected indirect call to have 2 trailing types}}
  llvm.call %callee(%a) : (i8) -> ()
  return
}

// -----

// CHECK: error: custom op 'linalg.generic' the old form of a reduction into a new tensor gave it no initial value
func @total(%a: tensor<4xf32>) -> tensor<f32> {
  %r = linalg.generic {args_in = 1, args_out = 1, iterator_types = ["reduction"],
                       indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>]} %a {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } : tensor<4xf32> -> tensor<f32>
  return %r : tensor<f32>
}
