// RUN: pyopt %s | pyopt --mlir-print-op-generic | pyopt | filecheck %s

// CHECK:      %[[SIZES:.*]] = shape.shape_of %arg0 : tensor<*xf32> -> tensor<?xindex>
// CHECK-NEXT: %[[HEAD:.*]], %{{.*}} = "shape.split_at"(%[[SIZES]], %arg1)
// CHECK-NEXT: shape.num_elements %[[HEAD]] : tensor<?xindex> -> index
func.func @rows(%any: tensor<*xf32>, %axis: index) -> index {
  %sizes = shape.shape_of %any : tensor<*xf32> -> tensor<?xindex>
  %outer, %inner = "shape.split_at"(%sizes, %axis) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %rows = shape.num_elements %outer : tensor<?xindex> -> index
  return %rows : index
}
