"""IEEE arithmetic on the bits of any float format, rounding to nearest."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING

from pyopt.support.floats import FloatFormat

if TYPE_CHECKING:
    from fractions import Fraction


def exact(format: FloatFormat, bits: int) -> Fraction:
    """The value of a finite float."""
    # Importing it would add a thirtieth to a small run.
    from fractions import Fraction

    return Fraction(*format.to_ratio(bits))


def _over_one_denominator(format: FloatFormat, lhs: int, rhs: int) -> tuple[int, int, int]:
    """The numerators of two finite floats, and their denominator."""
    (left, left_scale), (right, right_scale) = format.to_ratio(lhs), format.to_ratio(rhs)
    return left * right_scale, right * left_scale, left_scale * right_scale


def negate(format: FloatFormat, bits: int) -> int:
    unsigned = format.specials == "negative-zero-nan" and not bits & ~format.sign_bit
    return bits if unsigned else bits ^ format.sign_bit


def with_sign(format: FloatFormat, bits: int, negative: bool) -> int:
    return bits if format.is_negative(bits) == negative else negate(format, bits)


def _first_nan(format: FloatFormat, *operands: int) -> int | None:
    """The first NaN among `operands`, made quiet."""
    return next((bits | format.nan() for bits in operands if format.is_nan(bits)), None)


def _class_of(format: FloatFormat, bits: int) -> float:
    """A stand-in that behaves alike towards zeros and infinities: a signed zero, one or infinity."""
    magnitude = math.inf if format.is_infinite(bits) else float(not format.is_zero(bits))
    return -magnitude if format.is_negative(bits) else magnitude


def add(format: FloatFormat, lhs: int, rhs: int) -> int:
    if (nan := _first_nan(format, lhs, rhs)) is not None:
        return nan
    if format.is_finite(lhs) and format.is_finite(rhs):
        left, right, scale = _over_one_denominator(format, lhs, rhs)
        if left + right:
            return format.from_ratio(left + right, scale)
    return _of_class(format, _class_of(format, lhs) + _class_of(format, rhs))


def subtract(format: FloatFormat, lhs: int, rhs: int) -> int:
    return add(format, lhs, rhs if format.is_nan(rhs) else negate(format, rhs))


def multiply(format: FloatFormat, lhs: int, rhs: int) -> int:
    if (nan := _first_nan(format, lhs, rhs)) is not None:
        return nan
    product = _class_of(format, lhs) * _class_of(format, rhs)
    if abs(product) != 1:
        return _of_class(format, product)
    left, right, scale = _over_one_denominator(format, lhs, rhs)
    return format.from_ratio(left * right, scale * scale)


def divide(format: FloatFormat, lhs: int, rhs: int) -> int:
    if (nan := _first_nan(format, lhs, rhs)) is not None:
        return nan
    divisor = _class_of(format, rhs)
    quotient = _class_of(format, lhs) * (1 / divisor if divisor else math.copysign(math.inf, divisor))
    if abs(quotient) != 1:
        return _of_class(format, quotient)
    left, right, _ = _over_one_denominator(format, lhs, rhs)
    return format.from_ratio(left if right > 0 else -left, abs(right))


def remainder(format: FloatFormat, lhs: int, rhs: int) -> int:
    """C's fmod: the result has the sign of `lhs`."""
    if (nan := _first_nan(format, lhs, rhs)) is not None:
        return nan
    if format.is_infinite(lhs) or format.is_zero(rhs):
        return format.nan()
    if format.is_infinite(rhs):
        return lhs
    left, right, scale = _over_one_denominator(format, lhs, rhs)
    magnitude = format.from_ratio(abs(left) % abs(right), scale)
    return with_sign(format, magnitude, format.is_negative(lhs))


def compare(format: FloatFormat, lhs: int, rhs: int) -> int | None:
    """-1, 0 or 1 as `lhs` is less than, equal to or greater than `rhs`; None if either is a NaN."""
    if format.is_nan(lhs) or format.is_nan(rhs):
        return None
    # Among floats of one sign, the order of the bits is that of the magnitudes.
    left, right = (-(bits ^ format.sign_bit) if format.is_negative(bits) else bits for bits in (lhs, rhs))
    return (left > right) - (left < right)


def _extremum(prefers: Callable[[int, int], bool], keeps_nan: bool) -> Callable[[FloatFormat, int, int], int]:
    def choose(format: FloatFormat, lhs: int, rhs: int) -> int:
        if (nan := _first_nan(format, lhs, rhs)) is not None:
            return nan if keeps_nan else rhs if format.is_nan(lhs) else lhs
        order = compare(format, lhs, rhs) or format.is_negative(rhs) - format.is_negative(lhs)
        return lhs if prefers(order, 0) else rhs

    return choose


maximum = _extremum(operator.ge, keeps_nan=True)
minimum = _extremum(operator.le, keeps_nan=True)
maximum_number = _extremum(operator.ge, keeps_nan=False)
minimum_number = _extremum(operator.le, keeps_nan=False)


def round_to_integral(format: FloatFormat, bits: int, rounding: Callable[[Fraction], int]) -> int:
    if not format.is_finite(bits):
        return _first_nan(format, bits) or bits
    return with_sign(format, format.from_ratio(abs(rounding(exact(format, bits)))), format.is_negative(bits))


def convert_exactly(bits: int, source: FloatFormat, target: FloatFormat) -> int | None:
    """None if the target format cannot hold the value."""
    converted = target.convert(bits, source)
    return converted if source.convert(converted, target) == bits else None


def _of_class(format: FloatFormat, value: float) -> int:
    """The sign of a NaN that the host makes differs between processors."""
    return format.nan() if math.isnan(value) else format.from_float(value)
