"""The passes that rewrite arithmetic, run against the ops that they replace or against Python."""

import cmath
import math
from itertools import product

import numpy
import pytest

import pyopt
from pyopt.ir.diagnostics import reporting_to

HALVES = [0, 1, 5, -1, 2**31 - 1, -(2**31)]


def compiled(text, pipeline):
    with reporting_to(lambda warning: None):
        return pyopt.compile(pyopt.run_pipeline(pyopt.parse(text), pipeline), opt_level=0)["f"]


def on_halves(body):
    """A function of two wide integers, which come and go in halves."""
    joined = "".join(
        f"""%{x}l = arith.extui %{x}0 : i32 to i64  %{x}h = arith.extsi %{x}1 : i32 to i64
        %{x}s = arith.shli %{x}h, %half : i64  %{x} = arith.ori %{x}s, %{x}l : i64 """
        for x in "ab"
    )
    return f"""func.func @f(%a0: i32, %a1: i32, %b0: i32, %b1: i32) -> (i32, i32) {{
        %half = arith.constant 32 : i64  {joined} {body}
        %top = arith.shrui %r, %half : i64
        %low = arith.trunci %r : i64 to i32  %high = arith.trunci %top : i64 to i32
        return %low, %high : i32, i32 }}"""


@pytest.mark.parametrize("name", ["addi", "subi", "muli", "xori", "maxsi", "minui", "shli", "shrui", "shrsi"])
def test_wide_integers(name):
    text = on_halves(f"%r = arith.{name} %a, %b : i64")
    emulated, native = compiled(text, "arith-emulate-wide-int"), compiled(text, "cse")
    others = [(amount, 0) for amount in (0, 1, 31, 32, 33, 63)] if name.startswith("sh") else product(HALVES, HALVES)
    for a, b in product(product(HALVES, HALVES), list(others)):
        assert emulated(*a, *b) == native(*a, *b), (a, b)


def test_wide_integers_through_floats():
    text = on_halves("%x = arith.sitofp %a : i64 to f64  %r = arith.fptosi %x : f64 to i64")
    emulated = compiled(text, "arith-emulate-wide-int")
    for halves in product(HALVES, (0, 1, -1, -77)):
        assert tuple(emulated(*halves, 0, 0)) == halves


@pytest.mark.parametrize("name", ["cos", "exp", "log", "sin", "sqrt", "tan", "tanh", "expm1", "log1p", "rsqrt"])
def test_complex_functions(name):
    others = {
        "expm1": lambda z: cmath.exp(z) - 1,
        "log1p": lambda z: cmath.log(z + 1),
        "rsqrt": lambda z: 1 / cmath.sqrt(z),
    }
    text = f"""func.func @f(%x: f64, %y: f64) -> (f64, f64) {{
        %z = complex.create %x, %y : complex<f64>  %w = complex.{name} %z : complex<f64>
        %re = complex.re %w : complex<f64>  %im = complex.im %w : complex<f64>
        return %re, %im : f64, f64 }}"""
    function, expected = compiled(text, "convert-complex-to-standard"), others.get(name) or getattr(cmath, name)
    for x, y in product((-2.5, 0.25, 3.0), (-1.5, 0.5, 4.0)):
        assert complex(*function(x, y)) == pytest.approx(expected(complex(x, y)), rel=1e-12)


@pytest.mark.parametrize("name", ["cosh", "sinh", "tan", "tanh", "asinh", "ceil", "exp2", "roundeven"])
def test_expanded_functions(name):
    text = f"func.func @f(%x: f32) -> f32 {{ %y = math.{name} %x : f32  return %y : f32 }}"
    function, expected = compiled(text, "math-expand-ops"), round if name == "roundeven" else getattr(math, name)
    for x in (-2.5, -0.75, 0.5, 1.5, 3.25):
        assert function(x) == pytest.approx(expected(x), rel=1e-5)


@pytest.mark.parametrize("pipeline", ["convert-math-to-funcs{convert-ctlz}", "math-expand-ops"])
def test_leading_zeros(pipeline):
    function = compiled("func.func @f(%x: i16) -> i16 { %y = math.ctlz %x : i16  return %y : i16 }", pipeline)
    assert [function(x) for x in (0, 1, 255, 256, -1)] == [16, 15, 8, 7, 0]


def test_powers_by_functions():
    text = """func.func @f(%a: i32, %x: f64, %n: i32) -> (i32, f64) {
        %i = math.ipowi %a, %n : i32  %y = math.fpowi %x, %n : f64, i32
        return %i, %y : i32, f64 }"""
    function = compiled(text, "convert-math-to-funcs")
    for base, exponent in product((-3, -1, 1, 2), range(-3, 8)):
        power = float(base) ** exponent
        assert tuple(function(base, float(base), exponent)) == (int(power), pytest.approx(power))


def test_every_four_bit_float_is_extended():
    text = """func.func @f(%code: i8) -> f32 {
        %bits = arith.trunci %code : i8 to i4  %x = arith.bitcast %bits : i4 to f4E2M1FN
        %y = arith.extf %x : f4E2M1FN to f32  return %y : f32 }"""
    function, sizes = compiled(text, "arith-expand{include-f4e2m1}"), numpy.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    assert [function(code) for code in range(16)] == [*sizes, *-sizes]
