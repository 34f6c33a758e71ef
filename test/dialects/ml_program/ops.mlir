// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK: #extern = #ml_program.extern : tensor<8xf32>
// CHECK: ml_program.global public @weights(#extern) : tensor<8xf32>
ml_program.global public @weights(#ml_program.extern : tensor<8xf32>) : tensor<8xf32>
// CHECK: ml_program.global private mutable @steps(0 : i32) : i32
ml_program.global private mutable @steps(0 : i32) : i32

// CHECK: ml_program.func @in_order() -> tensor<8xf32> {
ml_program.func @in_order() -> tensor<8xf32> {
  // CHECK-NEXT: %steps = ml_program.global_load @steps : i32
  %0 = ml_program.global_load @steps : i32
  // CHECK-NEXT: ml_program.global_store @steps = %steps : i32
  ml_program.global_store @steps = %0 : i32
  // CHECK-NEXT: %weights = ml_program.global_load_const @weights
  %1 = ml_program.global_load_const @weights : tensor<8xf32>
  // CHECK-NEXT: ml_program.return %weights
  ml_program.return %1 : tensor<8xf32>
}

// CHECK: ml_program.subgraph @by_tokens() -> i32 {
ml_program.subgraph @by_tokens() -> i32 {
  // CHECK-NEXT: ml_program.global_store_graph @steps = %result ordering(%1, %produceToken -> !ml_program.token) : i32
  %stored = ml_program.global_store_graph @steps = %old ordering(%start, %loaded -> !ml_program.token) : i32
  // CHECK-NEXT: %1 = ml_program.token
  %start = ml_program.token
  // CHECK-NEXT: %result, %produceToken = ml_program.global_load_graph @steps ordering(() -> !ml_program.token) : i32
  %old, %loaded = ml_program.global_load_graph @steps ordering(() -> !ml_program.token) : i32
  // CHECK-NEXT: ml_program.output %result : i32
  ml_program.output %old : i32
}
