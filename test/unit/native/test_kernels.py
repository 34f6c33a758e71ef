"""Tiled kernels give the very bits that plain loops do, at any size and on any number of threads."""

from functools import cache

import numpy as np
import pytest

import pyopt

MAPS = """indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (j, k)>,
    affine_map<(i, j, k) -> (i, j)>]"""
# The op, the element types, and the shapes of its operands for sizes m, n and k.
KERNELS = {
    "matmul": ("linalg.matmul", "f32 f32 f32", lambda m, n, k: [(m, k), (k, n), (m, n)]),
    "transposed": (f"linalg.matmul {MAPS}", "f64 f64 f64", lambda m, n, k: [(k, m), (n, k), (m, n)]),
    "widening": ("linalg.matmul", "i8 i8 i32", lambda m, n, k: [(m, k), (k, n), (m, n)]),
    "batched": ("linalg.batch_matmul", "f32 f32 f32", lambda m, n, k: [(2, m, k), (2, k, n), (2, m, n)]),
    "conv": ("linalg.conv_2d_nhwc_hwcf", "f32 f32 f32", lambda m, n, k: [(2, 4, m + 1, k), (3, 2, k, n), (2, 2, m, n)]),
}
DTYPES = {"f32": np.float32, "f64": np.float64, "i8": np.int8, "i32": np.int32}


@cache
def compiled(name, opt_level, threads):
    op, elements, shapes = KERNELS[name]
    a, b, c = (f"memref<{'?x' * len(s)}{e}>" for s, e in zip(shapes(1, 1, 1), elements.split(), strict=True))
    text = f"func.func @f(%a: {a}, %b: {b}, %c: {c}) {{ {op} ins(%a, %b : {a}, {b}) outs(%c : {c})  return }}"
    return pyopt.compile(text, opt_level, threads).f


@pytest.mark.parametrize("sizes", [(1, 1, 1), (0, 5, 3), (5, 3, 0), (7, 65, 9), (101, 130, 300)], ids=str)
@pytest.mark.parametrize("name", KERNELS)
def test_tiles_match_plain_loops(name, sizes):
    _, elements, shapes = KERNELS[name]
    rng = np.random.default_rng(0)
    a, b, start = (
        (rng.random(shape) * 200 - 100).astype(DTYPES[element])
        for shape, element in zip(shapes(*sizes), elements.split(), strict=True)
    )
    plain, tiled = start.copy(), start.copy()
    compiled(name, 1, 1)(a, b, plain)
    compiled(name, 3, 2)(a, b, tiled)
    np.testing.assert_array_equal(tiled, plain)
    assert 0 in sizes or (plain != start).any()


@pytest.mark.parametrize("shape", ["0x0x0", "?x?x0", "0x?x?", "?x0x?", "1x1x1", "?x1x?", "1x?x1", "100000x1x0"])
def test_degenerate_contractions_compile_and_run(shape):
    m, k, n = shape.split("x")
    types = [f"memref<{rows}x{columns}xf32>" for rows, columns in ((m, k), (k, n), (m, n))]
    compiled = pyopt.compile(f"""func.func @f(%a: {types[0]}, %b: {types[1]}, %c: {types[2]}) {{
      linalg.matmul ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]})
      return
    }}""")
    m, k, n = (int(size.replace("?", "5")) for size in (m, k, n))
    c = np.ones((m, n), np.float32)
    compiled.f(np.ones((m, k), np.float32), np.ones((k, n), np.float32), c)
    assert (c == k + 1).all()
