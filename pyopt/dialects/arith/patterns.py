"""The canonical forms of arith's arithmetic, comparisons and selection."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from pyopt.dialects import arith
from pyopt.dialects.arith.evaluation import format_of, holds, inverted, is_integer
from pyopt.dialects.arith.integer_folds import splat
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import TRUE, FloatAttr, IntegerAttr, bool_attr
from pyopt.ir.core import Value
from pyopt.ir.declare.enums import Flags
from pyopt.ir.types import I1, IntegerType
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support import float_arithmetic as ieee


def _split(op: arith.WrappingBinary) -> tuple[Value, IntegerAttr, bool] | None:
    """The variable and the scalar constant of `x op c` or `c - x`, and whether it is the latter."""
    if isinstance(constant := constant_of(op.rhs), IntegerAttr):
        return op.lhs, constant, False
    if isinstance(op, arith.SubI) and isinstance(constant := constant_of(op.lhs), IntegerAttr):
        return op.rhs, constant, True
    return None


def _combined(
    combine: Callable[[int, int], int],
    first: IntegerAttr,
    second: IntegerAttr,
    flags: Flags,
    *,
    is_minuend: bool = False,
) -> tuple[arith.Constant, Flags]:
    """The combined constant, and those of `flags` that it does not break by wrapping.

    An unsigned wrap in the other direction is harmless: it means that the original always wrapped too.
    """
    value = IntegerAttr(combine(first.signed, second.signed), first.type)
    exact = combine(first.unsigned, second.unsigned)
    kept = {
        "nsw": value.signed == combine(first.signed, second.signed),
        "nuw": exact <= value.unsigned if is_minuend else exact >= 0,
    }
    return arith.Constant(value), frozenset(flag for flag in flags if kept[flag])


@canonical(arith.AddI, arith.SubI)
def merge_constant_terms(op: arith.AddI | arith.SubI, rewriter: Rewriter) -> bool:
    """(x + c0) + c1  ->  x + (c0 + c1),  and the same for each mix of + and -"""
    if (outer := _split(op)) is None:
        return False
    term, second, outer_negates = outer
    inner = term.op
    if not isinstance(inner, arith.AddI | arith.SubI) or (parts := _split(inner)) is None:
        return False
    variable, first, inner_negates = parts
    first_sign = -1 if (isinstance(inner, arith.SubI) and not inner_negates) != outer_negates else 1
    second_sign = -1 if isinstance(op, arith.SubI) and not outer_negates else 1
    # (x - c0) - c1 stays a subtraction.
    flip = -1 if first_sign == second_sign == -1 else 1
    negated, flags = inner_negates != outer_negates, op.overflow & inner.overflow
    constant, flags = _combined(
        lambda a, b: flip * (first_sign * a + second_sign * b), first, second, flags, is_minuend=negated
    )
    offset = rewriter.emit(constant)
    if negated:
        rewriter.replace_with(op, arith.SubI(offset, variable, flags))
    else:
        rewriter.replace_with(op, (arith.SubI if flip < 0 else arith.AddI)(variable, offset, flags))
    return True


@canonical(arith.MulI)
def merge_constant_factors(op: arith.MulI, rewriter: Rewriter) -> bool:
    """(x * c0) * c1  ->  x * (c0 * c1)"""
    inner = op.lhs.defined_by(arith.MulI)
    if not (inner and (first := _split(inner)) and (second := _split(op))):
        return False
    constant, flags = _combined(operator.mul, first[1], second[1], op.overflow & inner.overflow)
    rewriter.replace_with(op, arith.MulI(inner.lhs, rewriter.emit(constant), flags))
    return True


@canonical(arith.AddI)
def add_negation(op: arith.AddI, rewriter: Rewriter) -> bool:
    """x + y * -1  ->  x - y"""
    for term, other in ((op.rhs, op.lhs), (op.lhs, op.rhs)):
        if (product := term.defined_by(arith.MulI)) and is_integer(constant_of(product.rhs), -1):
            rewriter.replace_with(op, arith.SubI(other, product.lhs))
            return True
    return False


@canonical(arith.SubI)
def subtract_own_minuend(op: arith.SubI, rewriter: Rewriter) -> bool:
    """(a - b) - a  ->  0 - b"""
    inner = op.lhs.defined_by(arith.SubI)
    if inner is None or inner.lhs is not op.rhs or (zero := splat(0, op.result.type)) is None:
        return False
    rewriter.replace_with(op, arith.SubI(rewriter.emit(arith.Constant(zero)), inner.rhs, op.overflow & inner.overflow))
    return True


@canonical(arith.AddUIExtended, arith.ExtendedMultiplication)
def unused_high_part(op: arith.AddUIExtended | arith.ExtendedMultiplication, rewriter: Rewriter) -> bool:
    """An extended op whose second result is unused is the plain op."""
    low, high = op.results
    if high.uses:
        return False
    plain = (arith.AddI if isinstance(op, arith.AddUIExtended) else arith.MulI)(op.lhs, op.rhs)
    rewriter.replace_uses(low, rewriter.emit(plain))
    rewriter.erase(op)
    return True


@canonical(arith.MulSIExtended, benefit=2)
def signed_wide_product_with_one(op: arith.MulSIExtended, rewriter: Rewriter) -> bool:
    """mulsi_extended(x, 1)  ->  x, extsi(x < 0)"""
    type = op.low.type
    if not is_integer(constant_of(op.rhs), 1) or not isinstance(type.scalar, IntegerType) or type.scalar.width < 2:
        return False
    negative = rewriter.emit(arith.CmpI("slt", op.lhs, rewriter.emit(arith.Constant.of(0, type))))
    rewriter.replace(op, [op.lhs, rewriter.emit(arith.ExtSI(negative, type))])
    return True


@canonical(arith.XorI)
def negated_comparison(op: arith.XorI, rewriter: Rewriter) -> bool:
    """not (a ? b)  ->  a ?' b"""
    test = op.lhs.defined_by(arith.CmpI)
    if test is None or constant_of(op.rhs) is not TRUE:
        return False
    rewriter.replace_with(op, arith.CmpI(inverted(test.predicate), test.lhs, test.rhs))
    return True


