"""Every named op, through each kind of loop, against NumPy. The references follow from the names of the ops."""

import math
import re
from functools import cache

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pyopt
from pyopt.ir import registry

REGULAR = {op.name.removeprefix("linalg."): op for op in registry.ops_of("linalg") if ".regular." in op.__module__}
RNG = np.random.default_rng(0)
TYPES = {"float32": "f32", "float64": "f64", "int32": "i32", "int8": "i8", "bool": "i1"}
SIZES = {"n": 2, "c": 3, "f": 4, "g": 2, "m": 2, "k": 5, "b": 3, "d": 6, "h": 7, "w": 8}
WINDOWS, STRIDES, DILATIONS = {"d": 2, "h": 3, "w": 2}, {"d": 1, "h": 2, "w": 3}, {"d": 2, "h": 1, "w": 2}


def floats(*shape):
    return RNG.uniform(0.5, 3, shape).astype(np.float32)


def integers(*shape, type=np.int32):
    return RNG.integers(-9, 10, shape).astype(type)


def unsigned(array):
    return array.view(np.uint32)


POINTWISE = {
    **{name: getattr(np, name) for name in "exp log abs ceil floor reciprocal sqrt square tanh add".split()},
    "negf": np.negative, "round": lambda x: np.floor(x + 0.5), "rsqrt": lambda x: x**-0.5,
    "erf": np.vectorize(math.erf),
    "sub": np.subtract, "mul": np.multiply, "div": np.divide, "max": np.maximum, "min": np.minimum, "powf": np.power,
}  # fmt: skip

PRODUCTS = {
    "dot": "k,k->", "matvec": "mk,k->m", "vecmat": "k,kf->f", "matmul": "mk,kf->mf", "batch_matvec": "bmk,bk->bm",
    "batch_vecmat": "bk,bkf->bf", "batch_matmul": "bmk,bkf->bmf", "batch_reduce_matmul": "bmk,bkf->mf",
    "mmt4d": "mkdc,fkhc->mfdh", "batch_mmt4d": "bmkdc,bfkhc->bmfdh",
}  # fmt: skip


def windows_of(image, layout, strided):
    """The image with a further axis for each window, and the letters of all its axes, with capitals for those."""
    spatial = [letter for letter in layout if letter in WINDOWS]
    for letter in spatial:
        stride, dilation = (STRIDES[letter], DILATIONS[letter]) if strided else (1, 1)
        axis = layout.index(letter)
        image = sliding_window_view(image, (WINDOWS[letter] - 1) * dilation + 1, axis)[..., ::dilation]
        image = image.take(range(0, image.shape[axis], stride), axis)
    steps = [
        f"dense<{[table[letter] for letter in spatial]}> : tensor<{len(spatial)}xi64>" for table in (STRIDES, DILATIONS)
    ]
    return image, layout + "".join(spatial).upper(), "{{strides = {}, dilations = {}}}".format(*steps) * strided


def convolution(name):
    rank, layout, kernel = re.search(r"(\d)d(?:_([a-z]+)_([a-z]+))?", name).groups()
    strided = layout is not None
    layout, kernel = layout or "dhw"[-int(rank) :], kernel or "dhw"[-int(rank) :]
    image = integers(*[SIZES[letter] for letter in layout], type=np.int8)
    weights = integers(*[WINDOWS.get(letter, SIZES[letter]) for letter in kernel], type=np.int8)
    zeros = [np.int32(3), np.int32(-2)] * name.endswith("_q")
    lhs, rhs = (array.astype(np.int32) - zero for array, zero in zip((image, weights), zeros or (0, 0), strict=True))
    windows, axes, attributes = windows_of(lhs, layout, strided)
    result = layout + "m" * ("m" in kernel) if "depthwise" in name else layout.replace("c", "f")
    total = np.einsum(f"{axes},{re.sub('[dhw]', lambda m: m[0].upper(), kernel)}->{result}", windows, rhs)
    output = integers(*total.shape)
    return attributes, [image, weights, *zeros], output, output + total


def pooling(name):
    _, layout, kind = name.split("_", 2)
    image, view = integers(*[SIZES[letter] for letter in layout]), unsigned if "unsigned" in kind else np.asarray
    windows, axes, attributes = windows_of(view(image), layout, True)
    combine = {"sum": np.add, "max": np.maximum, "min": np.minimum}[kind[:3]]
    pooled = combine.reduce(windows, tuple(range(len(layout), len(axes))), windows.dtype)
    output = integers(*pooled.shape)
    return (
        attributes,
        [image, integers(*windows.shape[len(layout) :])],
        output,
        combine(view(output), pooled).view(np.int32),
    )


def product(name, formula, attributes=""):
    lhs, rhs = (integers(*[SIZES[letter] for letter in axes], type=np.int8) for axes in re.split(",|->", formula)[:2])
    zeros = [np.int32(3), np.int32(-2)] * name.startswith("quantized")
    wide = [array.view(np.uint8) if "unsigned" in attributes else array for array in (lhs, rhs)]
    total = np.einsum(
        formula, *[array.astype(np.int32) - zero for array, zero in zip(wide, zeros or (0, 0), strict=True)]
    )
    output = integers(*total.shape)
    return attributes, [lhs, rhs, *zeros], output, output + total


