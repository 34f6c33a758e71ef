// RUN: pyopt-run %s -entry-point-result=i32 | filecheck %s

// One empty tensor starts a loop and is scratch space inside it, as after --cse. The two need a buffer each.
// CHECK: 7
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %empty = tensor.empty() : tensor<2xi32>
  %all = scf.for %i = %c0 to %c2 step %c1 iter_args(%so_far = %empty) -> tensor<2xi32> {
    %number = arith.index_cast %i : index to i32
    %scratch = linalg.fill ins(%number : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
    %read = tensor.extract %scratch[%i] : tensor<2xi32>
    %sum = arith.addi %read, %seven : i32
    %next = tensor.insert %sum into %so_far[%i] : tensor<2xi32>
    scf.yield %next : tensor<2xi32>
  }
  %first = tensor.extract %all[%c0] : tensor<2xi32>
  return %first : i32
}
