!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %relu = transform.structured.match ops{["linalg.generic"]} in %function : (!op) -> !op

    // 1. One tile of the result at a time, from its zeros to its ReLU.
    %tile, %columns, %rows = transform.structured.fuse %relu tile_sizes [6, 64] interchange [1, 0]
      : (!op) -> (!op, !op, !op)

    // 2. One term of the sums at a time.
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %rows : (!op) -> !op
    %step, %depth = transform.structured.tile_using_for %matmul tile_sizes [0, 0, 1] : (!op) -> (!op, !op)

    // 3. The weights for a column of tiles are copied once, to lie side by side.
    transform.apply_patterns to %function {
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } : !op
    %padded, %pads, %copy = transform.structured.pad %step
      {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2], nofold_flags = [0, 1, 0],
       copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %weights = transform.get_producer_of_operand %padded[1] : (!op) -> !op
    %panel = transform.structured.hoist_pad %weights by 2 loops : (!op) -> !op

    // 4. Vectors. The tile stays in registers while its sums grow.
    %vectorized = transform.structured.vectorize_children_and_apply_patterns %function {vectorize_padding}
      : (!op) -> !op
    transform.apply_patterns to %vectorized {
      transform.apply_patterns.tensor.fold_tensor_subset_ops
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    %loops = transform.structured.match ops{["scf.for"]} in %vectorized : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %loops : !op
    transform.apply_patterns to %vectorized {
      transform.apply_patterns.canonicalization
    } : !op
    transform.apply_patterns to %vectorized {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
    } : !op
    transform.yield
  }
}
