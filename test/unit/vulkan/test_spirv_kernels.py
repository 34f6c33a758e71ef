"""Kernels are valid SPIR-V to mlir-opt and spirv-val, and give NumPy's results on a Vulkan device."""

import shutil
import subprocess

import numpy as np
import pytest

import pyopt
from pyopt.backend.spirv.writer import serialize
from pyopt.conversions.to_spirv.linalg import convert_linalg_to_spirv
from pyopt.dialects import spirv

LENGTHS = (1, 7, 64, 1000, 1_000_003)
DTYPES = {"i32": np.int32, "i64": np.int64, "f32": np.float32, "f64": np.float64}
TOLERANCES = {"i32": 0, "i64": 0, "f32": 1e-3, "f64": 1e-10}
INTEGER = {
    "addi": np.add,
    "muli": np.multiply,
    "minsi": np.minimum,
    "maxsi": np.maximum,
    "minui": np.minimum,
    "maxui": np.maximum,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
}
FLOAT = {
    "addf": np.add,
    "mulf": np.multiply,
    "minimumf": np.minimum,
    "maximumf": np.maximum,
    "minnumf": np.fmin,
    "maxnumf": np.fmax,
}
COMBINERS = [(name, type) for type in DTYPES for name in (INTEGER if type[0] == "i" else FLOAT)]


pytestmark = pytest.mark.usefixtures("device")


def on_device(text):
    """Compiles `text`, once the reference tools have accepted each of its kernels."""
    if not (shutil.which("mlir-opt-22") and shutil.which("spirv-val")):
        pytest.skip("needs mlir-opt-22 and spirv-val")
    module = pyopt.parse(text)._op
    convert_linalg_to_spirv(module, kernels=[function.sym_name for function in module.body.entry])
    subprocess.run(["mlir-opt-22"], input=str(module), text=True, check=True, stdout=subprocess.DEVNULL)
    for kernel in module.find_all(spirv.Module):
        subprocess.run(["spirv-val", "--target-env", "vulkan1.1", "-"], input=serialize(kernel), check=True)
    return pyopt.compile(text, opt_level=0, target="vulkan")


def memref(shape, type):
    return f"memref<{''.join(f'{size}x' for size in shape)}{type}>"


def reduction(name, shape, axis, type, body):
    source, result = memref(shape, type), memref(shape[:axis] + shape[axis + 1 :], type)
    return f"""func.func @{name}(%in: {source}, %out: {result}) {{
      linalg.reduce ins(%in : {source}) outs(%out : {result}) dimensions = [{axis}] (%x: {type}, %acc: {type}) {{
        {body}
        linalg.yield %r : {type}
      }}
      return
    }}"""


def samples(combiner, type, shape):
    """Numbers whose reduction does not settle on 0, -1 or infinity, whatever the length."""
    random, dtype = np.random.default_rng(0), DTYPES[type]
    if type[0] == "f":
        return (1 + random.uniform(-1e-3, 1e-3, shape) if combiner == "mulf" else random.random(shape)).astype(dtype)
    numbers = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    if combiner in ("andi", "ori"):
        bits = np.where(random.random(shape) < 8 / numbers.size, 1 << (numbers & 31), 0).astype(dtype)
        return bits if combiner == "ori" else ~bits
    return numbers | (combiner == "muli")


def check_reduction(function, combiner, type, shape, axis):
    # The first slice is the output's first value, which takes part.
    data = samples(combiner, type, (*shape[:axis], shape[axis] + 1, *shape[axis + 1 :]))
    out = np.array(data.take(0, axis))
    function(np.ascontiguousarray(np.delete(data, 0, axis)), out)
    exact = data.astype(np.float64) if type[0] == "f" else data.view(f"u{data.itemsize}") if "ui" in combiner else data
    expected = (INTEGER | FLOAT)[combiner].reduce(exact, axis, exact.dtype).astype(data.dtype)
    if type[0] == "i":
        np.testing.assert_array_equal(out, expected)
    else:
        np.testing.assert_allclose(out, expected, rtol=TOLERANCES[type])


@pytest.mark.parametrize(("combiner", "type"), COMBINERS)
def test_every_combiner_on_vectors_rows_and_columns(combiner, type):
    cases = [((length,), 0) for length in LENGTHS] + [((37, 301), 0), ((37, 301), 1)]
    orders = ("%x, %acc", "%acc, %x")
    compiled = on_device(
        "".join(
            reduction(f"k{n}", shape, axis, type, f"%r = arith.{combiner} {orders[n % 2]} : {type}")
            for n, (shape, axis) in enumerate(cases)
        )
    )
    for n, (shape, axis) in enumerate(cases):
        check_reduction(getattr(compiled, f"k{n}"), combiner, type, shape, axis)


