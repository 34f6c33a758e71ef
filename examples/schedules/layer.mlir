// max(x * w + bias, 0)
!input = tensor<384x512xf32>
!weights = tensor<512x512xf32>
!bias = tensor<512xf32>
!output = tensor<384x512xf32>
#each = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

func.func @layer(%x: !input, %w: !weights, %bias: !bias, %out: !output) -> !output {
  %zero = arith.constant 0.0 : f32
  %zeros = linalg.fill ins(%zero : f32) outs(%out : !output) -> !output
  %product = linalg.matmul ins(%x, %w : !input, !weights) outs(%zeros : !output) -> !output
  %result = linalg.generic {indexing_maps = [#column, #each], iterator_types = ["parallel", "parallel"]}
      ins(%bias : !bias) outs(%product : !output) {
  ^bb0(%b: f32, %p: f32):
    %sum = arith.addf %p, %b : f32
    %rectified = arith.maxnumf %sum, %zero : f32
    linalg.yield %rectified : f32
  } -> !output
  return %result : !output
}
