"""The folds and canonical forms of index. A fold must hold for targets of 32 and of 64 bits."""

from __future__ import annotations

from pyopt.dialects import index
from pyopt.dialects.arith.evaluation import INTEGER_COMPARISONS, INTEGER_FUNCTIONS, is_integer
from pyopt.interfaces.constants import constant_integer, constant_of
from pyopt.ir.attributes import IntegerAttr, bool_attr, to_signed, to_unsigned
from pyopt.ir.core import Value
from pyopt.ir.types import INDEX, NumberType
from pyopt.rewrite.folding import Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter

_WIDTHS = (32, 64)
_NEUTRAL: dict[type[index.Binary], int] = {index.Add: 0, index.Sub: 0, index.Mul: 1}


@folds(index.Binary)
def binary(op: index.Binary, constants: Constants) -> Folded:
    """x + 0,  x - 0,  x * 1  ->  x,  and  x * 0  ->  0"""
    lhs, rhs = constants
    if isinstance(lhs, IntegerAttr) and isinstance(rhs, IntegerAttr):
        function = INTEGER_FUNCTIONS[op.name.removeprefix("index.") + "i"]
        narrow, wide = (function(to_signed(lhs.value, width), to_signed(rhs.value, width), width) for width in _WIDTHS)
        agree = narrow is not None and wide is not None and to_signed(narrow, 32) == to_signed(wide, 32)
        return IntegerAttr(wide or 0, INDEX) if agree else None
    if type(op) in _NEUTRAL and is_integer(rhs, _NEUTRAL[type(op)]):
        return op.lhs
    return op.rhs if isinstance(op, index.Mul) and is_integer(rhs, 0) else None


@folds(index.Cast)
def cast(op: index.Cast, constants: Constants) -> Folded:
    """A constant, if it is the same on both targets."""
    constant, type = constants[0], op.result.type
    if not isinstance(constant, IntegerAttr) or not isinstance(type, NumberType):
        return None
    read = to_signed if isinstance(op, index.CastS) else to_unsigned
    if type is INDEX:
        return IntegerAttr(read(constant.value, constant.type.bits), INDEX)
    narrow, wide = (IntegerAttr(read(constant.value, width), type) for width in _WIDTHS)
    return wide if narrow is wide else None


def _range_of(value: Value, width: int, is_signed: bool) -> tuple[int, int] | None:
    """The bounds of a constant, or of a maximum or minimum with one, in the order asked for."""
    read = to_signed if is_signed else to_unsigned
    if (constant := constant_integer(value)) is not None:
        return read(constant, width), read(constant, width)
    op = value.op
    if not isinstance(op, (index.MaxS, index.MinS) if is_signed else (index.MaxU, index.MinU)):
        return None
    if (constant := constant_integer(op.rhs)) is None:
        return None
    least = -(1 << width - 1) * is_signed
    bound = read(constant, width)
    return (bound, least + (1 << width) - 1) if isinstance(op, index.MaxS | index.MaxU) else (least, bound)


def _decide(predicate: str, lhs: Value, rhs: int, width: int) -> bool | None:
    compare = INTEGER_COMPARISONS[predicate]
    for is_signed in {"s": [True], "u": [False]}.get(predicate[0], [True, False]):
        if bounds := _range_of(lhs, width, is_signed):
            bound = (to_signed if is_signed else to_unsigned)(rhs, width)
            samples = [*bounds, *[bound] * (bounds[0] <= bound <= bounds[1])]
            if len(answers := {bool(compare(sample, bound, width)) for sample in samples}) == 1:
                return answers.pop()
    return None


@folds(index.Cmp)
def compare(op: index.Cmp, constants: Constants) -> Folded:
    """x ? x,  c0 ? c1  and  max(x, c0) ? c1  are constant where the bounds decide them"""
    if isinstance(rhs := constants[1], IntegerAttr):
        narrow, wide = (_decide(op.predicate, op.lhs, rhs.value, width) for width in _WIDTHS)
        if narrow is not None and narrow == wide:
            return bool_attr(narrow)
    return bool_attr(bool(INTEGER_COMPARISONS[op.predicate](0, 0, 64))) if op.lhs is op.rhs else None


@canonical(index.Associative)
def merge_constants(op: index.Associative, rewriter: Rewriter) -> bool:
    """(x op c0) op c1  ->  x op (c0 op c1)"""
    inner = op.lhs.defined_by(type(op))
    if inner is None or constant_integer(inner.rhs) is None or constant_integer(op.rhs) is None:
        return False
    if binary(op, [constant_of(inner.rhs), constant_of(op.rhs)]) is None:
        return False
    rewriter.replace_with(op, type(op)(inner.lhs, rewriter.fold(type(op)(op.rhs, inner.rhs))))
    return True


@canonical(index.Cmp)
def compare_difference_with_zero(op: index.Cmp, rewriter: Rewriter) -> bool:
    """x - y == 0  ->  x == y.  An order is not kept, since the difference may wrap."""
    for value, zero in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if op.predicate in ("eq", "ne") and constant_integer(zero) == 0 and (difference := value.defined_by(index.Sub)):
            operands = (difference.lhs, difference.rhs) if value is op.lhs else (difference.rhs, difference.lhs)
            rewriter.replace_with(op, index.Cmp(op.predicate, *operands))
            return True
    return False
