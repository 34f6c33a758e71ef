"""What each elementwise op of TOSA does to one element."""

from __future__ import annotations

import math as real_math
from collections.abc import Callable

from pyopt.conversions.tosa.rewriter import clamped, is_unsigned, signless, widened
from pyopt.dialects import arith, math, tosa
from pyopt.dialects.tosa.base import constant_scalar
from pyopt.dialects.tosa.folds import integer_range
from pyopt.ir.core import Op
from pyopt.ir.types import F32, I1, I8, I32, FloatType, IntegerType, NumberType
from pyopt.transforms.arith.terms import Term

#: Takes the op, and an element of each operand that it reads.
Computation = Callable[..., Term]


def _applying(op_class: Callable[..., Op]) -> Computation:
    return lambda op, first, *others: first.apply(op_class, *others)


def _by_sign(signed: Computation, unsigned: Computation) -> Computation:
    return lambda op, *elements: (unsigned if is_unsigned(op.operands[0].type) else signed)(op, *elements)


def _comparing(predicate: str) -> Computation:
    return lambda op, lhs, rhs: lhs.compare(predicate, rhs)


def is_nan(value: Term) -> Term:
    return value.compare("uno", value)


def _picking(op_class: Callable[..., Op]) -> Computation:
    def pick(op: tosa.ComparesFloats, lhs: Term, rhs: Term) -> Term:
        picked = lhs.apply(op_class, rhs)
        if not op.ignores_nan:
            return picked
        lhs_is_nan, rhs_is_nan = is_nan(lhs), is_nan(rhs)
        return picked.unless(lhs_is_nan, rhs).unless(rhs_is_nan, lhs)

    return pick


def _sigmoid(op: Op, x: Term) -> Term:
    one = x.like(1)
    return one / ((-x).apply(math.Exp) + one)


def _clamp(op: tosa.Clamp, x: Term) -> Term:
    low, high = (
        x.formula.emit(arith.Constant(bound)) if x.is_float else x.like(number)
        for bound, number in zip((op.min_val, op.max_val), op.bounds, strict=True)
    )
    result = clamped(x, low, high, unsigned=is_unsigned(op.input.type) or x.type is I1)
    return result.unless(is_nan(x), low) if x.is_float and op.ignores_nan else result


def _multiply(op: tosa.Mul, lhs: Term, rhs: Term, shift: Term | None = None) -> Term:
    if shift is None and not constant_scalar(op.shift):
        type, extend = signless(op.output.type.scalar), arith.ExtUI if is_unsigned(op.lhs.type) else arith.ExtSI
        return lhs * rhs if lhs.type is type else lhs.cast(extend, type) * rhs.cast(extend, type)
    shift = shift or lhs.formula.constant(constant_scalar(op.shift) or 0, I8)
    return scaled(widened(lhs, I32), widened(rhs, I32), shift)


def scaled(value: Term, multiplier: Term, shift: Term, rounding: str = "SINGLE_ROUND") -> Term:
    return value.formula.emit(tosa.ApplyScale(value.value, multiplier.value, shift.value, I32, rounding_mode=rounding))


def _negate(op: tosa.Negate, x: Term, *zero_points: Term) -> Term:
    """`input_zp + output_zp - x`, in a type that holds it, and then clamped"""
    type = x.type
    assert isinstance(type, IntegerType)
    least, greatest = integer_range(type)
    if zero_points:
        wide = IntegerType(64)
        total = widened(zero_points[0], wide) + widened(zero_points[1], wide)
    else:
        number = (constant_scalar(op.input_zp) or 0) + (constant_scalar(op.output_zp) or 0)
        needed = (abs(number) - least).bit_length() + 1
        wide = IntegerType(next((width for width in (16, 32, 64) if width >= needed), needed))
        total = x.formula.constant(number, wide)
    difference = total - widened(x, wide)
    limited = clamped(difference, total.like(least), total.like(greatest))
    return limited if wide is type else limited.cast(arith.TruncI, type)


def _shift_right(op: tosa.ArithmeticRightShift, x: Term, count: Term) -> Term:
    shifted = x.apply(arith.ShRSI, count)
    if not op.round:
        return shifted
    one, zero, false, true = x.like(1), x.like(0), x.formula.constant(0, I1), x.formula.constant(1, I1)
    shifts = count.compare("sgt", zero)
    last_bit_out = x.apply(arith.ShRSI, count - one).cast(arith.TruncI, I1) & true
    return shifted + shifts.select(last_bit_out, false).cast(arith.ExtUI, x.type)


def _cast(op: tosa.Cast, x: Term) -> Term:
    source, target = x.type, signless(op.output.type.scalar)
    assert isinstance(source, NumberType) and isinstance(target, NumberType)
    from_unsigned = source is I1 or is_unsigned(op.input.type)
    if source is target:
        return x
    if target is I1:
        return x.compare("une" if x.is_float else "ne", 0)
    if isinstance(target, FloatType):
        if not x.is_float:
            return x.cast(arith.UIToFP if from_unsigned else arith.SIToFP, target)
        if source.bits == target.bits:
            return x.cast(arith.ExtF, F32).cast(arith.TruncF, target)
        return x.cast(arith.ExtF if source.bits < target.bits else arith.TruncF, target)
    if x.is_float:
        element = op.output.type.scalar
        assert isinstance(element, IntegerType)
        return saturated(x.apply(math.RoundEven), element, *integer_range(element))
    return x.cast(arith.TruncI if source.bits > target.bits else arith.ExtUI if from_unsigned else arith.ExtSI, target)


