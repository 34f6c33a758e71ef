// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s
// RUN: pyopt-run %s | filecheck %s --check-prefix=RESULT

// CHECK:  tm_tensor.scan dimension(0) inclusive(false) {note} ins(%{{.*}} : tensor<4xi32>) outs(%{{.*}} : tensor<4xi32>, tensor<i32>) {
// CHECK:  } -> tensor<4xi32>, tensor<i32>
// CHECK:  tm_tensor.sort {note} dimension(0) outs(%{{.*}} : tensor<4xi32>) {
// CHECK:    tm_tensor.yield %{{.*}} : i1
// RESULT: 14
func.func @main() -> i32 {
  %first = arith.constant 0 : index
  %x = arith.constant dense<[3, 1, -9, 5]> : tensor<4xi32>
  %start = arith.constant dense<10> : tensor<i32>
  %totals:2 = tm_tensor.scan dimension(0) inclusive(false) {note} ins(%x : tensor<4xi32>) outs(%x, %start : tensor<4xi32>, tensor<i32>) {
  ^bb0(%total: i32, %term: i32):
    %sum = arith.addi %total, %term : i32
    tm_tensor.yield %sum : i32
  } -> tensor<4xi32>, tensor<i32>
  %sorted = tm_tensor.sort {note} dimension(0) outs(%totals#0 : tensor<4xi32>) {
  ^bb0(%a: i32, %b: i32):
    %descends = arith.cmpi sgt, %a, %b : i32
    tm_tensor.yield %descends : i1
  } -> tensor<4xi32>
  %largest = tensor.extract %sorted[%first] : tensor<4xi32>
  return %largest : i32
}
