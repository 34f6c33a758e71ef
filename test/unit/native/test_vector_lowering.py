"""Vector and complex ops, run against NumPy."""

import numpy as np
import pytest

import pyopt

RNG = np.random.default_rng(0)
A, B, C = (RNG.integers(1, 9, shape).astype(np.float32) for shape in [(3, 4), (4, 5), (3, 5)])
TA, TB, TC = "vector<3x4xf32>", "vector<4x5xf32>", "vector<3x5xf32>"
MATMUL = """vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
    affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}"""
MATVEC = """vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>,
    affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}"""
FIRST_ROW = f"%row = vector.extract %a[0] : vector<4xf32> from {TA}\n"
THREE_ONES = "%ones = arith.constant dense<1.0> : vector<3xf32>\n"
READ = "vector.transfer_read %ma[%c1, %c2], %pad"


def padded(array, shape):
    result = np.full(shape, -1, np.float32)
    result[: array.shape[0], : array.shape[1]] = array[: shape[0], : shape[1]]
    return result


CASES = {
    "contract": (f"%r = {MATMUL} %a, %b, %c : {TA}, {TB} into {TC}", A @ B + C),
    "contract along rows": (
        f"{FIRST_ROW}{THREE_ONES}%r = {MATVEC} %a, %row, %ones : {TA}, vector<4xf32> into vector<3xf32>",
        A @ A[0] + 1,
    ),
    "masked contract": (
        "%c5 = arith.constant 5 : index\n%m = vector.create_mask %c2, %c5, %c2 : vector<3x5x4xi1>\n"
        f"%r = vector.mask %m {{ {MATMUL} %a, %b, %c : {TA}, {TB} into {TC} }} : vector<3x5x4xi1> -> {TC}",
        np.vstack([A[:2, :2] @ B[:2] + C[:2], C[2:]]),
    ),
    "outer product": (
        f"{FIRST_ROW}%r = vector.outerproduct %row, %row : vector<4xf32>, vector<4xf32>",
        np.outer(A[0], A[0]),
    ),
    "column maxima": (
        f"{FIRST_ROW}%r = vector.multi_reduction <maximumf>, %a, %row [0] : {TA} to vector<4xf32>",
        A.max(0),
    ),
    "row products": (
        f"{THREE_ONES}%r = vector.multi_reduction <mul>, %a, %ones [1] : {TA} to vector<3xf32>",
        A.prod(1),
    ),
    "scan": (
        f"{THREE_ONES}%r, %last = vector.scan <add>, %a, %ones {{inclusive = true, reduction_dim = 1}}"
        f" : {TA}, vector<3xf32>",
        A.cumsum(1),
    ),
    "transpose": (f"%r = vector.transpose %a, [1, 0] : {TA} to vector<4x3xf32>", A.T),
    "shape cast": (f"%r = vector.shape_cast %a : {TA} to vector<2x6xf32>", A.reshape(2, 6)),
    "broadcast": (f"%r = vector.broadcast %a : {TA} to vector<2x3x4xf32>", np.stack([A, A])),
    "shuffle": (f"%r = vector.shuffle %a, %a [5, 0] : {TA}, {TA}", A[[2, 0]]),
    "interleave": (f"%r = vector.interleave %a, %a : {TA} -> vector<3x8xf32>", A.repeat(2, 1)),
    "insert slice": (
        f"%r = vector.insert_strided_slice %a, %b {{offsets = [1, 1], strides = [1, 1]}} : {TA} into {TB}",
        np.vstack([B[:1], np.hstack([B[1:, :1], A])]),
    ),
    "dynamic row": (f"%r = vector.extract %a[%two] : vector<4xf32> from {TA}", A[2]),
    "dynamic row and lane": (
        f"%x = vector.extract %a[%two, %two] : f32 from {TA}\n%r = vector.broadcast %x : f32 to vector<1xf32>",
        A[2, 2:3],
    ),
    "insert into a dynamic row": (
        f"%r = vector.insert %pad, %a[%two, 1] : f32 into {TA}",
        np.where(np.arange(12).reshape(3, 4) == 9, -1, A),
    ),
    "insert below a fixed row": (
        f"{FIRST_ROW}%aa = vector.broadcast %a : {TA} to vector<2x3x4xf32>\n"
        "%r = vector.insert %row, %aa[1, %two] : vector<4xf32> into vector<2x3x4xf32>",
        np.stack([A, A[[0, 1, 0]]]),
    ),
    "exclusive scan across rows": (
        f"{FIRST_ROW}%r, %last = vector.scan <add>, %a, %row {{inclusive = false, reduction_dim = 0}}"
        f" : {TA}, vector<4xf32>",
        A[[0, 0, 1]].cumsum(0),
    ),
    "totals of a scan across rows": (
        f"{FIRST_ROW}%all, %r = vector.scan <mul>, %a, %row {{inclusive = true, reduction_dim = 0}}"
        f" : {TA}, vector<4xf32>",
        A.prod(0),
    ),
    "read of many rows": (f"%r = {READ} : memref<3x4xf32>, vector<70x3xf32>", padded(A[1:, 2:], (70, 3))),
    "read of many long rows": (f"%r = {READ} : memref<3x4xf32>, vector<70x24xf32>", padded(A[1:, 2:], (70, 24))),
    "masked, transposed read of many rows": (
        "%m = vector.create_mask %c1, %two : vector<3x70xi1>\n"
        f"%r = {READ}, %m {{permutation_map = affine_map<(i, j) -> (j, i)>}} : memref<3x4xf32>, vector<70x3xf32>",
        padded(A[1:2, 2:].T, (70, 3)),
    ),
    "read past the edges": (f"%r = {READ} : memref<3x4xf32>, {TA}", padded(A[1:, 2:], (3, 4))),
    "transposed read": (
        f"%r = {READ} {{permutation_map = affine_map<(i, j) -> (j, i)>}} : memref<3x4xf32>, {TA}",
        padded(A[1:, 2:].T, (3, 4)),
    ),
    "broadcast read": (
        f"%r = {READ} {{permutation_map = affine_map<(i, j) -> (i, 0)>}} : memref<3x4xf32>, vector<2x3xf32>",
        A[1:, 2:3].repeat(3, 1),
    ),
    "masked read": (
        "%m = vector.constant_mask [1, 1] : vector<2x2xi1>\n"
        f"%r = vector.mask %m {{ {READ} : memref<3x4xf32>, vector<2x2xf32> }} : vector<2x2xi1> -> vector<2x2xf32>",
        padded(A[1:2, 2:3], (2, 2)),
    ),
    "load": ("%r = vector.load %ma[%c1, %c2] : memref<3x4xf32>, vector<2x2xf32>", A[1:, 2:]),
    "gather": (
        "%at = arith.constant dense<[3, 0, 1]> : vector<3xi32>\n%m = vector.constant_mask [2] : vector<3xi1>\n"
        f"{THREE_ONES}%r = vector.gather %ma[%c1, %c0][%at], %m, %ones"
        " : memref<3x4xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>",
        np.array([A[1, 3], A[1, 0], 1]),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_vector_op(name):
    body, expected = CASES[name]
    shape = "x".join(map(str, expected.shape))
    kernel = pyopt.compile(f"""
    func.func @f(%ma: memref<3x4xf32>, %mb: memref<4x5xf32>, %mc: memref<3x5xf32>, %two: index,
                 %out: memref<{shape}xf32>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %pad = arith.constant -1.0 : f32
      %a = vector.transfer_read %ma[%c0, %c0], %pad : memref<3x4xf32>, {TA}
      %b = vector.transfer_read %mb[%c0, %c0], %pad : memref<4x5xf32>, {TB}
      %c = vector.transfer_read %mc[%c0, %c0], %pad : memref<3x5xf32>, {TC}
      {body}
      vector.transfer_write %r, %out[{", ".join(["%c0"] * expected.ndim)}] : vector<{shape}xf32>, memref<{shape}xf32>
      return
    }}""")
    output = np.zeros(expected.shape, np.float32)
    kernel.f(A, B, C, 2, output)
    np.testing.assert_array_equal(output, expected)


def test_transfers_of_a_memref_of_vectors():
    rows, tile = "memref<2xvector<4xf32>>", "vector<3x4xf32>"
    kernel = pyopt.compile(f"""func.func @f(%in: memref<2x4xf32>, %out: memref<3x4xf32>) {{
      %c0 = arith.constant 0 : index
      %pad = arith.constant dense<-1.0> : vector<4xf32>
      %given = vector.load %in[%c0, %c0] : memref<2x4xf32>, vector<2x4xf32>
      %rows = memref.alloca() : {rows}
      vector.transfer_write %given, %rows[%c0] : vector<2x4xf32>, {rows}
      %read = vector.transfer_read %rows[%c0], %pad : {rows}, {tile}
      vector.store %read, %out[%c0, %c0] : memref<3x4xf32>, {tile}
      return
    }}""")
    output = np.zeros((3, 4), np.float32)
    kernel.f(A[:2], output)
    np.testing.assert_array_equal(output, padded(A[:2], (3, 4)))


def test_printing_a_vector(run):
    program = """func.func @main() {
      %v = arith.constant dense<[[1, -2], [3, 4]]> : vector<2x2xi8>
      vector.print %v : vector<2x2xi8>
      vector.print str "100%\\n"
      return
    }"""
    assert run("pyopt-run", input=program).stdout == "( ( 1, -2 ), ( 3, 4 ) )\n100%\n"


BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "pow": np.power}
UNARY = {
    **{name: getattr(np, name) for name in "conj cos exp expm1 log log1p sin sqrt tan tanh".split()},
    "neg": np.negative,
    "rsqrt": lambda z: 1 / np.sqrt(z),
    "sign": lambda z: z / abs(z),
}


@pytest.mark.parametrize("name", [*BINARY, *UNARY])
def test_complex_op(name):
    type = "memref<?xcomplex<f64>>"
    kernel = pyopt.compile(f"""func.func @f(%a: {type}, %b: {type}, %out: {type}) {{
      linalg.map ins(%a, %b : {type}, {type}) outs(%out : {type})
          (%z: complex<f64>, %w: complex<f64>, %o: complex<f64>) {{
        %r = complex.{name} {"%z, %w" if name in BINARY else "%z"} : complex<f64>
        linalg.yield %r : complex<f64>
      }}
      return
    }}""")
    z = np.array([1 + 2j, -3 + 0.5j, -4 - 0j, 0.1 - 0.2j, 3j])
    w, output = np.roll(z, 1), np.zeros_like(z)
    kernel.f(z, w, output)
    np.testing.assert_allclose(output, BINARY[name](z, w) if name in BINARY else UNARY[name](z), atol=1e-12)