def _matching_extensions(lhs: Value, rhs: Value) -> tuple[arith.Cast, arith.Cast] | None:
    left, right = lhs.op, rhs.op
    if not isinstance(left, arith.ExtSI | arith.ExtUI) or not isinstance(right, type(left)):
        return None
    return (left, right) if left.input.type is right.input.type else None


@canonical(arith.AndI, arith.OrI, arith.XorI)
def bitwise_before_extension(op: arith.IntBinary, rewriter: Rewriter) -> bool:
    """ext(a) & ext(b)  ->  ext(a & b);  likewise | and ^"""
    if (extensions := _matching_extensions(op.lhs, op.rhs)) is None:
        return False
    left, right = extensions
    rewriter.replace_with(op, type(left)(rewriter.emit(type(op)(left.input, right.input)), op.result.type))
    return True


@canonical(arith.CmpI)
def equality_before_extension(op: arith.CmpI, rewriter: Rewriter) -> bool:
    """ext(a) == ext(b)  ->  a == b"""
    if op.predicate not in ("eq", "ne") or (extensions := _matching_extensions(op.lhs, op.rhs)) is None:
        return False
    rewriter.replace_with(op, arith.CmpI(op.predicate, extensions[0].input, extensions[1].input))
    return True


@canonical(arith.MulF, arith.DivF)
def cancel_negations(op: arith.FloatBinary, rewriter: Rewriter) -> bool:
    """-a * -b  ->  a * b;  likewise /"""
    left, right = op.lhs.defined_by(arith.NegF), op.rhs.defined_by(arith.NegF)
    if not (left and right):
        return False
    rewriter.replace_with(op, type(op)(left.operand, right.operand, op.fastmath))
    return True


