// RUN: pyopt %s --linalg-generalize-named-ops --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @strides_and_dilations_enter_the_maps
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1 * 2 + d3 * 3, d2)>
// CHECK-SAME: iterator_types = ["parallel", "parallel", "parallel", "reduction"]
// CHECK: %[[WIDE:.*]] = arith.extui %in : i8 to i32
// CHECK: arith.maxui %out, %[[WIDE]]
func.func @strides_and_dilations_enter_the_maps(%x: memref<?x?x?xi8>, %window: memref<2xi8>, %y: memref<?x?x?xi32>) {
  linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %window : memref<?x?x?xi8>, memref<2xi8>) outs(%y : memref<?x?x?xi32>)
  return
}
