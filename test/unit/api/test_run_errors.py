"""What goes wrong in compiled code is an exception, after which the module still works."""

import pickle

import numpy as np
import pytest

import pyopt

PROGRAM = """
func.func @positive(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %ok = arith.cmpi sgt, %n, %zero : i32
  cf.assert %ok, "{n} must be positive"
  return %n : i32
}
func.func @quotient(%a: i32, %b: i32) -> i32 {
  %0 = arith.floordivsi %a, %b : i32
  return %0 : i32
}
func.func @remainders(%a: tensor<?xi64>, %b: tensor<?xi64>) -> tensor<?xi64> {
  %0 = arith.remui %a, %b : tensor<?xi64>
  return %0 : tensor<?xi64>
}
func.func @make(%rows: index, %columns: index) -> memref<?x?xf32> {
  %0 = memref.alloc(%rows, %columns) : memref<?x?xf32>
  return %0 : memref<?x?xf32>
}
func.func @scratch(%n: index, %at: index) -> i8 {
  %0 = memref.alloca(%n) : memref<?xi8>
  %seven = arith.constant 7 : i8
  linalg.fill ins(%seven : i8) outs(%0 : memref<?xi8>)
  %1 = memref.load %0[%at] : memref<?xi8>
  return %1 : i8
}
func.func @depth(%n: i64) -> f64 {
  %one = arith.constant 1 : i64
  %bottom = arith.constant 1.0 : f64
  %is_done = arith.cmpi eq, %n, %one : i64
  %0 = scf.if %is_done -> f64 {
    scf.yield %bottom : f64
  } else {
    %less = arith.subi %n, %one : i64
    %below = func.call @depth(%less) : (i64) -> f64
    %sum = arith.addf %below, %bottom : f64
    scf.yield %sum : f64
  }
  return %0 : f64
}
func.func @all_small(%a: memref<?xi32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %limit = arith.constant 10 : i32
  %n = memref.dim %a, %zero : memref<?xi32>
  scf.parallel (%i) = (%zero) to (%n) step (%one) {
    %x = memref.load %a[%i] : memref<?xi32>
    %ok = arith.cmpi slt, %x, %limit : i32
    cf.assert %ok, "too large"
    memref.store %limit, %a[%i] : memref<?xi32>
  }
  return
}
memref.global "private" @table : memref<4xi8> = dense<0>
func.func @free_table() {
  %0 = memref.get_global @table : memref<4xi8>
  memref.dealloc %0 : memref<4xi8>
  return
}
llvm.func @nowhere() {
  llvm.unreachable
}
func.func private @exit(i32)
func.func @leave(%status: i32) {
  call @exit(%status) : (i32) -> ()
  return
}
func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %a, %b : tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @product(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}
func.func @convolve(%x: memref<?xf32>, %filter: memref<?xf32>, %y: memref<?xf32>) {
  linalg.conv_1d ins(%x, %filter : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}
func.func @copy(%from: memref<?xf32>, %to: memref<?xf32>) {
  memref.copy %from, %to : memref<?xf32> to memref<?xf32>
  return
}
func.func @corner(%any: memref<*xf32>) -> f32 {
  %zero = arith.constant 0 : index
  %matrix = memref.cast %any : memref<*xf32> to memref<?x?xf32>
  %0 = memref.load %matrix[%zero, %zero] : memref<?x?xf32>
  return %0 : f32
}
func.func @head(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %x[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @fix(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @join(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @fold(%x: tensor<?xf32>, %rows: index) -> tensor<?x?xf32> {
  %shape = tensor.from_elements %rows, %rows : tensor<2xindex>
  %0 = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @pack(%flat: tensor<?xf32>, %tiles: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = linalg.pack %flat inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<?xf32> -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}
func.func @unpack(%flat: tensor<?xf32>, %tiles: tensor<?x4xf32>) -> tensor<?xf32> {
  %0 = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [4] into %flat : tensor<?x4xf32> -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @flatten(%x: memref<?x?xf32, strided<[?, ?]>>) -> memref<?xf32, strided<[?]>> {
  %0 = memref.collapse_shape %x [[0, 1]] : memref<?x?xf32, strided<[?, ?]>> into memref<?xf32, strided<[?]>>
  return %0 : memref<?xf32, strided<[?]>>
}
"""