@canonical(arith.CmpF)
def compare_as_integers(op: arith.CmpF, rewriter: Rewriter) -> bool:
    """itofp(x) ? c  ->  x ? c', or a constant, if rounding x cannot change the answer"""
    cast, bound = op.lhs.defined_by(arith.IntToFloat), constant_of(op.rhs)
    if cast is None or not isinstance(bound, FloatAttr) or op.predicate in ("true", "false"):
        return False
    format, type, is_signed = format_of(bound.type), cast.input.type, isinstance(cast, arith.SIToFP)
    magnitude_bits = arith.element_bits(type) - is_signed
    low, high = -(1 << magnitude_bits) * is_signed, (1 << magnitude_bits) - 1
    orders = [ieee.compare(format, format.from_ratio(extreme), bound.bits) for extreme in (low, high)]
    if None in orders:
        return False
    if op.predicate in ("ord", "uno") or orders[0] == orders[1] != 0:
        rewriter.replace_with(op, arith.Constant(bool_attr(holds(op.predicate, orders[0]))))
        return True
    if not format.is_finite(bound.bits):
        return False
    value, relation = ieee.exact(format, bound.bits), op.predicate[1:]
    if magnitude_bits > format.precision and abs(value) >= 1 << format.precision:
        return False
    whole = math.trunc(value)
    if whole != value:
        if relation in ("eq", "ne"):
            rewriter.replace_with(op, arith.Constant(bool_attr(relation == "ne")))
            return True
        # Truncation moved the bound, so the bound itself changes sides.
        relation = relation[0] + ("e" if (relation[0] == "l") == (whole < value) else "t")
    predicate = relation if relation in ("eq", "ne") else ("s" if is_signed else "u") + relation
    rewriter.replace_with(op, arith.CmpI(predicate, cast.input, rewriter.emit(arith.Constant.of(whole, type))))
    return True


@canonical(arith.Select, benefit=2)
def repeated_condition(op: arith.Select, rewriter: Rewriter) -> bool:
    """c ? a : (c ? b : d)  ->  c ? a : d,  and  c ? (c ? a : b) : d  ->  c ? a : d"""
    if (inner := op.false_value.defined_by(arith.Select)) and inner.condition is op.condition:
        rewriter.replace_with(op, arith.Select(op.condition, op.true_value, inner.false_value))
    elif (inner := op.true_value.defined_by(arith.Select)) and inner.condition is op.condition:
        rewriter.replace_with(op, arith.Select(op.condition, inner.true_value, op.false_value))
    else:
        return False
    return True


@canonical(arith.Select, benefit=3)
def negated_condition(op: arith.Select, rewriter: Rewriter) -> bool:
    """(not c) ? a : b  ->  c ? b : a"""
    negation = op.condition.defined_by(arith.XorI)
    if negation is None or not is_integer(constant_of(negation.rhs), -1):
        return False
    rewriter.replace_with(op, arith.Select(negation.lhs, op.false_value, op.true_value))
    return True


@canonical(arith.Select)
def select_zero_or_one(op: arith.Select, rewriter: Rewriter) -> bool:
    """c ? 1 : 0  ->  extui(c),  and  c ? 0 : 1  ->  extui(not c)"""
    type, choices = op.result.type, (constant_of(op.true_value), constant_of(op.false_value))
    if not isinstance(type, IntegerType) or set(choices) != {IntegerAttr(0, type), IntegerAttr(1, type)}:
        return False
    flag = op.condition
    if is_integer(choices[0], 0):
        flag = rewriter.emit(arith.XorI(flag, rewriter.emit(arith.Constant(TRUE))))
    rewriter.replace(op, flag if type is I1 else rewriter.emit(arith.ExtUI(flag, type)))
    return True
