"""Proves a combiner associative, by trying all triples of a few numbers that stand for all the others."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import product

from pyopt.dialects import arith
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.types import I1, FloatType
from pyopt.rewrite.folding import IN_PLACE, fold

_BITWISE = (arith.AndI, arith.OrI, arith.XorI)
_SUMS = (arith.AddI, arith.SubI, arith.AddF, arith.SubF, arith.NegF)
_PRODUCTS = (arith.MulI, arith.MulF)
_CHOICES = (arith.CmpI, arith.Select, arith.IntExtremum)
_MOST_SAMPLES = 50


def is_associative(ops: Sequence[Op], first: Value, second: Value) -> bool:
    """Whether the last of `ops` is an associative function of two values, rounding aside. False if unknown."""
    numbers = _deciding_numbers(ops, first, second)
    samples = list(dict.fromkeys(arith.number_of(number, first.type) for number in numbers))

    @cache
    def combine(a: Attribute | None, b: Attribute | None) -> Attribute | None:
        return a and b and _evaluate(ops, {first: a, second: b})

    return 0 < len(samples) <= _MOST_SAMPLES and all(
        _agree(combine(combine(a, b), c), combine(a, combine(b, c))) for a, b, c in product(samples, repeat=3)
    )


def _deciding_numbers(ops: Sequence[Op], first: Value, second: Value) -> Sequence[int]:
    if all(isinstance(op, _BITWISE) for op in ops):
        # Each bit is on its own.
        return 0, -1
    if all(isinstance(op, _SUMS + _PRODUCTS) for op in ops):
        # Two points determine a polynomial in each variable in which it is linear.
        return (0, 1) if _degree(ops, first) <= 1 and _degree(ops, second) <= 1 else ()
    computing = [op for op in ops if not (isinstance(op, _BITWISE) and op.results[0].type is I1)]
    if isinstance(first.type, FloatType) or not all(isinstance(op, _CHOICES) for op in computing):
        return ()
    # Only the order of the three values counts, among themselves, the constants, and the places where signs change.
    constants = [constant_of(value) for op in ops for value in op.operands if value.type is first.type]
    bounds = [0, 1 << arith.element_bits(first.type) - 1, *[c.value for c in constants if isinstance(c, IntegerAttr)]]
    return [bound + step for bound in bounds for step in range(-3, 4)]


def _degree(ops: Sequence[Op], variable: Value) -> int:
    degrees = {variable: 1}
    for op in ops:
        of_operands = [degrees.get(operand, 0) for operand in op.operands]
        degrees[op.results[0]] = sum(of_operands) if isinstance(op, _PRODUCTS) else max(of_operands)
    return degrees[ops[-1].results[0]]


def _evaluate(ops: Sequence[Op], known: dict[Value, Attribute | None]) -> Attribute | None:
    for op in ops:
        # Folding may change an op in place, so it gets a copy.
        copy = op.clone()
        folded = fold(copy, [known.get(value) or constant_of(value) for value in op.operands])
        copy.erase()
        if folded is None or folded is IN_PLACE:
            return None
        for result, each in zip(op.results, folded, strict=True):
            known[result] = known.get(each) or constant_of(each) if isinstance(each, Value) else each
    return known[ops[-1].results[0]]


def _agree(left: Attribute | None, right: Attribute | None) -> bool:
    if isinstance(left, FloatAttr) and isinstance(right, FloatAttr):
        return left.value == right.value
    return left is not None and left is right
