// RUN: pyopt %s --transform-interpreter | pyopt-run | filecheck %s

// The second part has no iterations, and the extent of its strided input must not come out as -1.
// CHECK: [3, 8]
func.func private @printMemrefI32(tensor<*xi32>)

func.func @strided(%a: tensor<?xi32>, %c: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<?xi32>) outs(%c : tensor<?xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}

func.func @main() {
  %values = arith.constant dense<[3, 5, 8]> : tensor<3xi32>
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %a = tensor.cast %values : tensor<3xi32> to tensor<?xi32>
  %c = tensor.cast %zeros : tensor<2xi32> to tensor<?xi32>
  %r = call @strided(%a, %c) : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %any = tensor.cast %r : tensor<?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %parts = transform.structured.split %op after 3 {dimension = 0} : !op
    transform.yield
  }
}
