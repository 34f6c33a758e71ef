"""Folds of the tosa dialect. Only constants whose elements are all equal are computed with."""

from __future__ import annotations

import operator
from collections.abc import Callable

from pyopt.dialects import tosa
from pyopt.dialects.arith.constants import number_of
from pyopt.dialects.tosa.base import constant_numbers, constant_scalar
from pyopt.dialects.tosa.shapes import OPEN, are_known, quotient, shape_of, sizes_of
from pyopt.dialects.tosa.types import is_integer
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr, bool_attr, wrap
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import I1, FloatType, IntegerType, NumberType
from pyopt.rewrite.dense import element_at, row_major_position
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.support import float_arithmetic

Number = IntegerAttr | FloatAttr


def _splat(constant: Attribute | None) -> Number | None:
    return constant.splat if isinstance(constant, DenseElementsAttr) else None


def _is(constant: Attribute | None, number: int) -> bool:
    splat = _splat(constant)
    return splat is not None and splat.value == number


def _static_result(op: Op) -> TensorType | None:
    """The type of its result, if a constant of plain numbers can have that."""
    type = op.results[0].type
    return type if isinstance(type, TensorType) and type.is_static and isinstance(type.element, NumberType) else None


def _everywhere(op: Op, number: Attribute | None) -> Attribute | None:
    type = _static_result(op)
    return DenseElementsAttr.of(type, [number]) if type and isinstance(number, Number) else None


def _zeros(op: Op) -> Attribute | None:
    type = _static_result(op)
    return number_of(0, type) if type else None


def _if_fitting(op: Op, value: Value) -> Value | None:
    """`value`, unless the result stretches it or says more or less of its shape."""
    return value if value.type is op.results[0].type else None


def _is_plain(op: tosa.Binary | tosa.Mul) -> bool:
    types = op.lhs.type, op.rhs.type, op.output.type
    return all(isinstance(type, TensorType) and isinstance(type.element, NumberType) for type in types)


def _exactly(number: int, type: NumberType) -> IntegerAttr | None:
    """None on overflow, whose result TOSA leaves open."""
    return IntegerAttr(number, type) if wrap(number, type) == number else None


def _combined(op: Op, constants: Constants, on_integers: Callable[[int, int], int], on_floats: str) -> Attribute | None:
    lhs, rhs = map(_splat, constants)
    if isinstance(lhs, FloatAttr) and isinstance(rhs, FloatAttr):
        combine = getattr(float_arithmetic, on_floats)
        return _everywhere(op, FloatAttr(combine(lhs.type.format, lhs.bits, rhs.bits), lhs.type))
    if isinstance(lhs, IntegerAttr) and isinstance(rhs, IntegerAttr):
        return _everywhere(op, _exactly(on_integers(lhs.value, rhs.value), lhs.type))
    return None


@folds(tosa.Add)
def fold_add(op: tosa.Add, constants: Constants) -> Folded:
    """x + 0  ->  x"""
    if not _is_plain(op):
        return None
    for kept, other in ((op.lhs, constants[1]), (op.rhs, constants[0])):
        if _is(other, 0) and _if_fitting(op, kept):
            return kept
    return _combined(op, constants, operator.add, "add")


@folds(tosa.Sub)
def fold_sub(op: tosa.Sub, constants: Constants) -> Folded:
    """x - 0  ->  x"""
    if not _is_plain(op):
        return None
    if _is(constants[1], 0) and _if_fitting(op, op.lhs):
        return op.lhs
    return _combined(op, constants, operator.sub, "subtract")


@folds(tosa.Mul)
def fold_mul(op: tosa.Mul, constants: Constants) -> Folded:
    """x * 0  ->  0,  x * (1 << shift) >> shift  ->  x"""
    element = op.output.type.scalar
    shift = constant_scalar(op.shift) if is_integer(element, 32) else 0
    if not _is_plain(op) or shift is None or shift < 0:
        return None
    for kept, other in ((op.rhs, constants[0]), (op.lhs, constants[1])):
        if _if_fitting(op, kept) and _is(other, 0) and _static_result(op):
            return _everywhere(op, _splat(other))
        if _if_fitting(op, kept) and _is(other, 1 << shift):
            return kept
    lhs, rhs = map(_splat, constants[:2])
    if isinstance(lhs, IntegerAttr) and isinstance(rhs, IntegerAttr) and isinstance(element, IntegerType):
        product = lhs.signed * rhs.signed + (1 << shift >> 1) >> shift
        return _everywhere(op, _exactly(product, element) if shift else IntegerAttr(product, element))
    return _combined(op, constants[:2], operator.mul, "multiply")


