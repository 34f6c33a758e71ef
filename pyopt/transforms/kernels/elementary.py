"""`--linalg-approximate-math`: exp, log, erf and their kin as arithmetic without branches, which runs in vectors.

The polynomials are weighted minimax fits, lowest degree first. `docs/models.md` states the error of each function.
"""

from __future__ import annotations

from collections.abc import Callable
from math import factorial, inf, log, nan, sqrt

from pyopt.dialects import arith, linalg, math
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import FloatAttr
from pyopt.ir.core import Op
from pyopt.ir.shaped import DYNAMIC, size_product
from pyopt.ir.types import F32, F64, I32, I64, FloatType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.arith.terms import Formula, Term

# For fewer elements, the C library's functions are as good.
_LEAST_ELEMENTS = 256
# log(2), as a number whose small multiples are exact, and the rest.
_LOG2_HEAD = 0.693359375
_LOG2_TAIL = log(2) - _LOG2_HEAD

# (exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2.
_EXP = (0.5, 0.16666518, 0.041666206, 0.008368908, 0.0013950522)
# (log(1 + r) - r + r^2 / 2) / r^3, for 1 + r between sqrt(1/2) and sqrt(2).
_LOG = (0.33333316, -0.2500081, 0.20002297, -0.16624501, 0.14180912, -0.13129024, 0.12883796, -0.078615576)
# (tanh(x) / x - 1) / x^2 in x^2, for |x| <= 0.625.
_TANH = (-0.33333284, 0.13331491, -0.053743497, 0.020650579, -0.005717037)
# erf(x) / x - 1 in x^2, for |x| <= 1.
_ERF = (0.12837917, -0.37612626, 0.112836, -0.026854444, 0.005189535, -0.0008020841, 7.889119e-05)
# The eighth root of erfc(1 + r), for r from 0 to 3.
_ERFC = (0.7935802, -0.26177967, -0.040447284, 0.018660203, 0.0027536491, -0.0014902947, 0.00010723942, 8.473543e-06)


class _Contracting(Formula):
    """A product may be fused with a sum, but nothing may be regrouped."""

    def emit(self, op: Op) -> Term:
        if isinstance(op, arith.AddF | arith.SubF | arith.MulF):
            op.fastmath |= {"contract"}
        return super().emit(op)


def _at_most(x: Term, bound: float) -> Term:
    """A NaN stays one."""
    return x.unless(x > bound, bound)


def _layout(type: Type) -> tuple[Type, int, int]:
    """The integer type of a float's bits, the bits of its fraction, and the bias of its exponent."""
    return (I32, 23, 127) if type is F32 else (I64, 52, 1023)


def _nearest_power(x: Term) -> tuple[Term, Term]:
    """x / log(2), rounded: as a float and as an integer. Adding a large number leaves that in the lowest bits."""
    word, fraction, _ = _layout(x.type)
    large = x.like(1.5 * 2**fraction)
    shifted = x * (1 / log(2)) + large
    return shifted - large, shifted.cast(arith.Bitcast, word).apply(arith.SubI, large.cast(arith.Bitcast, word))


def _two_to(exponent: Term, type: Type) -> Term:
    _, fraction, bias = _layout(type)
    return exponent.apply(arith.AddI, bias).apply(arith.ShLI, fraction).cast(arith.Bitcast, type)


def _split(x: Term) -> tuple[Term, Term]:
    """m and e with x = m * 2^e and sqrt(1/2) <= m < sqrt(2), for a positive normal number."""
    type = x.type
    word, fraction, _ = _layout(type)
    bits = x.cast(arith.Bitcast, word)
    exponent = bits.apply(arith.SubI, x.like(sqrt(0.5)).cast(arith.Bitcast, word)).apply(arith.ShRSI, fraction)
    mantissa = bits.apply(arith.SubI, exponent.apply(arith.ShLI, fraction))
    return mantissa.cast(arith.Bitcast, type), exponent.cast(arith.SIToFP, type)


def _exp_parts(x: Term) -> tuple[Term, Term]:
    """m and the integer e with exp(x) = m * 2^e."""
    power, exponent = _nearest_power(x)
    r = x - power * _LOG2_HEAD - power * _LOG2_TAIL
    return r.polynomial(_EXP) * (r * r) + r + 1, exponent


def _exp(x: Term) -> Term:
    # Masked attention scores come here in numbers, and processors are slow to underflow.
    vanishes = x.test("olt", -104)
    mantissa, exponent = _exp_parts(_at_most(x, 89).unless(vanishes, 0))
    # In two steps, so that results overflow and underflow as they should.
    half = exponent.apply(arith.ShRSI, 1)
    return (mantissa * _two_to(half, F32) * _two_to(exponent.apply(arith.SubI, half), F32)).unless(vanishes, 0)


def _with_special_logs(result: Term, x: Term) -> Term:
    return result.unless(x.test("oeq", inf), inf).unless(x.test("oeq", 0), -inf).unless(x.test("ult", 0), nan)


