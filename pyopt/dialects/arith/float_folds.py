"""The folds of arith's floating-point ops."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from pyopt.dialects import arith
from pyopt.dialects.arith.evaluation import evaluate, format_of, holds, is_float, is_nan
from pyopt.ir.attributes import FloatAttr, bool_attr
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.support import float_arithmetic as ieee
from pyopt.support.floats import FloatFormat

# Each op's function, and the right operand that leaves the left one as it is.
_SEMANTICS: dict[type[arith.FloatBinary], tuple[Callable[[FloatFormat, int, int], int], float | None]] = {
    arith.AddF: (ieee.add, -0.0),
    arith.SubF: (ieee.subtract, 0.0),
    arith.MulF: (ieee.multiply, 1.0),
    arith.DivF: (ieee.divide, 1.0),
    arith.RemF: (ieee.remainder, None),
    arith.MaximumF: (ieee.maximum, -math.inf),
    arith.MinimumF: (ieee.minimum, math.inf),
    arith.MaxNumF: (ieee.maximum_number, math.nan),
    arith.MinNumF: (ieee.minimum_number, math.nan),
}


@folds(*_SEMANTICS)
def binary(op: arith.FloatBinary, constants: Constants) -> Folded:
    """x op neutral  ->  x,  max(x, x)  ->  x,  and with nnan and nsz  x * 0  ->  0"""
    if isinstance(op, arith.FloatExtremum) and op.lhs is op.rhs:
        return op.rhs
    if not any(constants):
        return None
    (function, neutral), right = _SEMANTICS[type(op)], constants[1]
    if neutral is not None and (is_nan(right) if math.isnan(neutral) else is_float(right, neutral)):
        return op.lhs
    is_loose_product = isinstance(op, arith.MulF) and op.fastmath >= {"nnan", "nsz"}
    if is_loose_product and (is_float(right, 0.0) or is_float(right, -0.0)):
        return op.rhs
    return evaluate(constants, op.result.type, partial(function, format_of(op.result.type)))


@folds(arith.NegF)
def negation(op: arith.NegF, constants: Constants) -> Folded:
    """-(-x)  ->  x"""
    if inner := op.operand.defined_by(arith.NegF):
        return inner.operand
    return evaluate(constants, op.result.type, partial(ieee.negate, format_of(op.result.type)))


@folds(arith.CmpF)
def compare(op: arith.CmpF, constants: Constants) -> Folded:
    """A comparison of two scalar constants, or of anything with a NaN, is constant."""
    lhs, rhs = constants
    if any(isinstance(constant, FloatAttr) and is_nan(constant) for constant in constants):
        return bool_attr(holds(op.predicate, None))
    if isinstance(lhs, FloatAttr) and isinstance(rhs, FloatAttr):
        return bool_attr(holds(op.predicate, ieee.compare(lhs.type.format, lhs.bits, rhs.bits)))
    return None
