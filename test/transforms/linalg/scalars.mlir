// RUN: pyopt %s --linalg-detensorize | filecheck %s
// RUN: pyopt %s --linalg-detensorize=aggressive-mode | filecheck %s --check-prefix=ALL
// RUN: pyopt %s --linalg-inline-scalar-operands | filecheck %s --check-prefix=INLINE

#none = affine_map<() -> ()>
#scalar = {indexing_maps = [#none, #none], iterator_types = []}

// CHECK-LABEL: @doubles_for_ever
// CHECK-NEXT: %[[FIRST:.*]] = tensor.extract %arg0[]
// CHECK-NEXT: cf.br ^bb1(%[[FIRST]] : i32)
// CHECK-NOT: linalg.generic
// CHECK: arith.addi
func.func @doubles_for_ever(%first: tensor<i32>) {
  cf.br ^again(%first : tensor<i32>)
^again(%x: tensor<i32>):
  %next = linalg.generic #scalar ins(%x : tensor<i32>) outs(%x : tensor<i32>) {
  ^bb0(%element: i32, %old: i32):
    %twice = arith.addi %element, %element : i32
    linalg.yield %twice : i32
  } -> tensor<i32>
  func.call @apart_from_branches(%next) : (tensor<i32>) -> tensor<i32>
  cf.br ^again(%next : tensor<i32>)
}

// CHECK-LABEL: func.func @apart_from_branches
// CHECK-NEXT: linalg.generic
// ALL-LABEL: func.func @apart_from_branches
// ALL-NEXT: tensor.extract
// ALL-NEXT: arith.muli
// ALL-NEXT: tensor.from_elements
func.func @apart_from_branches(%x: tensor<i32>) -> tensor<i32> {
  %0 = linalg.generic #scalar ins(%x : tensor<i32>) outs(%x : tensor<i32>) {
  ^bb0(%element: i32, %old: i32):
    %square = arith.muli %element, %element : i32
    linalg.yield %square : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}

// INLINE-LABEL: @scales_by_last
// INLINE: ins(%arg0 : tensor<4xi32>)
// INLINE: tensor.extract %arg0[%c3]
// ALL-LABEL: @scales_by_last
// ALL-NEXT: linalg.generic
func.func @scales_by_last(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (3)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%x, %x : tensor<4xi32>, tensor<4xi32>) outs(%x : tensor<4xi32>) {
  ^bb0(%last: i32, %element: i32, %old: i32):
    %scaled = arith.muli %last, %element : i32
    linalg.yield %scaled : i32
  } -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
