"""The ops of tm_tensor give NumPy's results, on tensors and on buffers, at sizes that are known only at run time."""

import numpy as np
import pytest

import pyopt

RNG = np.random.default_rng(0)
SHAPES = [(0, 3), (3, 0), (1, 1), (7, 33), (300, 257)]
pytestmark = pytest.mark.parametrize("kind", ["tensor", "memref"])


def compiled(kind, head, inputs, outputs, body=""):
    """A function from the inputs and outputs to the new outputs."""
    types = [f"{kind}<{each}>" for each in (*inputs, *outputs)]
    names, count = [f"%a{number}" for number in range(len(types))], len(inputs)
    written = ", ".join(types[count:])
    text = f"tm_tensor.{head} " + f"ins({', '.join(names[:count])} : {', '.join(types[:count])}) " * bool(inputs)
    text += f"outs({', '.join(names[count:])} : {written}) {body}"
    if kind == "tensor":
        results = ", ".join(f"%r#{number}" for number in range(len(outputs)))
        text = f"%r:{len(outputs)} = {text} -> {written}\nreturn {results} : {written}"
    else:
        text += f"\nreturn {', '.join(names[count:])} : {written}"
    signature = ", ".join(map(": ".join, zip(names, types, strict=True)))
    function = pyopt.compile(f"func.func @f({signature}) -> ({written}) {{\n{text}\n}}", threads=2).f
    return lambda *arrays: function(*[np.array(each) for each in arrays])


def body(arguments, op, type):
    return f"{{ ^bb0({arguments}): %v = {op}\ntm_tensor.yield %v : {type} }}"


@pytest.mark.parametrize("inclusive", ["true", "false"])
@pytest.mark.parametrize("dim", [0, 1])
def test_scan(kind, dim, inclusive):
    subtract = body("%x: i64, %y: i64", "arith.subi %x, %y : i64", "i64")
    scan = compiled(kind, f"scan dimension({dim}) inclusive({inclusive})", ["?x?xi64"], ["?x?xi64", "?xi64"], subtract)
    for shape in SHAPES:
        x, start = RNG.integers(99, size=shape), RNG.integers(99, size=shape[1 - dim])
        terms = x if inclusive == "true" else np.delete(np.insert(x, 0, start, dim), -1, dim)
        totals, last = scan(x, np.zeros_like(x), start)
        assert np.array_equal(totals, np.subtract.accumulate(terms, dim))
        assert np.array_equal(last, totals.take(-1, dim) if shape[dim] else start)
    with pytest.raises(ValueError, match=r"sizes of the operands of 'tm_tensor.scan' differ"):
        scan(x, x[1:], start)


@pytest.mark.parametrize(("dim", "predicate"), [(0, "ole"), (1, "olt"), (1, "oge")])
def test_sort_is_stable(kind, dim, predicate):
    compare = body("%x: f64, %y: f64, %i: i64, %j: i64", f"arith.cmpf {predicate}, %x, %y : f64", "i1")
    sort = compiled(kind, f"sort dimension({dim})", [], ["?x?xf64", "?x?xi64"], compare)
    for shape in SHAPES:
        x = RNG.integers(20, size=shape).astype(float)
        values, order = sort(x, np.indices(shape)[dim])
        assert np.array_equal(order, np.argsort(-x if predicate == "oge" else x, dim, "stable"))
        assert np.array_equal(values, np.take_along_axis(x, order, dim))


def test_topk(kind):
    compare = body("%x: f64, %y: f64", "arith.cmpf ogt, %x, %y : f64", "i1")
    best = compiled(kind, "topk dimension(1)", ["?x?xf64"], ["?x?xf64", "?x?xi64"], compare)
    x = RNG.integers(20, size=(9, 50)).astype(float)
    values, order = best(x, np.full((9, 4), -np.inf), np.full((9, 4), 99))
    assert np.array_equal(order, np.argsort(-x, 1, "stable")[:, :4])
    assert np.array_equal(values, np.take_along_axis(x, order, 1))


def test_scatter(kind):
    subtract = body("%new: i64, %old: i64", "arith.subi %old, %new : i64", "i64")
    head = "scatter {dimension_map = array<i64: 1, 0>} unique_indices(false)"
    scatter = compiled(kind, head, ["?x?x?xi64", "?x2xi64"], ["?x?x?xi64"], subtract)
    updates, starts, expected = (
        RNG.integers(99, size=(40, 2, 3)),
        RNG.integers(4, size=(40, 2)),
        np.ones((4, 5, 3), int),
    )
    actual = scatter(updates, starts, expected)
    for update, (second, first) in zip(updates, starts, strict=True):
        expected[first, second : second + 2] -= update
    assert np.array_equal(actual, expected)
    for wrong in ([4, 0], [0, 4], [-1, 0], [(1 << 63) - 1, 0]):
        with pytest.raises(pyopt.RunError, match="out of bounds"):
            scatter(updates[:1], [wrong], expected)


@pytest.mark.parametrize(("element", "mask"), [("f32", None), ("f32", "f32"), ("f32", "i1"), ("f16", "f16")])
def test_attention(kind, element, mask):
    type, dtype = f"?x?x?x{element}", f"float{element[1:]}"
    attend = compiled(kind, "attention", [type] * 3 + [f"?x?x?x{mask}"] * bool(mask), [type])
    query, key, value = (RNG.normal(size=shape).astype(dtype) for shape in [(3, 37, 20), (3, 70, 20), (3, 70, 9)])
    counts = RNG.random((3, 37, 70)) < (0.8 if mask else 1)
    counts[1, 5] = not mask
    masks = [counts if mask == "i1" else np.where(counts, 0, -np.inf).astype(dtype)] * bool(mask)
    powers = np.exp(query.astype(float) @ key.swapaxes(1, 2) / 20**0.5) * counts
    expected = powers @ value / np.maximum(powers.sum(2, keepdims=True), 1e-99)
    actual = attend(query, key, value, *masks, np.ones((3, 37, 9), dtype))
    np.testing.assert_allclose(actual, expected, atol=8 * np.finfo(dtype).eps)