@folds(tosa.IntDiv)
def fold_division(op: tosa.IntDiv, constants: Constants) -> Folded:
    """0 / x  ->  0,  x / 1  ->  x"""
    if not _is_plain(op) or op.lhs.type is not op.rhs.type:
        return None
    if _is(constants[0], 0):
        return _zeros(op)
    if _is(constants[1], 1):
        return _if_fitting(op, op.lhs)
    lhs, rhs = map(_splat, constants)
    if isinstance(lhs, IntegerAttr) and isinstance(rhs, IntegerAttr) and rhs.value:
        sign = -1 if rhs.value < 0 else 1
        return _everywhere(op, _exactly(sign * quotient(lhs.value, abs(rhs.value)), lhs.type))
    return None


_RELATIONS = {"tosa.equal": operator.eq, "tosa.greater": operator.gt, "tosa.greater_equal": operator.ge}


@folds(tosa.Comparison)
def fold_comparison(op: tosa.Comparison, constants: Constants) -> Folded:
    """x == x  ->  true, for integers"""
    if isinstance(op, tosa.Equal) and op.lhs is op.rhs and isinstance(op.lhs.type.scalar, IntegerType):
        return _everywhere(op, bool_attr(True))
    lhs, rhs = map(_splat, constants)
    if lhs is None or rhs is None:
        return None
    return _everywhere(op, bool_attr(_RELATIONS[op.name](lhs.value, rhs.value)))


@folds(tosa.Cast)
def fold_cast(op: tosa.Cast, constants: Constants) -> Folded:
    number, target = _splat(constants[0]), op.output.type.scalar
    if _if_fitting(op, op.input):
        return op.input
    if number is None or not isinstance(op.input.type.scalar, NumberType):
        return None
    if isinstance(target, FloatType):
        if isinstance(number, FloatAttr):
            return _everywhere(op, FloatAttr(target.format.convert(number.bits, number.type.format), target))
        return _everywhere(op, FloatAttr(target.format.from_ratio(number.value), target))
    if target is I1:
        return _everywhere(op, bool_attr(number.value != 0))
    if isinstance(target, IntegerType):
        whole = number.value if isinstance(number, IntegerAttr) else _saturated(number.value, target)
        return _everywhere(op, IntegerAttr(whole, target))
    return None


def integer_range(type: IntegerType) -> tuple[int, int]:
    """Its least and greatest value. A bit counts as unsigned."""
    least = 0 if type.signedness == "u" or type.width <= 1 else -(1 << type.width - 1)
    return least, least + (1 << type.width) - 1


def _saturated(number: float, type: IntegerType) -> int:
    least, greatest = integer_range(type)
    return round(min(max(number, least), greatest)) if number == number else 0


@folds(tosa.Reciprocal)
def fold_reciprocal(op: tosa.Reciprocal, constants: Constants) -> Folded:
    number = _splat(constants[0])
    return _everywhere(op, reciprocal(number)) if isinstance(number, FloatAttr) else None


def reciprocal(number: FloatAttr) -> FloatAttr:
    format = number.type.format
    return FloatAttr(float_arithmetic.divide(format, format.from_float(1), number.bits), number.type)


@folds(tosa.Abs)
def fold_abs(op: tosa.Abs, constants: Constants) -> Folded:
    """abs(abs(x))  ->  abs(x)"""
    return _if_fitting(op, op.input) if op.input.defined_by(tosa.Abs) else None


@folds(tosa.Negate)
def fold_negate(op: tosa.Negate, constants: Constants) -> Folded:
    """-(-x)  ->  x"""
    inner = op.input.defined_by(tosa.Negate)
    if inner and all(constant_scalar(zero) == 0 for zero in (*op.operands[1:], *inner.operands[1:])):
        return _if_fitting(op, inner.input)
    return None


