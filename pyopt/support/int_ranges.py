"""Bounds on integers of a fixed width, read both with and without a sign, and what operations do to them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

Bounds = tuple[int, int]
#: None where the result is undefined.
Function = Callable[[int, int], int | None]


def limits(width: int, is_signed: bool) -> Bounds:
    half = 1 << width >> 1
    return (-half, max(half - 1, 0)) if is_signed else (0, (1 << width) - 1)


class IntRange(NamedTuple):
    """The integers that lie within both pairs of bounds."""

    width: int
    unsigned: Bounds
    signed: Bounds

    @staticmethod
    def full(width: int) -> IntRange:
        return IntRange(width, limits(width, False), limits(width, True))

    @staticmethod
    def between(width: int, low: int, high: int, is_signed: bool) -> IntRange:
        """Full if a bound does not fit."""
        least, greatest = limits(width, is_signed)
        if low < least or high > greatest:
            return IntRange.full(width)
        other = _reread(width, (low, high), not is_signed)
        return IntRange(width, other, (low, high)) if is_signed else IntRange(width, (low, high), other)

    @staticmethod
    def exactly(width: int, value: int) -> IntRange:
        bits = value % (1 << width)
        return IntRange.between(width, bits, bits, False)

    def bounds(self, is_signed: bool) -> Bounds:
        return self.signed if is_signed else self.unsigned

    @property
    def constant(self) -> int | None:
        return next((low for low, high in (self.unsigned, self.signed) if low == high), None)

    @property
    def is_never_negative(self) -> bool:
        return self.signed[0] >= 0

    def fits(self, width: int, is_signed: bool) -> bool:
        (least, greatest), (low, high) = limits(width, is_signed), self.bounds(is_signed)
        return least <= low and high <= greatest

    def __or__(self, other: IntRange) -> IntRange:
        return self._combined(other, min, max)

    def __and__(self, other: IntRange) -> IntRange:
        return self._combined(other, max, min)

    def _combined(self, other: IntRange, low: Callable[..., int], high: Callable[..., int]) -> IntRange:
        pairs = (self.unsigned, other.unsigned), (self.signed, other.signed)
        return IntRange(self.width, *[(low(a[0], b[0]), high(a[1], b[1])) for a, b in pairs])

    def resized(self, width: int, is_signed: bool) -> IntRange:
        """Truncated, or extended with or without the sign."""
        if width > self.width:
            return IntRange.between(width, *self.bounds(is_signed), is_signed)
        low, high = self.signed
        keeps_order = low >> width - 1 == high >> width - 1 or self.fits(width, True)
        signed = _wrapped(width, self.signed, True) if keeps_order else limits(width, True)
        return IntRange(width, _reread(width, self.unsigned, False), signed)


def _wrapped(width: int, bounds: Bounds, is_signed: bool) -> Bounds:
    least = limits(width, is_signed)[0]
    return (bounds[0] - least) % (1 << width) + least, (bounds[1] - least) % (1 << width) + least


def _reread(width: int, bounds: Bounds, is_signed: bool) -> Bounds:
    """The same bits, or their lowest, as such an integer."""
    low, high = _wrapped(width, bounds, is_signed)
    return (low, high) if high - low == bounds[1] - bounds[0] else limits(width, is_signed)


def union(ranges: Iterable[IntRange]) -> IntRange:
    whole, *others = ranges
    for each in others:
        whole |= each
    return whole


def _at_corners(
    function: Function, width: int, lhs: Bounds, rhs: Bounds, is_signed: bool, saturates: bool = False
) -> IntRange:
    """Of a function that is monotonic in each operand. It `saturates` where an overflow would be poison."""
    corners = [function(a, b) for a in lhs for b in rhs]
    values = [value for value in corners if value is not None]
    if len(values) < len(corners):
        return IntRange.full(width)
    if saturates:
        least, greatest = limits(width, is_signed)
        values = [min(max(value, least), greatest) for value in values]
    return IntRange.between(width, min(values), max(values), is_signed)


def _wrapping(function: Function, lhs: IntRange, rhs: IntRange, flags: Collection[str]) -> IntRange:
    unsigned = _at_corners(function, lhs.width, lhs.unsigned, rhs.unsigned, False, "nuw" in flags)
    return unsigned & _at_corners(function, lhs.width, lhs.signed, rhs.signed, True, "nsw" in flags)


def add(lhs: IntRange, rhs: IntRange, flags: Collection[str] = ()) -> IntRange:
    return _wrapping(operator.add, lhs, rhs, flags)


def subtract(lhs: IntRange, rhs: IntRange, flags: Collection[str] = ()) -> IntRange:
    return _wrapping(operator.sub, lhs, rhs, flags)


def multiply(lhs: IntRange, rhs: IntRange, flags: Collection[str] = ()) -> IntRange:
    return _wrapping(operator.mul, lhs, rhs, flags)


def shift_left(lhs: IntRange, rhs: IntRange, flags: Collection[str] = ()) -> IntRange:
    width = lhs.width
    amounts = rhs._replace(signed=rhs.unsigned)
    if rhs.unsigned[1] < width:
        return _wrapping(operator.lshift, lhs, amounts, flags)
    return _wrapping(lambda a, n: a << n if n < width else (a or 1) << width + 1, lhs, amounts, flags)


def shift_right(lhs: IntRange, rhs: IntRange, is_signed: bool) -> IntRange:
    width = lhs.width
    return _at_corners(
        lambda a, n: a >> n if n < width else None, width, lhs.bounds(is_signed), rhs.unsigned, is_signed
    )


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_DIVISIONS: dict[str, Callable[[int, int], int]] = {
    "zero": _truncated,
    "down": operator.floordiv,
    "up": lambda a, b: -(-a // b),
}


def divide(lhs: IntRange, rhs: IntRange, is_signed: bool, rounding: str = "zero") -> IntRange:
    low, high = rhs.bounds(is_signed)
    if not low <= 0 <= high:
        return _at_corners(_DIVISIONS[rounding], lhs.width, lhs.bounds(is_signed), (low, high), is_signed)
    if is_signed:
        return IntRange.full(lhs.width)
    return IntRange.between(lhs.width, lhs.unsigned[0] // high if high else 0, lhs.unsigned[1], False)


def remainder(lhs: IntRange, rhs: IntRange, is_signed: bool) -> IntRange:
    (low, high), divisors = lhs.bounds(is_signed), rhs.bounds(is_signed)
    largest = max(map(abs, divisors))
    if is_signed and divisors[0] <= 0 <= divisors[1]:
        return IntRange.full(lhs.width)
    if divisors[0] == divisors[1] and high - low < largest:
        first, last = (each - _truncated(each, largest) * largest for each in (low, high))
        if first <= last:
            return IntRange.between(lhs.width, first, last, is_signed)
    if is_signed:
        return IntRange.between(lhs.width, 1 - largest if low < 0 else 0, largest - 1 if high > 0 else 0, True)
    return IntRange.between(lhs.width, 0, min(largest - 1, high) if largest else high, False)


def extremum(lhs: IntRange, rhs: IntRange, choose: Function, is_signed: bool) -> IntRange:
    return _at_corners(choose, lhs.width, lhs.bounds(is_signed), rhs.bounds(is_signed), is_signed)


def _varying_bits(range: IntRange) -> int:
    return (1 << (range.unsigned[0] ^ range.unsigned[1]).bit_length()) - 1


def bitwise(lhs: IntRange, rhs: IntRange, function: Function) -> IntRange:
    """Of `and` or `or`."""
    first, second = (
        (each.unsigned[0] & ~(bits := _varying_bits(each)), each.unsigned[1] | bits) for each in (lhs, rhs)
    )
    return _at_corners(function, lhs.width, first, second, False)


def exclusive_or(lhs: IntRange, rhs: IntRange) -> IntRange:
    varying, bits = _varying_bits(lhs) | _varying_bits(rhs), lhs.unsigned[0] ^ rhs.unsigned[0]
    return IntRange.between(lhs.width, bits & ~varying, bits | varying, False)


def compare(lhs: IntRange, rhs: IntRange, predicate: str) -> IntRange:
    """By one of LLVM's predicates, such as `slt`."""
    if predicate in ("eq", "ne"):
        are_equal = (
            lhs.constant is not None
            and rhs.constant is not None
            and (lhs.constant - rhs.constant) % (1 << lhs.width) == 0
        )
        are_apart = any(a[1] < b[0] or b[1] < a[0] for a, b in ((lhs.signed, rhs.signed), (lhs.unsigned, rhs.unsigned)))
        return IntRange.exactly(1, are_equal == (predicate == "eq")) if are_equal or are_apart else IntRange.full(1)
    is_signed, holds = predicate[0] == "s", getattr(operator, predicate[1:])
    return _at_corners(lambda a, b: int(holds(a, b)), 1, lhs.bounds(is_signed), rhs.bounds(is_signed), False)
