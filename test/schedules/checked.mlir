// RUN: not pyopt %s --transform-interpreter --check-passes 2>&1 | filecheck %s
// RUN: pyopt %s --transform-interpreter=entry-point=only_tile --test-transform-dialect-erase-schedule --check-passes \
// RUN:   2>&1 | filecheck %s --check-prefix=RIGHT

// CHECK: error: 'transform.structured.pad' changes the behaviour of @product
// CHECK: checked.mlir:[[@LINE+18]]:{{.*}} note: the step of the script
// RIGHT-NOT: warning
// RIGHT: scf.for
func.func @product(%a: tensor<2x5xi32>, %b: tensor<5x2xi32>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x5xi32>, tensor<5x2xi32>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @only_tile(%root: !op {transform.readonly}) -> !op {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [0, 0, 2] : (!op) -> (!op, !op)
    transform.yield %tile : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %tile = transform.include @only_tile failures(propagate) (%root) : (!op) -> !op
    // Ones add to the sums.
    %made:3 = transform.structured.pad %tile
      {padding_values = [1 : i32, 1 : i32, 0 : i32], padding_dimensions = [2]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
