// RUN: pyopt %s --one-shot-bufferize='test-analysis-only print-conflicts' | filecheck %s
// RUN: pyopt %s --one-shot-bufferize='test-analysis-only dump-alias-sets' | filecheck %s --check-prefix=SETS
// RUN: pyopt %s --one-shot-bufferize='test-analysis-only analysis-heuristic=bottom-up-from-terminators' \
// RUN:   | filecheck %s --check-prefix=YIELDED
// RUN: not pyopt %s --one-shot-bufferize=print-conflicts 2>&1 | filecheck %s --check-prefix=ALONE

// ALONE: 'print-conflicts' requires 'test-analysis-only'

// CHECK: linalg.fill {"C_0[DEF: result 0]", __inplace_operands_attr__ = ["none", "false"]}
// CHECK: linalg.fill {"C_0[CONFL-WRITE: 1]", __inplace_operands_attr__ = ["none", "true"]}
// CHECK: return {"C_0[READ: 0]"
// SETS: tensor.empty() {__opresult_alias_set_attr__ = {{..}}"%2", "%0"]]}
// YIELDED: linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
// YIELDED: linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
func.func @one_destination_for_two(%x: f32) -> tensor<2xf32> {
  %empty = tensor.empty() : tensor<2xf32>
  %first = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %second = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  return %first : tensor<2xf32>
}