def _log(x: Term) -> Term:
    is_subnormal = x.test("olt", 2.0**-126)
    mantissa, power = _split(x.unless(is_subnormal, x * 2.0**23))
    r, power = mantissa - 1, power.unless(is_subnormal, power - 23)
    small = (r.polynomial(_LOG) * r - 0.5) * (r * r) + power * _LOG2_TAIL
    return _with_special_logs(small + r + power * _LOG2_HEAD, x)


def _tanh(x: Term) -> Term:
    size, square = _at_most(abs(x), 10), x * x
    mantissa, exponent = _exp_parts(size + size)
    far = x.like(1) - x.like(2) / (mantissa * _two_to(exponent, F32) + 1)
    near = square.polynomial(_TANH) * square * size + size
    return far.unless(size.test("olt", 0.625), near).apply(math.CopySign, x)


def _erf(x: Term) -> Term:
    size = _at_most(abs(x), 4)
    rest = (size - 1).polynomial(_ERFC)
    for _ in range(3):
        rest *= rest
    near = (x * x).polynomial(_ERF) * size + size
    return (x.like(1) - rest).unless(size.test("olt", 1), near).apply(math.CopySign, x)


def _wide(x: Term) -> Term:
    return x.cast(arith.ExtF, F64)


def _narrow(x: Term) -> Term:
    return x.cast(arith.TruncF, F32)


def _wide_log(x: Term) -> Term:
    """Of an f64, to about 40 bits."""
    mantissa, power = _split(x)
    ratio = (mantissa - 1) / (mantissa + 1)
    logarithm = (ratio * ratio).polynomial([2 / odd for odd in range(1, 15, 2)]) * ratio + power * log(2)
    return _with_special_logs(logarithm, x)


def _wide_exp(x: Term) -> Term:
    """Of an f64, to about 36 bits, within and a little beyond the range of f32."""
    x = _at_most(x, 200).unless(x.test("olt", -200), -200)
    power, exponent = _nearest_power(x)
    return (x - power * log(2)).polynomial([1 / factorial(n) for n in range(10)]) * _two_to(exponent, F64)


def _log1p(x: Term) -> Term:
    return _narrow(_wide_log(_wide(x) + 1)).unless(abs(x).test("olt", 2.0**-25), x)


def _expm1(x: Term) -> Term:
    return _narrow(_wide_exp(_wide(x)) - 1).unless(abs(x).test("olt", 2.0**-25), x)


def _pow(x: Term, y: Term) -> Term:
    """exp(y log |x|) in double precision, with the special cases of C."""
    known = constant_of(y.value)
    if isinstance(known, FloatAttr) and known.value in (2, 3):
        return x * x if known.value == 2 else x * x * x
    scaled = _wide_exp(_wide_log(_wide(abs(x))) * _wide(y))
    result = _narrow(scaled).unless(abs(x).test("oeq", 1), 1)

    def is_fraction(number: Term) -> Term:
        return number.apply(math.Floor).test("une", number)

    result = result.unless(is_fraction(y * 0.5).unless(is_fraction(y), 0), result.apply(math.CopySign, x))
    is_negative = x.test("olt", 0).apply(arith.AndI, x.test("one", -inf))
    return result.unless(is_negative.apply(arith.AndI, is_fraction(y)), nan).unless(y.test("oeq", 0), 1)


_FUNCTIONS: dict[type[Op], Callable[..., Term]] = {
    math.Erf: _erf,
    math.Exp: _exp,
    math.Exp2: lambda x: _narrow(_wide_exp(_wide(x) * log(2))),
    math.ExpM1: _expm1,
    math.Log: _log,
    math.Log10: lambda x: _narrow(_wide_log(_wide(x)) * (1 / log(10))),
    math.Log1p: _log1p,
    math.Log2: lambda x: _narrow(_wide_log(_wide(x)) * (1 / log(2))),
    math.PowF: _pow,
    math.Tanh: _tanh,
}


@declare_pass("linalg-approximate-math", title="LinalgApproximateMath")
def approximate_math(root: Op) -> None:
    """In Linalg ops, compute exp, log, tanh, erf and their kin, up to f32, by polynomials that vectorize."""
    for op in root.find_all(linalg.StructuredOp):
        if DYNAMIC != size_product(op.static_trip_counts()) < _LEAST_ELEMENTS:
            continue
        for inner in op.payload.without_terminator():
            approximate(inner)


def approximate(op: Op) -> None:
    """Replace `op` by arithmetic, if it is one of these functions on a scalar of up to 32 bits."""
    if not (function := _FUNCTIONS.get(op.__class__)):
        return
    b, type = Rewriter.preceding(op), op.results[0].type
    operands = [_Contracting(b).term(value) for value in op.operands]
    if type is F32:
        b.replace(op, function(*operands).value)
    elif isinstance(type, FloatType) and type.name in ("f16", "bf16"):
        b.replace(op, function(*[each.cast(arith.ExtF, F32) for each in operands]).cast(arith.TruncF, type).value)