ACCESSES = """
func.func @load(%a: memref<?x3xf32>, %i: index, %j: index) -> f32 {
  %0 = affine.load %a[symbol(%i), symbol(%j)] : memref<?x3xf32>
  return %0 : f32
}
func.func @extract(%a: tensor<?xf32>, %i: index) -> f32 {
  %0 = tensor.extract %a[%i] : tensor<?xf32>
  return %0 : f32
}
func.func @store(%a: memref<?xf32>, %i: index) {
  %0 = arith.constant dense<2.0> : vector<4xf32>
  vector.store %0, %a[%i] : memref<?xf32>, vector<4xf32>
  return
}
func.func @masked(%a: memref<?xf32>, %i: index, %count: index) {
  %0 = arith.constant dense<2.0> : vector<4xf32>
  %mask = vector.create_mask %count : vector<4xi1>
  vector.maskedstore %a[%i], %mask, %0 : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}
func.func @compress(%a: memref<?xf32>, %i: index) {
  %0 = arith.constant dense<2.0> : vector<4xf32>
  %mask = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  vector.compressstore %a[%i], %mask, %0 : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}
func.func @scatter(%a: memref<?xf32>, %i: index) {
  %0 = arith.constant dense<2.0> : vector<3xf32>
  %lanes = arith.constant dense<[-1, 100, 2]> : vector<3xi32>
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  vector.scatter %a[%i] [%lanes], %mask, %0 : memref<?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32>
  return
}
func.func @padded(%a: memref<?xf32>, %i: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = vector.transfer_read %a[%i], %zero : memref<?xf32>, vector<8xf32>
  %1 = vector.reduction <add>, %0 : vector<8xf32> into f32
  return %1 : f32
}
"""


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.fixture(scope="module", params=[0, 3])
def program(request):
    return pyopt.compile(PROGRAM, request.param, threads=4)


@pytest.fixture(scope="module", params=[0, 3])
def accesses(request):
    return pyopt.compile(ACCESSES, request.param, checked=True)


def test_an_assertion_says_where_and_what(program):
    with pytest.raises(pyopt.RunError) as caught:
        program.positive(-1)
    assert str(caught.value) == "<string>:5:3: error: assertion failed: {n} must be positive"
    assert not isinstance(caught.value, ValueError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert program.positive(3) == 3


def test_an_assertion_on_another_thread(program):
    array = np.zeros(4_000_000, np.int32)
    array[-5] = 10
    with pytest.raises(pyopt.RunError, match="too large"):
        program.all_small(array)
    array[:] = 0
    program.all_small(array)
    assert (array == 10).all()


def test_an_assertion_that_was_lowered_before(capfd):
    lowered = pyopt.parse('func.func @f(%c: i1) {\n cf.assert %c, "early"\n return }')
    with pytest.raises(pyopt.RunError, match="2:2: error: the program called 'abort'"):
        pyopt.compile(pyopt.run_pipeline(lowered, "convert-std-to-llvm")).f(False)
    assert capfd.readouterr().out == "early\n"


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("quotient", (1, 0), "9:8: error: division by zero"),
        ("quotient", (-(2**31), -1), "dividing the least i32 by -1 overflows"),
        ("remainders", (np.arange(100), np.arange(100)[::-1]), "division by zero"),
        ("make", (2**30, 2**28), f"cannot allocate {2**60} bytes"),
        ("make", (2**31, 2**31), "larger than the address space"),
        ("make", (-2, -2), "with a size of -2"),
        ("scratch", (2**40, 0), f"the stack has no room for {2**40} elements"),
        ("depth", (2**40,), "the recursion is too deep"),
        ("free_table", (), "a global cannot be deallocated"),
        ("nowhere", (), "the program reached 'llvm.unreachable'"),
        ("leave", (0,), "the program called 'exit'"),
    ],
)
def test_what_would_end_the_process(program, name, arguments, words):
    with pytest.raises(pyopt.RunError, match=words):
        program[name](*arguments)


