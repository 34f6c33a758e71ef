// RUN: pyopt %s --convert-arith-to-spirv | filecheck %s --check-prefix=ARITH
// RUN: pyopt %s --convert-math-to-spirv | filecheck %s --check-prefix=MATH
// RUN: pyopt %s --convert-index-to-spirv | filecheck %s --check-prefix=INDEX
// RUN: pyopt %s --convert-complex-to-spirv --convert-ub-to-spirv | filecheck %s --check-prefix=OTHER
// RUN: pyopt %s --convert-tensor-to-spirv | filecheck %s --check-prefix=TENSOR
// RUN: pyopt %s --convert-cf-to-spirv --convert-func-to-spirv | filecheck %s --check-prefix=FUNC

// Without a target there are only 32-bit numbers.
// ARITH-LABEL: @narrow
// ARITH: spirv.ShiftLeftLogical %{{.*}}, %cst24_i32
// ARITH: spirv.Select %arg1, %cst-1_i32, %cst0_i32
// FUNC: func.func @narrow
func.func @narrow(%byte: i8, %flag: i1) -> (i32, index) {
  %0 = arith.extsi %byte : i8 to i32
  %1 = arith.index_cast %flag : i1 to index
  return %0, %1 : i32, index
}

// MATH-LABEL: @functions
// MATH: spirv.GL.Exp %arg0
// MATH: math.erf
// FUNC: spirv.func @functions(%arg0: f32) -> f32 "None"
func.func @functions(%x: f32) -> f32 {
  %0 = math.expm1 %x : f32
  %1 = math.erf %0 : f32
  return %1 : f32
}

// Where the signs differ, the quotient is the one rounded away from zero.
// INDEX: %[[AWAY:.*]] = spirv.ISub %cst-1_i32,
// INDEX: %[[TRUNCATED:.*]] = spirv.SDiv
// INDEX: spirv.Select %{{.*}}, %[[AWAY]], %[[TRUNCATED]]
func.func @floor(%n: index, %m: index) -> index {
  %0 = index.floordivs %n, %m
  return %0 : index
}

// OTHER: %[[ANY:.*]] = spirv.Undef : f32
// OTHER: spirv.CompositeConstruct %arg0, %[[ANY]] : (f32, f32) -> vector<2xf32>
func.func @pair(%x: f32) -> complex<f32> {
  %any = ub.poison : f32
  %0 = complex.create %x, %any : complex<f32>
  return %0 : complex<f32>
}

// TENSOR-LABEL: @lookup
// TENSOR: spirv.Variable : !spirv.ptr<!spirv.array<4 x i32>, Function>
// TENSOR: tensor.extract
// FUNC: spirv.Branch ^bb1(%{{.*}} : i32)
func.func @lookup(%large: tensor<100xi32>, %i: index) -> i32 {
  %small = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %0 = tensor.extract %small[%i, %i] : tensor<2x2xi32>
  %1 = tensor.extract %large[%i] : tensor<100xi32>
  %2 = arith.addi %0, %1 : i32
  cf.br ^end(%2 : i32)
^end(%sum: i32):
  return %sum : i32
}