def saturated(whole: Term, type: IntegerType, least: int, greatest: int) -> Term:
    """A float without a fraction as the nearest integer from `least` to `greatest`."""
    assert isinstance(whole.type, FloatType)
    format, integer = whole.type.format, signless(type)
    convert, number = arith.FPToUI if is_unsigned(type) else arith.FPToSI, whole.formula.constant
    if format.to_float(format.largest) < greatest:
        # Every finite float fits.
        converted = (whole if least else whole.apply(arith.MaximumF, 0)).cast(convert, integer)
        infinities = whole.like(real_math.inf), whole.like(-real_math.inf)
        is_over, is_under = (whole.compare("ueq", infinity) for infinity in infinities)
        low, high = number(least, integer), number(greatest, integer)
        return converted.unless(is_over, high).unless(is_under, low)
    low = whole.like(least)
    if greatest.bit_length() <= format.precision:
        return clamped(whole, low, whole.like(greatest)).cast(convert, integer)
    beyond, high = whole.like(greatest + 1), number(greatest, integer)
    converted = whole.apply(arith.MaximumF, low).cast(convert, integer)
    return converted.unless(whole.compare("uge", beyond), high)


_ON_BOTH: dict[type[Op], Computation] = {
    tosa.Add: lambda op, lhs, rhs: lhs + rhs,
    tosa.Sub: lambda op, lhs, rhs: lhs - rhs,
    tosa.Select: lambda op, condition, on_true, on_false: condition.select(on_true, on_false),
    tosa.Clamp: _clamp,
    tosa.Cast: _cast,
}
_FUNCTIONS: dict[type[Op], Callable[..., Op]] = {
    tosa.Abs: math.AbsF, tosa.Ceil: math.Ceil, tosa.Cos: math.Cos, tosa.Erf: math.Erf, tosa.Exp: math.Exp,
    tosa.Floor: math.Floor, tosa.Log: math.Log, tosa.Pow: math.PowF, tosa.Rsqrt: math.Rsqrt, tosa.Sin: math.Sin,
    tosa.Tanh: math.Tanh,
}  # fmt: skip
_ON_FLOATS: dict[type[Op], Computation] = {
    **_ON_BOTH,
    **{op_class: _applying(function) for op_class, function in _FUNCTIONS.items()},
    tosa.Mul: lambda op, lhs, rhs, *shift: lhs * rhs,
    tosa.Negate: lambda op, x, *zero_points: -x,
    tosa.Reciprocal: lambda op, x: x.like(1) / x,
    tosa.Sigmoid: _sigmoid,
    tosa.Maximum: _picking(arith.MaximumF),
    tosa.Minimum: _picking(arith.MinimumF),
    tosa.Equal: _comparing("oeq"),
    tosa.Greater: _comparing("ogt"),
    tosa.GreaterEqual: _comparing("oge"),
}
_INSTRUCTIONS: dict[type[Op], Callable[..., Op]] = {
    tosa.BitwiseAnd: arith.AndI, tosa.BitwiseOr: arith.OrI, tosa.BitwiseXor: arith.XorI, tosa.LogicalAnd: arith.AndI,
    tosa.LogicalOr: arith.OrI, tosa.LogicalXor: arith.XorI, tosa.LogicalLeftShift: arith.ShLI,
    tosa.LogicalRightShift: arith.ShRUI, tosa.IntDiv: arith.DivSI, tosa.Clz: math.Ctlz,
}  # fmt: skip
_ON_INTEGERS: dict[type[Op], Computation] = {
    **_ON_BOTH,
    **{op_class: _applying(instruction) for op_class, instruction in _INSTRUCTIONS.items()},
    tosa.Abs: _by_sign(lambda op, x: x.apply(arith.MaxSI, x.like(0) - x), lambda op, x: x),
    tosa.Mul: _multiply,
    tosa.Negate: _negate,
    tosa.BitwiseNot: lambda op, x: x ^ -1,
    tosa.LogicalNot: lambda op, x: x ^ 1,
    tosa.ArithmeticRightShift: _shift_right,
    tosa.Maximum: _by_sign(_applying(arith.MaxSI), _applying(arith.MaxUI)),
    tosa.Minimum: _by_sign(_applying(arith.MinSI), _applying(arith.MinUI)),
    tosa.Equal: _comparing("eq"),
    tosa.Greater: _by_sign(_comparing("sgt"), _comparing("ugt")),
    tosa.GreaterEqual: _by_sign(_comparing("sge"), _comparing("uge")),
}


def computation_of(op: tosa.Elementwise) -> Computation | None:
    """None where the op has no meaning for its elements."""
    if not all(isinstance(value.type.scalar, NumberType) for value in (*op.operands, *op.results)):
        return None
    if isinstance(op, tosa.Negate) and is_unsigned(op.input.type):
        return None
    element = op.inputs[-1].type.scalar
    if isinstance(op, tosa.Mul) and isinstance(element, IntegerType) and constant_scalar(op.shift) != 0:
        return _multiply if element.width <= 32 and op.output.type.scalar is I32 else None
    return (_ON_FLOATS if isinstance(element, FloatType) else _ON_INTEGERS).get(type(op))
