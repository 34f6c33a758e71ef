"""The ranges of the results of arith's integer ops."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from pyopt.dialects import arith
from pyopt.interfaces.int_ranges import range_of, range_width
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.elements import DenseElementsAttr
from pyopt.support import int_ranges
from pyopt.support.int_ranges import IntRange

#: By the name of the op.
BINARY_RANGES: dict[str, Callable[..., IntRange]] = {
    "addi": int_ranges.add,
    "subi": int_ranges.subtract,
    "muli": int_ranges.multiply,
    "shli": int_ranges.shift_left,
    "shrsi": partial(int_ranges.shift_right, is_signed=True),
    "shrui": partial(int_ranges.shift_right, is_signed=False),
    "divsi": partial(int_ranges.divide, is_signed=True),
    "divui": partial(int_ranges.divide, is_signed=False),
    "ceildivsi": partial(int_ranges.divide, is_signed=True, rounding="up"),
    "ceildivui": partial(int_ranges.divide, is_signed=False, rounding="up"),
    "floordivsi": partial(int_ranges.divide, is_signed=True, rounding="down"),
    "remsi": partial(int_ranges.remainder, is_signed=True),
    "remui": partial(int_ranges.remainder, is_signed=False),
    "maxsi": partial(int_ranges.extremum, choose=max, is_signed=True),
    "maxui": partial(int_ranges.extremum, choose=max, is_signed=False),
    "minsi": partial(int_ranges.extremum, choose=min, is_signed=True),
    "minui": partial(int_ranges.extremum, choose=min, is_signed=False),
    "andi": partial(int_ranges.bitwise, function=operator.and_),
    "ori": partial(int_ranges.bitwise, function=operator.or_),
    "xori": int_ranges.exclusive_or,
}


@range_of(arith.Constant)
def of_constant(op: arith.Constant) -> IntRange | None:
    value, width = op.value, range_width(op.result.type)
    if isinstance(value, DenseElementsAttr) and value.type.element_count:
        return int_ranges.union(IntRange.exactly(width, number) for number in set(value.stored_numbers))
    return IntRange.exactly(width, value.value) if isinstance(value, IntegerAttr) else None


@range_of(arith.IntBinary)
def of_binary(op: arith.IntBinary, lhs: IntRange, rhs: IntRange) -> IntRange | None:
    function = BINARY_RANGES.get(op.name.removeprefix("arith."))
    flags = [op.overflow] if isinstance(op, arith.WrappingBinary) else []
    return function(lhs, rhs, *flags) if function else None


@range_of(arith.ExtSI, arith.ExtUI, arith.TruncI, arith.IndexConversion)
def of_cast(op: arith.Cast, input: IntRange) -> IntRange:
    return input.resized(range_width(op.result.type), isinstance(op, arith.ExtSI | arith.IndexCast))


@range_of(arith.CmpI)
def of_comparison(op: arith.CmpI, lhs: IntRange, rhs: IntRange) -> IntRange:
    return int_ranges.compare(lhs, rhs, op.predicate)


@range_of(arith.Select)
def of_select(op: arith.Select, condition: IntRange, if_true: IntRange, if_false: IntRange) -> IntRange | None:
    if condition.constant is None:
        return if_true | if_false
    return if_true if condition.constant else if_false
