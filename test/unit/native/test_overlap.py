"""Buffers that overlap only at run time give what plain loops give, at any level and on any number of threads."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyopt

STRIDED = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
ROWS = "memref<?x?xi32, strided<[?, 1], offset: ?>>"
KERNELS = {
    "matmul": (ROWS, "linalg.matmul ins(%a, %b : T, T) outs(%c : T)"),
    "strided_matmul": (STRIDED, "linalg.matmul ins(%a, %b : T, T) outs(%c : T)"),
    "add": (STRIDED, "linalg.add ins(%a, %b : T, T) outs(%c : T)"),
    "transpose": (STRIDED, "linalg.transpose ins(%a : T) outs(%c : T) permutation = [1, 0]"),
}


@cache
def compiled(name):
    """The plain loops, which no analysis touches, and then the program at both ends of the range of settings."""
    type, op = KERNELS[name]
    text = f"func.func @f(%a: T, %b: T, %c: T) {{ {op} return }}".replace("T", type)
    loops = pyopt.run_pipeline(pyopt.parse(text), "convert-linalg-to-loops")
    return [pyopt.compile(*arguments).f for arguments in [(loops, 1, 1), (text, 0, 1), (text, 3, 2)]]


def check(name, size, places):
    """Each place is where an operand starts in one array, and its strides."""
    start = np.random.default_rng(0).integers(-9, 9, 8 * size * size + 8, dtype=np.int32)
    results = []
    for function in compiled(name):
        memory = start.copy()
        function(*[np.ndarray((size, size), np.int32, memory, 4 * at, (4 * row, 4 * step)) for at, row, step in places])
        results.append(memory)
    np.testing.assert_array_equal(results[1], results[0])
    np.testing.assert_array_equal(results[2], results[0])


@pytest.mark.parametrize("name", KERNELS)
@settings(max_examples=150)
@given(data=st.data(), size=st.integers(1, 9))
def test_any_strides(name, data, size):
    strides = st.sampled_from([0, 1, -1, 2, size, -size, size - 1])
    steps = st.just(1) if KERNELS[name][0] == ROWS else strides
    place = st.tuples(st.integers(2 * size * size, 6 * size * size), strides, steps)
    first = data.draw(place)
    check(name, size, [first, *[data.draw(place | st.just(first)) for _ in range(2)]])


@pytest.mark.parametrize(("name", "size"), [("matmul", 130), ("add", 1100), ("transpose", 1100)])
@pytest.mark.parametrize("overlap", ["none", "same", "shifted", "last element", "zero stride"])
def test_at_a_size_for_threads(name, size, overlap):
    area = size * size
    starts = {"same": area, "shifted": area + size + 1, "last element": 2 * area - 1}
    output = starts.get(overlap, 2 * area), 0 if overlap == "zero stride" else size, 1
    check(name, size, [(area, size, 1), (0, size, 1), output])


@pytest.mark.parametrize("level", [0, 3])
def test_an_input_that_a_select_makes_the_output(level):
    text = f"""func.func @f(%a: {ROWS}, %b: {ROWS}, %p: i1) {{
      %s = arith.select %p, %a, %b : {ROWS}
      linalg.matmul ins(%s, %b : {ROWS}, {ROWS}) outs(%a : {ROWS})
      return
    }}"""
    a, b, expected = (np.arange(9, dtype=np.int32).reshape(3, 3) for _ in range(3))
    for i, j, k in itertools.product(range(3), repeat=3):
        expected[i, j] += expected[i, k] * b[k, j]
    pyopt.compile(text, level).f(a, b, True)
    np.testing.assert_array_equal(a, expected)


SUBSCRIPTS = ["", "i", "j", "k", "0", "i, k", "k, j", "j, k", "i, j", "k, k", "i, j, k", "i + k, 0"]


@settings(max_examples=300)
@given(
    subscripts=st.tuples(
        *[st.sampled_from(SUBSCRIPTS)] * 2, st.sampled_from(["i, j", "j, i", "j", "", "j, j", "0, j"])
    ),
    sizes=st.tuples(*[st.sampled_from(["?", "?", "0", "1", "40"])] * 3),
    element=st.sampled_from(["i8", "ui8", "index", "f16", "i1"]),
    yielded=st.sampled_from(["%x", "%y", "%z"]),
)
def test_tiling_takes_any_valid_op(subscripts, sizes, element, yielded):
    extents = dict(zip("ijk", sizes, strict=True))
    a, b, c = ("".join(f"{extents.get(s, '?')}x" for s in each.split(", ") if s) for each in subscripts)
    maps = ", ".join(f"affine_map<(i, j, k) -> ({each})>" for each in subscripts)
    a, b, c = (f"memref<{shape}{element}>" for shape in (a, b, c))
    text = f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) {{
      linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]}}
          ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
      ^bb0(%x: {element}, %y: {element}, %z: {element}):
        linalg.yield {yielded} : {element}
      }}
      return
    }}"""
    try:
        module = pyopt.parse(text)
    except pyopt.CompileError:
        return
    assert "linalg." not in str(pyopt.run_pipeline(module, "lower-to-llvm{optimize threads=2}"))


@pytest.mark.parametrize("sizes", [("?", "0", "?"), ("0", "?", "?"), ("?", "?", "0")])
def test_an_empty_product(sizes):
    a, b, c = (f"memref<{sizes[row]}x{sizes[column]}xf32>" for row, column in [(0, 2), (2, 1), (0, 1)])
    text = f"func.func @f(%a: {a}, %b: {b}, %c: {c}) {{ linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) return }}"
    m, n, k = (int(size.replace("?", "3")) for size in sizes)
    arrays = [np.ones(shape, np.float32) for shape in [(m, k), (k, n), (m, n)]]
    pyopt.compile(text).f(*arrays)
    assert (arrays[2] == 1).all()
