"""The folds of arith's integer ops, comparisons and selection."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith.evaluation import (
    INTEGER_COMPARISONS,
    INTEGER_FUNCTIONS,
    IntegerFunction,
    evaluate,
    is_integer,
    signed,
    swapped,
    unsigned,
)
from pyopt.dialects.ub import POISON
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import I1, Type
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds


def splat(value: int, type: Type) -> Attribute | None:
    """`value` as a constant of `type`; None for a tensor whose shape is not static."""
    buildable = type.scalar is type or (isinstance(type, ShapedType) and type.is_static)
    return arith.number_of(value, type) if buildable else None


def _apply(function: IntegerFunction, op: Op, constants: Constants, type: Type) -> Attribute | None:
    width = arith.element_bits(op.operands[0].type)
    return evaluate(constants, type, lambda a, b: function(a, b, width))


def _computed(op: arith.IntBinary, constants: Constants) -> Attribute | None:
    if constants[0] is None and constants[1] is None:
        return None
    return _apply(INTEGER_FUNCTIONS[op.name.removeprefix("arith.")], op, constants, op.result.type)


def _other_operand(op: arith.IntBinary | None, value: Value) -> Value | None:
    """The operand of `op` beside `value`, if that is one of them."""
    if op is None:
        return None
    return op.lhs if op.rhs is value else op.rhs if op.lhs is value else None


@folds(arith.AddI)
def add(op: arith.AddI, constants: Constants) -> Folded:
    """x + 0  ->  x,  and  (a - b) + b  ->  a"""
    if is_integer(constants[1], 0):
        return op.lhs
    for term, addend in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if (difference := term.defined_by(arith.SubI)) and difference.rhs is addend:
            return difference.lhs
    return _computed(op, constants)


@folds(arith.SubI)
def subtract(op: arith.SubI, constants: Constants) -> Folded:
    """x - x  ->  0,  x - 0  ->  x,  and  (a + b) - b  ->  a"""
    if op.lhs is op.rhs and (zero := splat(0, op.result.type)):
        return zero
    if is_integer(constants[1], 0):
        return op.lhs
    return _other_operand(op.lhs.defined_by(arith.AddI), op.rhs) or _computed(op, constants)


@folds(arith.MulI)
def multiply(op: arith.MulI, constants: Constants) -> Folded:
    """x * 0  ->  0,  and  x * 1  ->  x"""
    if is_integer(constants[1], 0):
        return op.rhs
    return op.lhs if is_integer(constants[1], 1) else _computed(op, constants)


@folds(arith.DivUI, arith.DivSI)
def divide(op: arith.DivUI | arith.DivSI, constants: Constants) -> Folded:
    """x / 1  ->  x,  and  (a * b) / b  ->  a  if the product cannot wrap"""
    if is_integer(constants[1], 1):
        return op.lhs
    product = op.lhs.defined_by(arith.MulI)
    exact = product and ("nuw" if isinstance(op, arith.DivUI) else "nsw") in product.overflow
    return (exact and _other_operand(product, op.rhs)) or _computed(op, constants)


@folds(arith.CeilDivUI, arith.CeilDivSI, arith.FloorDivSI)
def rounded_division(op: arith.IntBinary, constants: Constants) -> Folded:
    """x / 1  ->  x"""
    return op.lhs if is_integer(constants[1], 1) else _computed(op, constants)


@folds(arith.RemUI, arith.RemSI)
def remainder(op: arith.IntBinary, constants: Constants) -> Folded:
    """x % 1  ->  0"""
    return splat(0, op.result.type) if is_integer(constants[1], 1) else _computed(op, constants)


@folds(arith.ShLI, arith.ShRUI, arith.ShRSI)
def shift(op: arith.IntBinary, constants: Constants) -> Folded:
    """x << 0,  x >> 0  ->  x"""
    return op.lhs if is_integer(constants[1], 0) else _computed(op, constants)


def _ones_of_complement(op: arith.IntBinary) -> Value | None:
    """If one operand is the other xor all ones, those ones."""
    for value, other in ((op.rhs, op.lhs), (op.lhs, op.rhs)):
        flipped = value.defined_by(arith.XorI)
        if flipped and flipped.lhs is other and is_integer(constant_of(flipped.rhs), -1):
            return flipped.rhs
    return None


@folds(arith.AndI)
def conjunction(op: arith.AndI, constants: Constants) -> Folded:
    """x & 0  ->  0,  x & -1  ->  x,  x & ~x  ->  0,  a & (a & b)  ->  a & b,  and  x & x  ->  x"""
    if is_integer(constants[1], 0):
        return op.rhs
    if is_integer(constants[1], -1):
        return op.lhs
    if _ones_of_complement(op):
        return splat(0, op.result.type)
    for value, other in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if _other_operand(value.defined_by(arith.AndI), other):
            return value
    return _computed(op, constants) or (op.lhs is op.rhs and op.lhs)


@folds(arith.OrI)
def disjunction(op: arith.OrI, constants: Constants) -> Folded:
    """x | 0  ->  x,  x | -1  ->  -1,  x | ~x  ->  -1,  and  x | x  ->  x"""
    if is_integer(constants[1], 0):
        return op.lhs
    if is_integer(constants[1], -1):
        return constants[1]
    return _ones_of_complement(op) or _computed(op, constants) or (op.lhs is op.rhs and op.lhs)


@folds(arith.XorI)
def exclusive_or(op: arith.XorI, constants: Constants) -> Folded:
    """x ^ 0  ->  x,  x ^ x  ->  0,  and  (x ^ a) ^ a  ->  x"""
    if is_integer(constants[1], 0):
        return op.lhs
    if op.lhs is op.rhs:
        return splat(0, op.result.type)
    return (
        _other_operand(op.lhs.defined_by(arith.XorI), op.rhs)
        or _other_operand(op.rhs.defined_by(arith.XorI), op.lhs)
        or _computed(op, constants)
    )


@folds(arith.IntExtremum)
def extremum(op: arith.IntExtremum, constants: Constants) -> Folded:
    """max(x, x)  ->  x,  max(x, MAX)  ->  MAX,  max(x, MIN)  ->  x;  likewise min"""
    if op.lhs is op.rhs:
        return op.rhs
    least = 1 << arith.element_bits(op.result.type) >> 1 if isinstance(op, arith.MaxSI | arith.MinSI) else 0
    neutral, absorbing = (least, least - 1) if isinstance(op, arith.MaxSI | arith.MaxUI) else (least - 1, least)
    if is_integer(constants[1], absorbing):
        return op.rhs
    return op.lhs if is_integer(constants[1], neutral) else _computed(op, constants)


@folds(arith.AddUIExtended)
def add_with_carry(op: arith.AddUIExtended, constants: Constants) -> Folded:
    """x + 0  ->  x, false"""
    if is_integer(constants[1], 0) and (false := splat(0, op.overflow.type)):
        return op.lhs, false
    width = arith.element_bits(op.sum.type)
    total = _apply(INTEGER_FUNCTIONS["addi"], op, constants, op.sum.type)
    carry = _apply(unsigned(lambda a, b: (a + b) >> width), op, constants, op.overflow.type)
    return total and carry and (total, carry)


@folds(arith.ExtendedMultiplication)
def wide_product(op: arith.ExtendedMultiplication, constants: Constants) -> Folded:
    """x * 0  ->  0, 0,  and unsigned  x * 1  ->  x, 0"""
    type, is_signed = op.low.type, isinstance(op, arith.MulSIExtended)
    if constants[1] and is_integer(constants[1], 0):
        return constants[1], constants[1]
    if not is_signed and is_integer(constants[1], 1) and (zero := splat(0, type)):
        return op.lhs, zero
    width = arith.element_bits(type)
    low = _apply(INTEGER_FUNCTIONS["muli"], op, constants, type)
    high = _apply((signed if is_signed else unsigned)(lambda a, b: a * b >> width), op, constants, type)
    return low and high and (low, high)


@folds(arith.CmpI)
def compare(op: arith.CmpI, constants: Constants) -> Folded:
    """x ? x  ->  a constant,  ext(b : i1) != 0  ->  b,  b == true  ->  b;  a constant goes to the right"""
    predicate, type = op.predicate, op.result.type
    if op.lhs is op.rhs:
        return splat(INTEGER_COMPARISONS[predicate](0, 0, 1) or 0, type)
    if predicate == "ne" and is_integer(constants[1], 0):
        extension = op.lhs.defined_by(arith.ExtSI) or op.lhs.defined_by(arith.ExtUI)
        if (flag := extension.input if extension else op.lhs).type is type:
            return flag
    if predicate == "eq" and op.lhs.type is type and is_integer(constants[1], 1):
        return op.lhs
    if constants[0] and not constants[1]:
        op.predicate = swapped(predicate)
        op.set_operands((op.rhs, op.lhs))
        return IN_PLACE
    if constants[0] is None or constants[0] is POISON:
        return None
    return _apply(INTEGER_COMPARISONS[predicate], op, constants, type)


@folds(arith.Select)
def select(op: arith.Select, constants: Constants) -> Folded:
    """c ? x : x  ->  x,  c ? true : false  ->  c,  a == b ? a : b  ->  b;  poison gives way to the other"""
    condition, if_true, if_false = constants
    if op.true_value is op.false_value or is_integer(condition, 1):
        return op.true_value
    if is_integer(condition, 0) or if_true is POISON:
        return op.false_value
    if if_false is POISON:
        return op.true_value
    if op.result.type is I1 and is_integer(if_true, 1) and is_integer(if_false, 0):
        return op.condition
    test = op.condition.defined_by(arith.CmpI)
    if test and test.predicate in ("eq", "ne") and {test.lhs, test.rhs} == {op.true_value, op.false_value}:
        return op.true_value if test.predicate == "ne" else op.false_value
    return None if condition is POISON else evaluate(constants, op.result.type, lambda c, a, b: a if c else b)
