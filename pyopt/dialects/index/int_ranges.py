"""The ranges of index ops' results, which must hold whether an index has 32 bits or 64."""

from __future__ import annotations

from pyopt.dialects import index
from pyopt.dialects.arith.int_ranges import BINARY_RANGES
from pyopt.interfaces.int_ranges import range_of, range_width
from pyopt.ir.types import INDEX
from pyopt.support import int_ranges
from pyopt.support.int_ranges import IntRange

_NARROW, _WIDE = 32, 64


def _narrowed(wide: IntRange) -> IntRange:
    return wide.resized(_NARROW, False)


def _widened(narrow: IntRange) -> IntRange:
    return IntRange(_WIDE, narrow.unsigned, narrow.signed)


@range_of(index.Constant, index.BoolConstant)
def of_constant(op: index.Constant | index.BoolConstant) -> IntRange:
    return IntRange.exactly(range_width(op.results[0].type), op.value)


@range_of(index.SizeOf)
def of_width(op: index.SizeOf) -> IntRange:
    return IntRange.between(_WIDE, _NARROW, _WIDE, False)


@range_of(index.Binary)
def of_binary(op: index.Binary, lhs: IntRange, rhs: IntRange) -> IntRange:
    """The wide range will do if it truncates to the narrow one, by the sign that the op looks at."""
    name = op.name.removeprefix("index.")
    function = BINARY_RANGES[f"{name}i"]
    wide, narrow = function(lhs, rhs), function(_narrowed(lhs), _narrowed(rhs))
    signs = {"s": [True], "u": [False]}.get(name[-1], [False] if name in ("and", "or", "xor") else [True, False])
    agrees = all(_narrowed(wide).bounds(is_signed) == narrow.bounds(is_signed) for is_signed in signs)
    return wide if agrees else wide | _widened(narrow)


@range_of(index.Cast)
def of_cast(op: index.Cast, input: IntRange) -> IntRange:
    is_signed, width = isinstance(op, index.CastS), range_width(op.result.type)
    if op.result.type is INDEX:
        return input.resized(_WIDE, is_signed) | _widened(input.resized(_NARROW, is_signed))
    return input.resized(width, is_signed) | _narrowed(input).resized(width, is_signed)


@range_of(index.Cmp)
def of_comparison(op: index.Cmp, lhs: IntRange, rhs: IntRange) -> IntRange:
    return int_ranges.compare(lhs, rhs, op.predicate) | int_ranges.compare(_narrowed(lhs), _narrowed(rhs), op.predicate)