@pytest.mark.parametrize(("combiner", "type"), [("addi", "i32"), ("maxsi", "i64"), ("addf", "f32")])
@pytest.mark.parametrize(("rank", "axis"), [(1, 0), (2, 0), (2, 1), (3, 1)])
def test_dynamic_sizes(combiner, type, rank, axis):
    function = on_device(reduction("k", ("?",) * rank, axis, type, f"%r = arith.{combiner} %x, %acc : {type}")).k
    for length in (0, 1, 129, 5000):
        check_reduction(function, combiner, type, tuple(length if d == axis else 3 + d for d in range(rank)), axis)


ZERO = "%zero = arith.constant 0 : i32\n"
BODIES = {
    "last that is not zero": ZERO + "%c = arith.cmpi ne, %x, %zero : i32\n%r = arith.select %c, %x, %acc : i32",
    "a + b + ab": "%p = arith.muli %x, %acc : i32\n%s = arith.addi %x, %acc : i32\n%r = arith.addi %s, %p : i32",
    "not associative": "%r = arith.subi %x, %acc : i32",
    "not associative at one value": """%k = arith.constant 4 : i32
    %c = arith.cmpi eq, %x, %k : i32
    %m = arith.maxsi %x, %acc : i32
    %r = arith.select %c, %x, %m : i32""",
    "squares": "%p = arith.muli %x, %x : i32\n%r = arith.addi %p, %acc : i32",
    "branching term": ZERO
    + """%c = arith.cmpi slt, %x, %zero : i32
    %t = scf.if %c -> i32 { scf.yield %zero : i32 } else { scf.yield %x : i32 }
    %r = arith.addi %t, %acc : i32""",
}


@pytest.mark.parametrize("body", BODIES)
def test_other_bodies_agree_with_the_host(body):
    text = reduction("k", ("?",), 0, "i32", BODIES[body])
    converted = pyopt.run_pipeline(pyopt.parse(text), "convert-linalg-to-spirv{kernels=k}")
    assert ("ControlBarrier" in str(converted)) == (body in ("last that is not zero", "a + b + ab"))
    functions = on_device(text).k, pyopt.compile(text, opt_level=0).k
    for length in (0, 1, 7, 130, 10_001):
        data = np.random.default_rng(length).integers(-3, 4, length, np.int32) * 2
        outs = np.array(5, np.int32), np.array(5, np.int32)
        for function, out in zip(functions, outs, strict=True):
            function(data, out)
        assert outs[0] == outs[1]


def test_dot_product():
    dot = on_device("""func.func @dot(%a: memref<?xf64>, %b: memref<?xf64>, %c: memref<f64>) {
      linalg.dot ins(%a, %b : memref<?xf64>, memref<?xf64>) outs(%c : memref<f64>)
      return
    }""").dot
    a, b = np.random.default_rng(0).random((2, 100_001))
    dot(a, b, out := np.array(1.0))
    np.testing.assert_allclose(out, 1 + a @ b, rtol=TOLERANCES["f64"])


def test_a_parallel_op_then_a_reduction_with_a_scalar_argument():
    kernel = on_device("""func.func @k(%s: f32, %a: memref<?xf32>, %t: memref<?xf32>, %c: memref<f32>) {
      linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          ins(%a : memref<?xf32>) outs(%t : memref<?xf32>) {
      ^bb0(%x: f32, %unused: f32):
        %i = linalg.index 0 : index
        %n = arith.index_cast %i : index to i32
        %f = arith.sitofp %n : i32 to f32
        %q = math.sqrt %x : f32
        %r = math.fma %q, %s, %f : f32
        linalg.yield %r : f32
      }
      linalg.reduce { arith.addf } ins(%t : memref<?xf32>) outs(%c : memref<f32>) dimensions = [0]
      return
    }""").k
    a = np.random.default_rng(0).random(1000, np.float32)
    kernel(2.5, a, scaled := np.zeros_like(a), total := np.array(0, np.float32))
    np.testing.assert_allclose(scaled, np.sqrt(a) * 2.5 + np.arange(1000), rtol=1e-5)
    np.testing.assert_allclose(total, scaled.sum(), rtol=TOLERANCES["f32"])


def test_unsigned_and_signless_vectors_share_one_declaration():
    if not shutil.which("spirv-val"):
        pytest.skip("needs spirv-val")
    module = pyopt.parse("""
        spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
          spirv.func @k() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1]>} {
            %signless = spirv.Undef : vector<2xi32>
            %unsigned = spirv.Undef : vector<2xui32>
            spirv.Return
          }
        }""")._op
    (kernel,) = module.find_all(spirv.Module)
    subprocess.run(["spirv-val", "-"], input=serialize(kernel), check=True)