def random_fill():
    rows, columns = np.indices((3, 4), np.int32)
    state = (columns + ((rows + 5) * 1103515245 + 12345)) * 1103515245 + 12345
    return (
        "",
        [np.float64(-1), np.float64(3), np.int32(5)],
        floats(3, 4),
        (state + 2147483647.0) * 4 * 2.3283064e-10 - 1,
    )


def case(name):
    """What follows the op's name, its inputs, its output, and what the output should become."""
    x, y, output, i, j = floats(3, 4), floats(3, 4), floats(3, 4), integers(3, 4), integers(3, 4) | 1
    if name in POINTWISE:
        inputs = [x, y][: REGULAR[name].arity - 1]
        return "", inputs, output, POINTWISE[name](*inputs)
    if formula := PRODUCTS.get(name.removeprefix("quantized_")):
        return product(name, formula)
    if "conv" in name or "pooling" in name:
        return convolution(name) if "conv" in name else pooling(name)
    maps = ", ".join(f"affine_map<(m, f, k) -> ({axes})>" for axes in ("k, m", "f, k", "m, f"))
    return {
        "copy": ("", [i], output, i),
        "fill": ("", [np.float32(2)], output, np.full((3, 4), 2)),
        "fill_rng_2d": random_fill(),
        "select": ("", [i > 0, x, y], output, np.where(i > 0, x, y)),
        "div_unsigned": ("", [i, j], i * 0, (unsigned(i) // unsigned(j)).view(np.int32)),
        "elementwise": ("kind=#linalg.elementwise_kind<sub>", [x, y], output, x - y),
        "contract": product(name, "km,fk->mf", f"indexing_maps = [{maps}] {{cast = #linalg.type_fn<cast_unsigned>}}"),
        "map": ("{ arith.subf }", [x, y], output, x - y),
        "reduce": ("{ arith.addi } {} dimensions = [0]", [i], j[0], j[0] + i.sum(0)),
        "transpose": ("{} permutation = [1, 0]", [x], floats(4, 3), x.T),
        "broadcast": ("{} dimensions = [0]", [x[0]], output, np.tile(x[0], (3, 1))),
        "softmax": ("dimension(0)", [x], output, np.exp(x) / np.exp(x).sum(0)),
    }[name]


NAMES = sorted({*REGULAR, *PRODUCTS, *"copy fill elementwise contract map reduce transpose broadcast softmax".split()})
CASES = {name: case(name) for name in NAMES}


def type_of(value):
    element = TYPES[value.dtype.name]
    return f"memref<{'?x' * value.ndim}{element}>" if isinstance(value, np.ndarray) else element


def function(name):
    form, inputs, output, _ = CASES[name]
    types = [type_of(value) for value in inputs]
    names = [f"%in{position}" for position in range(len(inputs))]
    clauses = f"ins({', '.join(names)} : {', '.join(types)}) outs(%out : {type_of(np.asarray(output))})"
    op = form.replace("{}", clauses) if "{}" in form else f"{form} {clauses}"
    arguments = "".join(f"{argument}: {type}, " for argument, type in zip(names, types, strict=True))
    return f"func.func @run_{name}({arguments}%out: {type_of(np.asarray(output))}) {{ linalg.{name} {op} \n return }}"


@cache
def compiled(lowering, threads):
    module = pyopt.parse("\n".join(map(function, NAMES)))
    pyopt.run_pipeline(module, f"linalg-decompose-ops,convert-linalg-to-{lowering}")
    assert "linalg." not in str(module)
    return pyopt.compile(module, opt_level=0, threads=threads)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("lowering", "threads"),
    [
        ("loops", 1),
        ("affine-loops", 1),
        ("parallel-loops", 1),
        ("parallel-loops", 2),
        ("parallel-loops{parallel-reductions}", 2),
    ],
)
def test_named_op(name, lowering, threads):
    _, inputs, output, expected = CASES[name]
    output = np.array(output)
    compiled(lowering, threads)[f"run_{name}"](*inputs, output)
    np.testing.assert_allclose(output, expected, rtol=1e-5)


@pytest.mark.parametrize("threads", [1, 2])
def test_work_large_enough_for_threads(threads):
    lhs, rhs, vector = integers(200, 300), integers(300, 100), integers(3_000_000)
    matrix, total = np.zeros((200, 100), np.int32), np.array(5, np.int32)
    module = pyopt.compile(
        """func.func @both(%a: memref<?x?xi32>, %b: memref<?x?xi32>, %c: memref<?x?xi32>,
                           %v: memref<?xi32>, %s: memref<i32>) {
          linalg.matmul ins(%a, %b : memref<?x?xi32>, memref<?x?xi32>) outs(%c : memref<?x?xi32>)
          linalg.dot ins(%v, %v : memref<?xi32>, memref<?xi32>) outs(%s : memref<i32>)
          return
        }""",
        threads=threads,
    )
    module.both(lhs, rhs, matrix, vector, total)
    np.testing.assert_array_equal(matrix, lhs @ rhs)
    assert total == 5 + vector @ vector
