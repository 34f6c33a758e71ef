"""Floats of at most eight bits in native code, against exact arithmetic on their lists of values."""

import math
from bisect import bisect_left

import numpy as np
import pytest

import pyopt
from pyopt.support.floats import FORMATS

NARROW = [name for name, format in FORMATS.items() if format.width <= 8]
SIGNED = [name for name in NARROW if FORMATS[name].sign_bit]


def mapped(name, source, target, body):
    """A function on arrays whose body takes %x and gives %y."""
    return f"""func.func @{name}(%in: memref<?x{source}>, %out: memref<?x{target}>) {{
      linalg.map ins(%in : memref<?x{source}>) outs(%out : memref<?x{target}>) (%x: {source}, %old: {target}) {{
        {body}
        linalg.yield %y : {target}
      }}
      return
    }}"""


def from_byte(name):
    width = FORMATS[name].width
    cast = "bitcast" if width == 8 else "trunci"
    return f"%bits = arith.{cast} %x : i8 to i{width}\n%small = arith.bitcast %bits : i{width} to {name}\n"


def to_byte(name):
    width = FORMATS[name].width
    cast = "bitcast" if width == 8 else "extui"
    return f"\n%code = arith.bitcast %result : {name} to i{width}\n%y = arith.{cast} %code : i{width} to i8"


def run(source, target, body, values, opt_level=0):
    out = np.empty(len(values), {"i8": np.uint8, "f32": np.float32}[target])
    pyopt.compile(mapped("f", source, target, body), opt_level).f(values, out)
    return out


def spelled(numbers):
    """It tells the zeros apart, and makes NaNs equal."""
    return [repr(float(number)) for number in numbers]


def magnitudes(format):
    return [format.to_float(code) for code in range(format.largest + 1)]


def awkward_values(format):
    exact = np.array(magnitudes(format))
    points = np.concatenate([exact, (exact[1:] + exact[:-1]) / 2, exact[-1] * np.array([1.03125, 1.0625, 1.125, 2])])
    near = np.concatenate([points, np.nextafter(points, np.inf), np.nextafter(points, 0), [1e300, 1e-300]])
    return np.concatenate([near, -near])


@pytest.mark.parametrize("name", NARROW)
def test_every_code_widens_exactly(name):
    format = FORMATS[name]
    codes = np.arange(1 << format.width).astype(np.uint8)
    widened = run("i8", "f32", from_byte(name) + f"%y = arith.extf %small : {name} to f32", codes)
    assert spelled(widened) == spelled(format.to_float(int(code)) for code in codes)


@pytest.mark.parametrize("opt_level", [0, 3])
@pytest.mark.parametrize("name", SIGNED)
def test_narrowing_rounds_once_to_the_nearest(name, opt_level):
    format = FORMATS[name]
    values = np.append(awkward_values(format), [np.inf, -np.inf, np.nan])
    codes = run("f64", "i8", f"%result = arith.truncf %x : f64 to {name}" + to_byte(name), values, opt_level)
    assert codes.tolist() == [format.from_float(float(value)) for value in values]


@pytest.mark.parametrize("mode", ["downward", "upward", "toward_zero", "to_nearest_away"])
def test_rounding_modes(mode):
    format = FORMATS["f8E5M2"]
    steps = [*magnitudes(format), 65536.0]

    def rounded(value):
        above = min(bisect_left(steps, abs(value)), len(steps) - 1)
        below = above if steps[above] == abs(value) < steps[-1] else above - 1
        is_outwards = mode == ("upward" if value > 0 else "downward")
        if mode == "to_nearest_away":
            is_outwards = 2 * abs(value) >= steps[below] + steps[above]
        magnitude = steps[above if is_outwards else below]
        return math.copysign(math.inf if magnitude == steps[-1] else magnitude, value)

    values = awkward_values(format)
    codes = run("f64", "i8", f"%result = arith.truncf %x {mode} : f64 to f8E5M2" + to_byte("f8E5M2"), values)
    assert spelled(format.to_float(int(code)) for code in codes) == spelled(map(rounded, values))


@pytest.mark.parametrize(
    ("op", "reference"),
    [
        ("arith.mulf %small, %small", lambda x: x * x),
        ("math.fma %small, %small, %small", lambda x: x * x + x),
        ("math.sqrt %small", math.sqrt),
    ],
)
def test_arithmetic_is_rounded_to_the_type(op, reference):
    format, codes = FORMATS["f8E4M3FN"], np.arange(127, dtype=np.uint8)
    results = run("i8", "i8", from_byte("f8E4M3FN") + f"%result = {op} : f8E4M3FN" + to_byte("f8E4M3FN"), codes)
    assert results.tolist() == [format.from_float(reference(format.to_float(int(code)))) for code in codes]


def test_vectors_integers_and_other_widths():
    compiled = pyopt.compile("""func.func @f(%n: i32) -> (i32, f32) {
      %all = vector.broadcast %n : i32 to vector<2x3xi32>
      %small = arith.sitofp %all : vector<2x3xi32> to vector<2x3xf8E5M2>
      %one = vector.extract %small[1, 2] : f8E5M2 from vector<2x3xf8E5M2>
      %whole = arith.fptosi %one : f8E5M2 to i32
      %huge = arith.extf %one : f8E5M2 to f128
      %tiny = arith.truncf %huge : f128 to f6E3M2FN
      %half = arith.extf %tiny : f6E3M2FN to f16
      %single = arith.extf %half : f16 to f32
      return %whole, %single : i32, f32
    }""")
    assert [compiled.f(n) for n in (23, -100)] == [(24, 24.0), (-96, -28.0)]
