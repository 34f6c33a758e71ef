// RUN: pyopt %s --split-input-file --verify-diagnostics --transform-interpreter

// Ways from one op to others.
// expected-remark @below {{parent}}
func.func @walk(%x: i32) -> i32 {
  // expected-remark @+2 {{producer}}
  // expected-remark @+1 {{definition}}
  %a = arith.addi %x, %x : i32
  %b = arith.muli %a, %x : i32
  // expected-remark @below {{consumer}}
  %r = arith.subi %b, %x : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["arith.muli"]} in %root : (!op) -> !op
    %producer = transform.get_producer_of_operand %op[0] : (!op) -> !op
    transform.debug.emit_remark_at %producer, "producer" : !op
    %consumer = transform.get_consumers_of_result %op[0] : (!op) -> !op
    transform.debug.emit_remark_at %consumer, "consumer" : !op
    %value = transform.get_operand %op[0] : (!op) -> !transform.any_value
    %definition = transform.get_defining_op %value : (!transform.any_value) -> !op
    transform.debug.emit_remark_at %definition, "definition" : !op
    %parent = transform.get_parent_op %op : (!op) -> !op
    transform.debug.emit_remark_at %parent, "parent" : !op
    %type = transform.get_type %value : (!transform.any_value) -> !transform.type
    // expected-remark @below {{i32}}
    transform.debug.emit_param_as_remark %type : !transform.type
    transform.yield
  }
}

// -----

// Lists of ops.
func.func @three(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %a, %x : i32
  %r = arith.addi %b, %x : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
    %twice = transform.merge_handles %op, %op : !op
    %once = transform.merge_handles deduplicate %op, %op : !op
    %square = transform.replicate num(%op) %op : !op, !op
    %none = transform.select "arith.muli" in %op : (!op) -> !op
    %a = transform.num_associations %twice : (!op) -> !transform.param<i64>
    %b = transform.num_associations %once : (!op) -> !transform.param<i64>
    %c = transform.num_associations %square : (!op) -> !transform.param<i64>
    %d = transform.num_associations %none : (!op) -> !transform.param<i64>
    %all = transform.merge_handles %a, %b, %c, %d : !transform.param<i64>
    // expected-remark @below {{6 : i64, 3 : i64, 9 : i64, 0 : i64}}
    transform.debug.emit_param_as_remark %all : !transform.param<i64>
    transform.yield
  }
}

// -----

// A list of the wrong length.
func.func @three(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %a, %x : i32
  %r = arith.addi %b, %x : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
    // expected-error @below {{expected to contain 2 payloads but it contains 3 payloads}}
    %parts:2 = transform.split_handle %op : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A handle to an op that is gone.
func.func @gone(%x: f32, %c: memref<4xf32>) {
  // expected-note @+2 {{ancestor payload op}}
  // expected-note @+1 {{nested payload op}}
  linalg.fill ins(%x : f32) outs(%c : memref<4xf32>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-note @below {{handle to invalidated ops}}
    %op = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    // expected-note @below {{invalidated by this transform op that consumes its operand #0}}
    %generic = transform.structured.generalize %op : (!op) -> !op
    // expected-error @below {{uses a handle invalidated by a previously executed transform op}}
    transform.debug.emit_remark_at %op, "gone" : !op
    transform.yield
  }
}

// -----

// Parameters from the script, from a tuner and from the target.
module attributes {dlti.dl_spec = #dlti.dl_spec<"lanes" = 8 : i64>} {
  func.func private @inner()
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %four = transform.param.constant 4 : i64 -> !transform.param<i64>
    %knob = transform.tune.knob<"size"> = 16 from options = [8, 16] -> !transform.param<i64>
    %lanes = transform.dlti.query ["lanes"] at %op : (!op) -> !transform.any_param
    transform.match.param.cmpi lt %four, %knob : !transform.param<i64>
    // expected-remark @below {{8 : i64}}
    transform.debug.emit_param_as_remark %lanes : !transform.any_param
    transform.yield
  }
}

// -----

// What is known about a product.
func.func @product(%a: memref<2x4xf16>, %b: memref<4x3xf16>, %c: memref<2x3xf16>) {
  // expected-remark @below {{2 : i64, 1 : i64, 3 : i64, 4 : i64, 2 : i64, 16 : i64}}
  linalg.matmul ins(%a, %b : memref<2x4xf16>, memref<4x3xf16>) outs(%c : memref<2x3xf16>)
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %facts = transform.match.structured %op : (!op) -> !transform.param<i64> {
    ^bb0(%it: !op):
      transform.match.structured.body %it {contraction = ["arith.mulf", "arith.addf"]} : !op
      transform.match.structured.init %it[all] {projected_permutation} : !op
      %inputs = transform.match.structured.num_inputs %it : (!op) -> !transform.param<i64>
      %inits = transform.match.structured.num_inits %it : (!op) -> !transform.param<i64>
      %rank = transform.match.structured.rank %it : (!op) -> !transform.param<i64>
      %depth = transform.match.structured.dim %it[-1] {reduction} : (!op) -> !transform.param<i64>
      %batch, %m, %n, %k = transform.match.structured.classify_contraction_dims %it : (!op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      %left = transform.match.structured.input %it[0] : (!op) -> !transform.any_value
      %bits = transform.match.structured.elemental_bitwidth %left : (!transform.any_value) -> !transform.param<i64>
      %all = transform.merge_handles %inputs, %inits, %rank, %depth, %k, %bits : !transform.param<i64>
      transform.match.structured.yield %all : !transform.param<i64>
    }
    transform.debug.emit_param_as_remark %facts at %op : !transform.param<i64>, !op
    transform.yield
  }
}

// -----

// And about a convolution.
func.func @taps(%a: tensor<5xf32>, %w: tensor<2xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.conv_1d ins(%a, %w : tensor<5xf32>, tensor<2xf32>) outs(%c : tensor<4xf32>) -> tensor<4xf32>
  // expected-remark @below {{1 : i64}}
  return %r : tensor<4xf32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!op) -> !op
    %window, %user = transform.match.structured %op : (!op) -> (!transform.any_param, !op) {
    ^bb0(%it: !op):
      %dims:8 = transform.match.structured.classify_convolution_dims %it : (!op) -> (!transform.any_param, !transform.any_param, !transform.any_param, !transform.any_param, !transform.any_param, !transform.any_param, !transform.any_param, !transform.any_param)
      %only = transform.match.structured.result %it[0] {single} : (!op) -> !op
      transform.match.structured.yield %dims#3, %only : !transform.any_param, !op
    }
    transform.debug.emit_param_as_remark %window at %user : !transform.any_param, !op
    transform.yield
  }
}

// -----

// A description in IRDL finds the ops with one result and no operand.
func.func @sources() -> i32 {
  // expected-remark @below {{source}}
  %a = arith.constant 1 : i32
  %r = arith.addi %a, %a : i32
  return %r : i32
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %found = transform.irdl.collect_matching in %op : (!op) -> !op {
      irdl.dialect @arith {
        irdl.operation @constant {
          %any = irdl.any
          irdl.results(result: %any)
        }
      }
    }
    transform.debug.emit_remark_at %found, "source" : !op
    transform.yield
  }
}
