"""Floats of every format keep their bits, and compute as the hardware does."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyopt.support import float_arithmetic as ieee
from pyopt.support.floats import FORMATS


def read_back(format, text):
    return int(text, 16) if text.startswith("0x") else format.from_text(text)


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if format.width <= 8])
def test_every_narrow_float_reads_back(name):
    format = FORMATS[name]
    assert [read_back(format, format.to_text(bits)) for bits in range(1 << format.width)] == [*range(1 << format.width)]


@given(st.sampled_from(["f16", "bf16", "tf32", "f32", "f64", "f80", "f128"]), st.data())
def test_wide_floats_read_back(name, data):
    format = FORMATS[name]
    bits = data.draw(st.integers(0, (1 << format.width) - 1))
    assert read_back(format, format.to_text(bits)) == bits


def test_a_decimal_is_rounded_once():
    # Just above the midpoint of two floats; as a double it is the midpoint, which would round down.
    assert FORMATS["f32"].from_text("1.00000005960464477539062501") == 0x3F800001


OPERATIONS = {
    ieee.add: operator.add,
    ieee.subtract: operator.sub,
    ieee.multiply: operator.mul,
    ieee.divide: operator.truediv,
    ieee.remainder: np.fmod,
}


@given(st.sampled_from(list(OPERATIONS)), st.floats(width=32), st.floats(width=32))
def test_arithmetic_agrees_with_numpy(function, a, b):
    format = FORMATS["f32"]
    with np.errstate(all="ignore"):
        expected = OPERATIONS[function](np.float32(a), np.float32(b))
    actual = function(format, format.from_float(a), format.from_float(b))
    assert format.is_nan(actual) if np.isnan(expected) else actual == expected.view(np.uint32)
