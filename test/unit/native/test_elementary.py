"""The vector forms of exp and its kin keep the error bounds of docs/models.md, and C's special cases."""

import math

import numpy as np
import pytest

import pyopt

SPECIAL = [0.0, 1e-45, 1e-39, 0.5, 1.0, 2.0, 2.5, 3.0, 88.7, 88.8, 103.9, 104.1, 2.0**24 + 2, 3e38, np.inf, np.nan]
SPECIAL = np.array([sign * number for number in SPECIAL for sign in (1, -1)], np.float32)
# The exact function, and the most units in the last place by which a result may be off.
FUNCTIONS = {
    "exp": (np.exp, 1.5),
    "log": (np.log, 1.5),
    "tanh": (np.tanh, 2),
    "erf": (np.vectorize(math.erf), 2),
    **{name: (getattr(np, name), 1) for name in ("exp2", "expm1", "log2", "log10", "log1p")},
    "rsqrt": (lambda x: 1 / np.sqrt(x), 1.5),
}


def compiled(body, fast_math, element="f32"):
    type = f"tensor<?x{element}>"
    text = f"func.func @f(%x: {type}, %y: {type}) -> {type} {{ {body} : {type}  return %r : {type} }}"
    return pyopt.compile(text, threads=1, fast_math=fast_math).f


def assert_within(ulps, actual, exact):
    rounded = exact.astype(actual.dtype)
    is_finite = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~is_finite], rounded[~is_finite])
    actual, exact, rounded = actual[is_finite], exact[is_finite], rounded[is_finite]
    assert (np.signbit(actual) == np.signbit(rounded)).all()
    assert (np.abs(actual - exact) / np.spacing(np.abs(rounded)).astype(float)).max() <= ulps


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("fast_math", [False, True])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_floats_of_every_size(name, fast_math):
    x = np.concatenate([SPECIAL, np.arange(0, 1 << 32, 2503).astype(np.uint32).view(np.float32)])
    exact, ulps = FUNCTIONS[name]
    assert_within(ulps, compiled(f"%r = math.{name} %x", fast_math)(x, x), exact(x.astype(float)))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_half(name):
    x = np.arange(1 << 16).astype(np.uint16).view(np.float16)
    exact, _ = FUNCTIONS[name]
    assert_within(
        1.5 if name == "rsqrt" else 1, compiled(f"%r = math.{name} %x", True, "f16")(x, x), exact(x.astype(float))
    )


@pytest.mark.parametrize("fast_math", [False, True])
def test_powers(fast_math):
    rng = np.random.default_rng(0)
    bases = np.concatenate([rng.integers(0, 1 << 31, 10**5, np.uint32).view(np.float32), rng.uniform(0.9, 1.1, 10**5)])
    exponents = rng.uniform(-110, 95, len(bases)) / np.log(bases)
    x = np.concatenate([np.repeat(SPECIAL, len(SPECIAL)), bases, -bases]).astype(np.float32)
    y = np.concatenate([np.tile(SPECIAL, len(SPECIAL)), exponents, exponents.round()]).astype(np.float32)
    assert_within(1, compiled("%r = math.powf %x, %y", fast_math)(x, y), np.power(x.astype(float), y.astype(float)))
