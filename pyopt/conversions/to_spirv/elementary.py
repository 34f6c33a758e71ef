"""The elementary functions of f32, to a few ulps everywhere, with C's results at the ends of their domains.

Vulkan promises little of GL's: `sin` to 2⁻¹¹ and only within ±π, `atan` to 4,096 ulps, `tanh` as a quotient of
exponentials that cancel or overflow, and nothing outside a domain. Each of these reduces its argument to a short
range, and sums a Taylor series there.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from math import e, factorial, inf, log, log2, log10, nan, pi, sqrt

from pyopt.dialects import arith, math
from pyopt.ir.core import Op
from pyopt.ir.types import F32, I32
from pyopt.transforms.arith.terms import Term

_SIGN = -(1 << 31)
_FRACTION_BITS, _BIAS = 23, 127
_FRACTION = (1 << _FRACTION_BITS) - 1
#: The first has so few bits that its product with any exponent is exact.
_LN2_HIGH = 355 / 512
_LN2_LOW = log(2) - _LN2_HIGH
#: The bits of 2 / π, from 32 before the point.
_TWO_OVER_PI = (0, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB)
#: Beyond it, 1 is lost beside the square.
_LARGE = 1 << 13
#: Below it, the square is lost beside the number.
_TINY = 2**-25


def is_nan(x: Term) -> Term:
    return x.apply(math.IsNaN)


def with_sign_of(x: Term, magnitude: Term) -> Term:
    """`magnitude`, negated if `x` has its sign set."""
    sign = x.reinterpreted() & -(1 << arith.element_bits(x.type) - 1)
    return (magnitude.reinterpreted() ^ sign).reinterpreted()


def _abs(x: Term) -> Term:
    return x.apply(math.AbsF)


def _sqrt(x: Term) -> Term:
    return x.apply(math.Sqrt).unless(x.equals(0), 0)


def _odd(function: Callable[[Term], Term]) -> Callable[[Term], Term]:
    """Extends a function of positive numbers."""
    return lambda x: with_sign_of(x, function(_abs(x)))


# Exponentials


def _scaled(x: Term, exponent: Term) -> Term:
    """x * 2 ** exponent, in two factors since that power alone may not be finite."""
    whole = exponent.cast(arith.FPToSI, I32)
    half = whole.apply(arith.ShRSI, 1)
    for part in (half, whole - half):
        x = x * (part + _BIAS << _FRACTION_BITS).reinterpreted()
    return x


def _clamped(x: Term, bound: float) -> Term:
    return x.unless(x > bound, bound).unless(x < -bound, -bound)


def _expm1_near_zero(x: Term) -> Term:
    return x + x * x * x.polynomial([1 / factorial(n) for n in range(2, 9)])


def _split_exponent(x: Term) -> tuple[Term, Term]:
    """`rest` and `exponent` with e ** x = (1 + rest) * 2 ** exponent."""
    x = _clamped(x, 110)
    exponent = (x * log2(e)).apply(math.RoundEven)
    return _expm1_near_zero(x - exponent * _LN2_HIGH - exponent * _LN2_LOW), exponent


def _exp(x: Term) -> Term:
    rest, exponent = _split_exponent(x)
    return _scaled(1 + rest, exponent)


def _exp2(x: Term) -> Term:
    x = _clamped(x, 160)
    exponent = x.apply(math.RoundEven)
    return _scaled(1 + _expm1_near_zero((x - exponent) * log(2)), exponent)


def _expm1_of_moderate(x: Term) -> Term:
    rest, exponent = _split_exponent(x)
    power = _scaled(x.like(1), exponent)
    return rest * power + (power - 1)


def _expm1(x: Term) -> Term:
    return _expm1_of_moderate(x).unless(x > 20, _exp(x)).unless(_abs(x) < _TINY, x)


def _half_exp(x: Term) -> Term:
    rest, exponent = _split_exponent(x)
    return _scaled(1 + rest, exponent - 1)


def _sinh(x: Term) -> Term:
    grown = _expm1_of_moderate(x)
    return ((grown + grown / (grown + 1)) * 0.5).unless(x > 10, _half_exp(x))


def _cosh(x: Term) -> Term:
    half = _half_exp(_abs(x))
    return (half + 0.25 / half).unless(_abs(x) > 10, half)


def _tanh(x: Term) -> Term:
    grown = _expm1_of_moderate(x + x)
    return (grown / (grown + 2)).unless(x > 10, 1)


# Logarithms


def _split_logarithm(x: Term) -> tuple[Term, Term]:
    """`rest` and `exponent` with ln x = rest + exponent * ln 2, for a positive and finite x."""
    bits = x.reinterpreted()
    is_subnormal = bits <= _FRACTION
    bits = bits.unless(is_subnormal, bits.cast(arith.SIToFP, F32).reinterpreted() - (149 << _FRACTION_BITS))
    # The significand is taken from [√½, √2).
    root_of_half = (_BIAS - 1 << _FRACTION_BITS) + int((sqrt(2) - 1) * _FRACTION)
    exponent = (bits - root_of_half).apply(arith.ShRSI, _FRACTION_BITS)
    excess = (bits - (exponent << _FRACTION_BITS)).reinterpreted() - 1
    # ln(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2s = f - sf.
    ratio = excess / (excess + 2)
    square = ratio * ratio
    tail = square * square.polynomial([2 / n for n in range(3, 13, 2)])
    return excess - ratio * (excess - tail), exponent.cast(arith.SIToFP, F32)


def _in_domain_of_log(x: Term, result: Term) -> Term:
    result = result.unless(x.equals(inf), x).unless(x.reinterpreted() < 0, nan)
    return result.unless((x.reinterpreted() << 1).equals(0), -inf)


def _log(x: Term) -> Term:
    rest, exponent = _split_logarithm(x)
    return _in_domain_of_log(x, rest + exponent * _LN2_LOW + exponent * _LN2_HIGH)


def _log2(x: Term) -> Term:
    rest, exponent = _split_logarithm(x)
    return _in_domain_of_log(x, rest * log2(e) + exponent)


def _log10(x: Term) -> Term:
    rest, exponent = _split_logarithm(x)
    return _in_domain_of_log(x, rest * log10(e) + exponent * log10(2))


def _log1p(x: Term) -> Term:
    """The second term makes up for what the sum lost."""
    total = 1 + x
    lost = ((x - (total - 1)) / total).unless((total > 1 << 24) | total.equals(0), 0)
    return (_log(total) + lost).unless(_abs(x) < _TINY, x)


def _log_of_twice(x: Term) -> Term:
    return _log(x) + log(2)


def _asinh(x: Term) -> Term:
    square = x * x
    return _log1p(x + square / (1 + _sqrt(1 + square))).unless(x > _LARGE, _log_of_twice(x))


def _acosh(x: Term) -> Term:
    excess = x - 1
    return _log1p(excess + _sqrt(excess * (x + 1))).unless(x > _LARGE, _log_of_twice(x)).unless(x < 1, nan)


def _atanh(x: Term) -> Term:
    return (_log1p((x + x) / (1 - x)) * 0.5).unless(x.equals(1), inf).unless(x > 1, nan)


# Angles


def _high_product(small: Term, word: Term) -> Term:
    """The upper 32 bits of a product whose first factor has 24."""
    low = (small & 0xFFFF) * (word & 0xFFFF)
    middle = (small & 0xFFFF) * (word >> 16) + (low >> 16)
    other_middle = (small >> 16) * (word & 0xFFFF) + (middle & 0xFFFF)
    return (small >> 16) * (word >> 16) + (middle >> 16) + (other_middle >> 16)


def _bits_of_two_over_pi(start: Term) -> list[Term]:
    """Three words, from bit `start` of the table."""
    words = []
    for offset in range(4):
        word = start.like(_TWO_OVER_PI[offset])
        for first in range(1, 5):
            word = word.unless((start >> 5).equals(first), _TWO_OVER_PI[first + offset])
        words.append(word)
    shift = start & 31
    return [(word << shift) | (following >> 1 >> 31 - shift) for word, following in pairwise(words)]


def _quarter_turns(x: Term) -> tuple[Term, Term]:
    """`turns` and `rest` with x = turns * π/2 + rest, but for whole turns, and |rest| ≤ π/4 (Payne and Hanek, 1983).

    Only 96 bits of 2 / π count for any one x: earlier ones give whole turns, and later ones too little.
    """
    bits = x.reinterpreted()
    significand = bits & _FRACTION | 1 << _FRACTION_BITS
    first, second, third = _bits_of_two_over_pi((bits >> _FRACTION_BITS) - 120)
    carried = _high_product(significand, third)
    low = significand * second + carried
    high = significand * first + _high_product(significand, second)
    high = high.unless((low ^ _SIGN) < (carried ^ _SIGN), high + 1)
    # The product has 2 bits before the point, and 62 after. Read as signed, they round to the nearest turn.
    turns = high + (1 << 29) >> 30
    upper = (high << 2 | low >> 30).cast(arith.SIToFP, F32)
    lower = (low << 2 >> 8).cast(arith.SIToFP, F32) * 2**-24
    lowest = (low << 26 >> 26).cast(arith.SIToFP, F32) * 2**-30
    rest = (upper + lower + lowest) * (pi / 2 * 2**-32)
    is_reduced = x <= pi / 4
    return turns.unless(is_reduced, 0), rest.unless(is_reduced, x).unless(x.equals(inf), nan)


def _sine_of(turns: Term, rest: Term) -> Term:
    square = rest * rest
    sine = rest + rest * square * square.polynomial([(-1) ** n / factorial(2 * n + 1) for n in range(1, 5)])
    cosine = square.polynomial([(-1) ** n / factorial(2 * n) for n in range(6)])
    result = cosine.unless((turns & 1).equals(0), sine)
    return (-result).unless((turns & 2).equals(0), result)


def _sin(x: Term) -> Term:
    return _sine_of(*_quarter_turns(x))


def _cos(x: Term) -> Term:
    turns, rest = _quarter_turns(_abs(x))
    return _sine_of(turns + 1, rest)


def _tan(x: Term) -> Term:
    turns, rest = _quarter_turns(x)
    return _sine_of(turns, rest) / _sine_of(turns + 1, rest)


def _angle(y: Term, x: Term) -> Term:
    """That of a point in the first quadrant, measured from the nearest of 0, π/4 and π/2."""
    slope = sqrt(2) - 1
    is_flat, is_steep = y <= x * slope, x <= y * slope
    start = y.like(pi / 4).unless(is_flat, 0).unless(is_steep, pi / 2)
    rise = (y - x).unless(is_flat, y).unless(is_steep, -x)
    run = (y + x).unless(is_flat, x).unless(is_steep, y)
    ratio = rise / run
    square = ratio * ratio
    return start + (ratio + ratio * square * square.polynomial([(-1) ** n / (2 * n + 1) for n in range(1, 10)]))


def _other_leg(x: Term) -> Term:
    """√(1 - x²), for a positive x."""
    return _sqrt((1 - x) * (1 + x)).unless(x > 1, nan)


def _acos(x: Term) -> Term:
    angle = _angle(_other_leg(_abs(x)), _abs(x))
    return angle.unless(x < 0, pi - angle)


def _keeping_nan(function: Callable[[Term], Term]) -> Callable[[Term], Term]:
    """A NaN may get lost on the way, where bits are taken apart."""
    return lambda x: function(x).unless(is_nan(x), x)


_FUNCTIONS: dict[type[Op], Callable[[Term], Term]] = {
    math.Exp: _exp,
    math.Exp2: _exp2,
    math.ExpM1: _expm1,
    math.Sinh: _odd(_sinh),
    math.Cosh: _cosh,
    math.Tanh: _odd(_tanh),
    math.Log: _log,
    math.Log2: _log2,
    math.Log10: _log10,
    math.Log1p: _log1p,
    math.Asinh: _odd(_asinh),
    math.Acosh: _acosh,
    math.Atanh: _odd(_atanh),
    math.Sin: _odd(_sin),
    math.Cos: _cos,
    math.Tan: _odd(_tan),
    math.Asin: _odd(lambda x: _angle(x, _other_leg(x))),
    math.Acos: _acos,
    math.Atan: _odd(lambda x: _angle(x, x.like(1))),
}
ELEMENTARY = {op_class: _keeping_nan(function) for op_class, function in _FUNCTIONS.items()}
