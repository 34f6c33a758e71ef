// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @loaded_subscript(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %m[%i] : memref<8xindex>
    // expected-error @below {{operand cannot be used as a dimension id}}
    %k = affine.load %m[%j] : memref<8xindex>
  }
  return
}

// -----

func.func @induction_variable_as_symbol() {
  affine.for %i = 0 to 8 {
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----

func.func @several_bounds_without_min() {
  // expected-error @below {{upper loop bound affine map with multiple results requires 'min' prefix}}
  affine.for %i = 0 to affine_map<() -> (4, 8)>() {
  }
  return
}

// -----

func.func @too_many_subscripts(%m: memref<8xf32>) {
  // expected-error @below {{affine map num results must equal memref rank}}
  %x = affine.load %m[0, 0] : memref<8xf32>
  return
}

// -----

func.func @reduction_of_other_type(%x: f32) {
  // expected-error @below {{result type cannot match reduction attribute}}
  %r = affine.parallel (%i) = (0) to (8) reduce ("addi") -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @empty_basis_element(%n: index) {
  // expected-error @below {{no basis element may be statically non-positive}}
  %d:2 = affine.delinearize_index %n into (4, 0) : index, index
  return
}

// -----

func.func @zero_step() {
  // expected-error @below {{expected step to be a positive integer, got 0}}
  affine.for %i = 0 to 8 step 0 {
  }
  return
}

// -----

func.func @transfer_with_too_few_subscripts(%from: memref<4x4xf32>, %to: memref<16xf32>, %tag: memref<1xi32>, %i: index) {
  // expected-error @below {{expected one index for each dimension of the DMA source}}
  affine.dma_start %from[%i], %to[%i], %tag[0], %i : memref<4x4xf32>, memref<16xf32>, memref<1xi32>
  return
}

// -----

func.func @wait_with_too_many_subscripts(%tag: memref<1xi32>, %i: index) {
  // expected-error @below {{expected one index for each dimension of the DMA tag}}
  affine.dma_wait %tag[0, %i], %i : memref<1xi32>
  return
}

// -----

func.func @parallel_loop_that_stands_still() {
  // expected-error @below {{expected step to be a positive integer, got 0}}
  affine.parallel (%i, %j) = (0, 0) to (4, 4) step (1, 0) {
  }
  return
}
