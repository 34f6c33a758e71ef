// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter

func.func @last_wins(%x: tensor<8xi32>, %start: tensor<i32>) -> tensor<i32> {
  // expected-error @+1 {{Failed to get an identity value}}
  %r = linalg.reduce ins(%x : tensor<8xi32>) outs(%start : tensor<i32>) dimensions = [0] (%a: i32, %b: i32) {
    %c = arith.shli %b, %a : i32
    linalg.yield %c : i32
  }
  return %r : tensor<i32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    // expected-error @+1 {{failed to tile using partial reduction}}
    %made:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [2] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// The loop gains an output, and keeps its location.
func.func @used_after(%x: tensor<8xi32>, %y: tensor<8xi32>) -> (tensor<8xi32>, tensor<8xi32>) {
  %twice = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<8xi32>) {
  ^bb0(%a: i32):
    %b = arith.addi %a, %a : i32
    linalg.yield %b : i32
  } -> tensor<8xi32>
  // expected-remark @+1 {{the loop}}
  %copy = scf.forall (%i) in (8) shared_outs(%out = %y) -> tensor<8xi32> {
    %one = tensor.extract_slice %twice[%i] [1] [1] : tensor<8xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1xi32> into tensor<8xi32>
    }
  }
  return %copy, %twice : tensor<8xi32>, tensor<8xi32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %fused, %wider = transform.structured.fuse_into_containing_op %op into %loop : (!op, !op) -> (!op, !op)
    transform.debug.emit_remark_at %wider, "the loop" : !op
    transform.yield
  }
}
