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

// CHECK:      tm_tensor.topk dimension(1) ins(%{{.*}} : tensor<3x8xf32>) outs(%{{.*}} : tensor<3x2xf32>, tensor<3x2xi32>) {
// CHECK:      } -> tensor<3x2xf32>, tensor<3x2xi32>
func.func @two_best(%rows: tensor<3x8xf32>, %values: tensor<3x2xf32>, %indices: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %best:2 = tm_tensor.topk dimension(1) ins(%rows : tensor<3x8xf32>) outs(%values, %indices : tensor<3x2xf32>, tensor<3x2xi32>) {
  ^bb0(%a: f32, %b: f32):
    %is_better = arith.cmpf ogt, %a, %b : f32
    tm_tensor.yield %is_better : i1
  } -> tensor<3x2xf32>, tensor<3x2xi32>
  return %best#1 : tensor<3x2xi32>
}
