// RUN: pyopt %s --transform-interpreter | filecheck %s

// A row that is too long to flatten.
// CHECK-LABEL: @wide
// CHECK: linalg.depthwise_conv_1d_nwc_wc
!image = tensor<1x8x1000000000xf32>
func.func @wide(%image: !image, %weights: tensor<1x1000000000xf32>, %sums: !image) -> !image {
  %0 = linalg.depthwise_conv_1d_nwc_wc ins(%image, %weights : !image, tensor<1x1000000000xf32>) outs(%sums : !image) -> !image
  return %0 : !image
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.depthwise_conv_1d_nwc_wc"]} in %root : (!transform.any_op) -> !transform.any_op
    %function = transform.get_parent_op %op {isolated_from_above} : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.vectorize_children_and_apply_patterns %function {flatten_1d_depthwise_conv} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