@folds(tosa.Select)
def fold_select(op: tosa.Select, constants: Constants) -> Folded:
    shapes = {sizes_of(value, 1) for value in op.operands}
    if len(shapes) > 1 or not are_known(*shapes.pop()):
        # An operand may have to stretch.
        return None
    if op.on_true is op.on_false:
        return _if_fitting(op, op.on_true)
    condition = _splat(constants[0])
    return condition and _if_fitting(op, op.on_true if condition.value else op.on_false)


def _has_unit_axis(op: tosa.Reduction | tosa.ArgMax | tosa.Reverse) -> bool:
    shape = shape_of(op.input)
    return shape is not None and shape[op.axis] == 1


@folds(tosa.Reduction)
def fold_reduction(op: tosa.Reduction, constants: Constants) -> Folded:
    """One element is its own sum."""
    return _if_fitting(op, op.input) if _has_unit_axis(op) else None


@folds(tosa.ArgMax)
def fold_argmax(op: tosa.ArgMax, constants: Constants) -> Folded:
    return _zeros(op) if _has_unit_axis(op) else None


@folds(tosa.Reverse)
def fold_reverse(op: tosa.Reverse, constants: Constants) -> Folded:
    if _splat(constants[0]) and _if_fitting(op, op.input):
        return constants[0]
    return _if_fitting(op, op.input) if _has_unit_axis(op) else None


@folds(tosa.Concat)
def fold_concat(op: tosa.Concat, constants: Constants) -> Folded:
    """concat(concat(a, b), c)  ->  concat(a, b, c)"""

    def parts_of(value: Value) -> tuple[Value, ...]:
        inner = value.defined_by(tosa.Concat)
        return inner.inputs if inner and inner.axis == op.axis else (value,)

    parts = tuple([part for value in op.inputs for part in parts_of(value)])
    if parts == op.inputs:
        return None
    op.inputs = parts
    return IN_PLACE


@folds(tosa.Pad)
def fold_pad(op: tosa.Pad, constants: Constants) -> Folded:
    return _if_fitting(op, op.input) if _is(constants[1], 0) else None


@folds(tosa.Tile)
def fold_tile(op: tosa.Tile, constants: Constants) -> Folded:
    return _if_fitting(op, op.input) if _is(constants[1], 1) else None


@folds(tosa.Resize)
def fold_resize(op: tosa.Resize, constants: Constants) -> Folded:
    scalings = op.scalings
    if scalings and all(each.numerator == each.denominator and each.offset == each.border == 0 for each in scalings):
        return _if_fitting(op, op.input)
    return None


@folds(tosa.Reshape)
def fold_reshape(op: tosa.Reshape, constants: Constants) -> Folded:
    """reshape(reshape(x))  ->  reshape(x)"""
    source, target = op.input.type, op.output.type
    if not (isinstance(source, TensorType) and isinstance(target, TensorType)):
        return None
    if source is target and source.dynamic_count < 2:
        return op.input
    if inner := op.input.defined_by(tosa.Reshape):
        op.input = inner.input
        return IN_PLACE
    values = constants[0]
    # A constant with other uses would be there twice.
    if isinstance(values, DenseElementsAttr) and _static_result(op) and (values.is_splat or op.input.has_one_use):
        return DenseElementsAttr(target, values.data)
    return None


@folds(tosa.Slice)
def fold_slice(op: tosa.Slice, constants: Constants) -> Folded:
    source, values, starts = shape_of(op.input), constants[0], constant_numbers(op.start)
    if source is None:
        return None
    if _if_fitting(op, op.input) and _takes_all(op, source):
        return op.input
    if not (isinstance(values, DenseElementsAttr) and (type := _static_result(op))):
        return None
    if values.is_splat:
        return _everywhere(op, values.splat)
    position = row_major_position(starts, source) if starts and type.element_count == 1 else None
    return None if position is None else _everywhere(op, element_at(values, position))


def _takes_all(op: tosa.Slice, shape: tuple[int, ...]) -> bool:
    starts, sizes = constant_numbers(op.start), constant_numbers(op.size)
    if min(shape) > 0:
        return True
    if starts is None or sizes is None or any(starts):
        return False
    return all(size in (OPEN, whole) for size, whole in zip(sizes, shape, strict=True))


@folds(tosa.Transpose)
def fold_transpose(op: tosa.Transpose, constants: Constants) -> Folded:
    if uniform := _everywhere(op, _splat(constants[0])):
        return uniform
    return _if_fitting(op, op.input) if list(op.perms) == sorted(op.perms) else None