def test_the_guards_let_good_calls_pass(program):
    assert (program.quotient(-7, 2), program.scratch(100_000, 99_999), program.depth(5000)) == (-4, 7, 5000)
    assert program.make(0, 5).shape == (0, 5)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("add", (ones(8), ones(1)), "dimension 0 of operand 1 must have the size of .*: 1 is not 8"),
        ("add", (ones(1), ones(8)), "8 is not 1"),
        ("convolve", (ones(5), ones(3), ones(4)), "operand 0 must stay below its size: 5 is not below 5"),
        ("copy", (ones(3), ones(2)), "3 is not 2"),
        ("corner", (ones(4),), "rank mismatch: 1 is not 2"),
        ("corner", (ones(4, 6)[:, ::3],), "stride mismatch of dim 1: 3 is not 1"),
        ("corner", (ones(4, 6)[:, :2],), "stride mismatch of dim 0: 6 is not 2"),
        ("head", (ones(3),), "out-of-bounds"),
        ("fix", (ones(3),), "3 is not 4"),
        ("join", (ones(2, 3), ones(2, 4)), "4 is not 3|out-of-bounds"),
        ("fold", (ones(8), 3), "element count: 9 is not 8"),
        ("pack", (ones(7), ones(2, 4)), "the tiles must cover dimension 0: 8 is not 7"),
        ("unpack", (ones(9), ones(2, 4)), "8 is not at least 9"),
        ("flatten", (ones(4, 6)[:, :2],), "stride mismatch of dim 0: 6 is not 2"),
    ],
)
def test_sizes_and_strides_that_do_not_agree(program, name, arguments, words):
    with pytest.raises(ValueError, match=words):
        program[name](*arguments)


def test_sizes_are_checked_before_anything_is_written(program):
    output = ones(2, 2)
    with pytest.raises(ValueError, match="4 is not 3"):
        program.product(ones(2, 3), ones(4, 2), output)
    assert (output == 1).all()


def test_sizes_and_strides_that_do_agree(program):
    output = np.zeros(3, np.float32)
    program.convolve(ones(5), ones(3), output)
    program.convolve(ones(0), ones(0), output)
    assert output.tolist() == [3, 3, 3]
    assert program.corner(ones(4, 6)[:1, :1]) == 1
    assert program.join(ones(2, 3), ones(1, 3)).shape == program.fold(ones(9), 3).shape == (3, 3)
    assert program.unpack(ones(7), program.pack(ones(8), ones(2, 4))).shape == (7,)
    assert program.flatten(np.arange(8, dtype=np.float32).reshape(2, 4)[:, ::2]).tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("name", "shape", "good", "bad", "words"),
    [
        ("load", (2, 3), (1, 2), (2, 0), "3:8: error: index 2 is out of bounds for dimension 0, of size 2"),
        ("load", (2, 3), (0, 0), (1, -1), "index -1 is out of bounds for dimension 1, of size 3"),
        ("extract", (5,), (4,), (5,), "index 5"),
        ("store", (6,), (2,), (3,), "index 6"),
        ("masked", (6,), (4, 2), (4, 3), "index 6"),
        ("masked", (6,), (99, 0), (-1, 4), "index -1"),
        ("compress", (6,), (4,), (5,), "index 6"),
        ("scatter", (6,), (1,), (0,), "element -1 is out of bounds for a buffer of 6"),
        ("scatter", (6,), (3,), (4,), "element 6"),
        ("padded", (6,), (5,), (-1,), "index -1"),
    ],
)
def test_checked_accesses(accesses, name, shape, good, bad, words):
    array = ones(*shape)
    with pytest.raises(pyopt.RunError, match=words):
        accesses[name](array, *bad)
    assert (array == 1).all()
    accesses[name](array, *good)


def test_a_tiled_kernel_stays_in_bounds():
    a, b = (np.arange(rows * 67, dtype=np.float32).reshape(rows, 67) % 7 for rows in (53, 67))
    c = ones(53, 67)
    pyopt.compile(PROGRAM, checked=True).product(a, b, c)
    assert (c == a @ b).all()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('llvm.inline_asm has_side_effects "bogus", "" : () -> ()', "(?s)2:1: error: LLVM cannot compile this.*bogus"),
        ('llvm.call_intrinsic "llvm.amdgcn.s.barrier"() : () -> ()', "LLVM cannot compile this"),
    ],
)
def test_what_llvm_dies_on(body, words):
    with pytest.raises(pyopt.CompileError, match=words):
        pyopt.compile(f"llvm.func @f() {{\n{body}\nllvm.return }}")
    assert pyopt.compile("func.func @f(%x: i8) -> i8 { return %x : i8 }").f(1) == 1
