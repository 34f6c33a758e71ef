"""Arith as C operators. Integers that may wrap are computed unsigned, since signed overflow is undefined in C."""

from __future__ import annotations

from pyopt.conversions.to_emitc.rewriter import CRewriter, with_sign
from pyopt.dialects import arith, emitc
from pyopt.ir.attributes import bool_attr
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.types import I1, I8, IntegerType, Type
from pyopt.rewrite.patterns import PatternSet

patterns = PatternSet()

_ON_FLOATS: dict[type[Op], type[Op]] = {
    arith.AddF: emitc.Add,
    arith.SubF: emitc.Sub,
    arith.MulF: emitc.Mul,
    arith.DivF: emitc.Div,
    arith.NegF: emitc.UnaryMinus,
    arith.ExtF: emitc.Cast,
    arith.TruncF: emitc.Cast,
}
_ON_INTEGERS: dict[type[Op], type[Op]] = {
    arith.AddI: emitc.Add,
    arith.SubI: emitc.Sub,
    arith.MulI: emitc.Mul,
    arith.DivSI: emitc.Div,
    arith.DivUI: emitc.Div,
    arith.RemSI: emitc.Rem,
    arith.RemUI: emitc.Rem,
    arith.AndI: emitc.BitwiseAnd,
    arith.OrI: emitc.BitwiseOr,
    arith.XorI: emitc.BitwiseXor,
}
_UI16, _UI32 = IntegerType(16, "u"), IntegerType(32, "u")


def _integer_type(value: Value, b: CRewriter) -> Type | None:
    """The converted type of `value`, if that is one of C's integers."""
    type = b.types.convert(value.type)
    return type if type and (emitc.is_integer(type) or type in emitc.POINTER_WIDE) else None


@patterns(arith.Constant)
def constant(op: arith.Constant, b: CRewriter) -> bool:
    if (type := b.types.convert(op.result.type)) is None:
        return False
    b.replace_with(op, emitc.Constant(op.constant, type))
    return True


@patterns(*_ON_FLOATS)
def float_operator(op: Op, b: CRewriter) -> bool:
    if not all(map(emitc.is_float, types_of((*op.operands, *op.results)))):
        return False
    if isinstance(op, arith.TruncF) and op.rounding is not None:
        return False
    b.replace_with(op, _ON_FLOATS[type(op)].create(b.converted_all(op.operands), types_of(op.results)))
    return True


@patterns(*_ON_INTEGERS)
def integer_operator(op: Op, b: CRewriter) -> bool:
    result = _integer_type(op.results[0], b)
    if result is None or (result is I1 and not isinstance(op, arith.AndI | arith.OrI | arith.XorI)):
        return False
    if isinstance(op, arith.DivSI | arith.RemSI):
        working = with_sign(result, unsigned=False)
    elif result is I1 or (isinstance(op, arith.AddI | arith.SubI | arith.MulI) and "nsw" in op.overflow):
        working = result
    else:
        working = with_sign(result, unsigned=True)
    if working is _UI16 and isinstance(op, arith.MulI):
        # C would promote them to int, in which their product can overflow.
        working = _UI32
    computed = b.emit(_ON_INTEGERS[type(op)].create(b.operands_as(op.operands, working), [working]))
    b.replace(op, b.cast(computed, result))
    return True


@patterns(arith.ShLI, arith.ShRSI, arith.ShRUI)
def shift(op: Op, b: CRewriter) -> bool:
    """amount < width ? value << amount : 0, since too long a shift is poison in arith, but undefined in C."""
    type = _integer_type(op.results[0], b)
    if type is None or type is I1:
        return False
    working, unsigned = with_sign(type, unsigned=not isinstance(op, arith.ShRSI)), with_sign(type, unsigned=True)
    value, amount = b.cast(b.converted(op.operands[0]), working), b.cast(b.converted(op.operands[1]), unsigned)
    if isinstance(type, IntegerType):
        width = b.integer(type.width, unsigned)
    else:
        eight = b.integer(8, unsigned)
        width = b.emit(emitc.Mul(eight, b.emit(emitc.CallOpaque("sizeof", [eight], [unsigned])), unsigned))
    inputs = [value, amount, b.emit(emitc.Cmp("lt", amount, width, I1)), b.integer(0, working)]
    body = Block(types_of(inputs), op.loc)
    guarded = b.emit(emitc.Expression(inputs, working, Region(body)))
    with b.at_end(body):
        value, amount, is_short, zero = body.arguments
        operator = emitc.LeftShift if isinstance(op, arith.ShLI) else emitc.RightShift
        b.insert(emitc.Yield(b.emit(emitc.Conditional(is_short, b.emit(operator(value, amount, working)), zero))))
    b.replace(op, b.cast(guarded, type))
    return True


@patterns(arith.CmpI)
def compare_integers(op: arith.CmpI, b: CRewriter) -> bool:
    if (type := _integer_type(op.lhs, b)) is None:
        return False
    lhs, rhs = b.operands_as(op.operands, with_sign(type, unsigned=op.predicate.startswith("u")))
    if type is I1 and op.predicate.startswith("s"):
        # With a sign, true is -1.
        lhs, rhs = rhs, lhs
    b.replace_with(op, emitc.Cmp(op.predicate[-2:], lhs, rhs, I1))
    return True


@patterns(arith.CmpF)
def compare_floats(op: arith.CmpF, b: CRewriter) -> bool:
    """Only a NaN differs from itself."""
    if not emitc.is_float(op.lhs.type):
        return False
    if op.predicate in ("false", "true"):
        b.replace_with(op, emitc.Constant(bool_attr(op.predicate == "true"), I1))
        return True
    lhs, rhs = b.converted_all(op.operands)
    compared = None if op.predicate in ("ord", "uno") else b.emit(emitc.Cmp(op.predicate[1:], lhs, rhs, I1))
    is_ordered = op.predicate.startswith("o")
    combine = emitc.LogicalAnd if is_ordered else emitc.LogicalOr
    first, second = [b.emit(emitc.Cmp("eq" if is_ordered else "ne", each, each, I1)) for each in (lhs, rhs)]
    by_order = b.emit(combine(first, second))
    b.replace(op, b.emit(combine(by_order, compared)) if compared else by_order)
    return True


@patterns(arith.Select)
def select(op: arith.Select, b: CRewriter) -> bool:
    if op.condition.type is not I1 or b.types.assignable(types_of(op.results)) is None:
        return False
    b.replace_with(op, emitc.Conditional(*b.converted_all(op.operands)))
    return True


@patterns(arith.TruncI, arith.ExtSI, arith.ExtUI, arith.IndexCast, arith.IndexCastUI)
def resize_integer(op: Op, b: CRewriter) -> bool:
    source, target = _integer_type(op.operands[0], b), _integer_type(op.results[0], b)
    unsigned = not isinstance(op, arith.ExtSI | arith.IndexCast)
    if source is None or target is None or (source is I1 and not unsigned):
        return False
    value = b.converted(op.operands[0])
    if target is I1:
        # A cast to bool looks at every bit.
        value = b.emit(emitc.BitwiseAnd(value, b.integer(1, source), source))
    else:
        value = b.cast(b.cast(value, with_sign(source, unsigned=unsigned)), with_sign(target, unsigned=unsigned))
    b.replace(op, b.cast(value, target))
    return True


@patterns(arith.FPToSI, arith.FPToUI)
def float_to_integer(op: Op, b: CRewriter) -> bool:
    target = _integer_type(op.results[0], b)
    if target is None or target is I1:
        return False
    (value,) = b.operands_as(op.operands, with_sign(target, unsigned=isinstance(op, arith.FPToUI)))
    b.replace(op, b.cast(value, target))
    return True


@patterns(arith.SIToFP, arith.UIToFP)
def integer_to_float(op: Op, b: CRewriter) -> bool:
    source, target = _integer_type(op.operands[0], b), op.results[0].type
    if source is None or not emitc.is_float(target):
        return False
    (value,) = b.operands_as(op.operands, with_sign(source, unsigned=isinstance(op, arith.UIToFP)))
    if value.type is I1:
        # With a sign, true is -1.
        value = b.emit(emitc.UnaryMinus(b.cast(value, I8), I8))
    b.replace(op, b.cast(value, target))
    return True
