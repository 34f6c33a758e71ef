"""Passes that give the tensors of a TOSA function other element types: without signs, or of 32 bits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pyopt.conversions.retyping import has_legal_types, retype_function, retype_passing_on
from pyopt.conversions.tosa.rewriter import is_unsigned, signless
from pyopt.dialects import func, tosa
from pyopt.dialects.tosa.base import as_dense
from pyopt.dialects.tosa.folds import integer_range
from pyopt.dialects.tosa.shapes import shape_of
from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr, TypeAttr
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import error_at, report
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr, number_attr
from pyopt.ir.shaped import DYNAMIC, TensorType, UnrankedTensorType
from pyopt.ir.types import F32, F64, I32, FloatType, IntegerType, NumberType, Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.targets import ConversionTarget, OpKind, Rule, TypeConverter

Number = IntegerAttr | FloatAttr


class _Elements(TypeConverter):
    def __init__(self, change: Callable[[Type], Type], *kinds: type[Type]) -> None:
        self.convert_element, self.kinds = change, (TensorType, UnrankedTensorType, *kinds)

    def convert(self, type: Type) -> Type:
        return type.with_element(self.convert_element(type.scalar)) if isinstance(type, self.kinds) else type


class _Retyper(ConversionRewriter[_Elements]):
    def materialize(self, inputs: tuple[Value, ...], type: Type, original: Type) -> Value:
        if isinstance(type, NumberType):
            raise error_at(self.loc, f"cannot narrow this scalar of type '{original}': TOSA casts only tensors")
        return self.emit(tosa.Cast(inputs[0], type))

    def retype(self, op: Op, change: Callable[[Number, NumberType], Number | None]) -> bool:
        """Give `op` its new types, unless `change` cannot take a number in its attributes there."""
        changed = {
            name: self._attribute(value, change) for name, value in (*op.properties.items(), *op.attributes.items())
        }
        if None in changed.values():
            return False
        op.with_attributes({name: value for name, value in changed.items() if value})
        return retype_passing_on(op, self)

    def _attribute(self, value: Attribute, change: Callable[[Number, NumberType], Number | None]) -> Attribute | None:
        if isinstance(value, TypeAttr):
            return TypeAttr(self.types.convert(value.value))
        if not isinstance(value, Number | ElementsAttr) or self.types.is_legal([value.type]):
            return value
        element = self.types.convert(value.type).scalar
        assert isinstance(element, NumberType)
        if isinstance(value, Number):
            return change(value, element)
        if (dense := as_dense(value)) is None:
            return None
        numbers = [change(number_attr(number, dense.number_type), element) for number in dense.stored_numbers]
        return (
            None if None in numbers else DenseElementsAttr.of(dense.type.with_element(element), filter(None, numbers))
        )


#: Without signs, these compute something else.
_SIGN_DEPENDENT = (
    tosa.Abs, tosa.Cast, tosa.Maximum, tosa.Minimum, tosa.Greater, tosa.GreaterEqual, tosa.ArgMax,
    tosa.ReduceMax, tosa.ReduceMin, tosa.MaxPool2D,
)  # fmt: skip
_without_signs = PatternSet()
_without_signs(func.Func)(retype_function)


@_without_signs(Op, benefit=0)
def drop_signs(op: Op, rewriter: _Retyper) -> bool:
    if isinstance(op, tosa.Clamp):
        # Its bounds would be in another order.
        return False
    if isinstance(op, _SIGN_DEPENDENT) and is_unsigned(op.operands[0].type):
        report(op.warning(f"'{op.name}' will read its unsigned operand as signed"))
    return rewriter.retype(op, lambda number, type: IntegerAttr(int(number.value), type))


@declare_pass("tosa-convert-integer-type-to-signless", title="TosaConvertIntegerTypeToSignless", anchor="func.func")
def convert_to_signless(root: Op) -> None:
    """Give tensors of unsigned integers signless ones instead."""
    types = _Elements(signless)
    target = ConversionTarget(dynamic={Op: partial(has_legal_types, types)}, full=True)
    _Retyper(types).convert(root, _without_signs, target)


@dataclass(frozen=True, kw_only=True)
class Narrowing:
    aggressive_rewrite: bool = option(False, "Also narrow where that may change results")
    convert_function_boundaries: bool = option(False, "Also narrow arguments and results, rather than casting them")


#: They give no number that they did not get.
_ONLY_MOVING = (
    tosa.Const, tosa.Concat, tosa.Pad, tosa.Reshape, tosa.Reverse, tosa.Slice, tosa.Tile, tosa.Transpose, tosa.Identity,
    tosa.ControlFlow, tosa.Yield,
)  # fmt: skip


def _nearest(number: Number, type: NumberType) -> Number:
    if isinstance(type, FloatType):
        return FloatAttr.of(number.value, type)
    assert isinstance(type, IntegerType)
    least, greatest = integer_range(type)
    return IntegerAttr(min(max(int(number.value), least), greatest), type)


def _exactly(number: Number, type: NumberType) -> Number | None:
    narrow = _nearest(number, type)
    return narrow if narrow.value == number.value or number.value != number.value else None


def _is_safe_to_narrow(op: Op) -> bool:
    if isinstance(op, tosa.ArgMax) and isinstance(op.output.type.scalar, IntegerType):
        shape = shape_of(op.input)
        return (
            shape is not None and DYNAMIC < shape[op.axis] < integer_range(I32)[1] and op.input.type.scalar is not F64
        )
    if isinstance(op, tosa.Cast):
        source, target = op.input.type.scalar, op.output.type.scalar
        return not (
            type(source) is type(target)
            and isinstance(source, NumberType)
            and isinstance(target, NumberType)
            and source.bits > target.bits
        )
    return isinstance(op, _ONLY_MOVING) or (isinstance(op, tosa.Clamp) and isinstance(op.min_val, IntegerAttr))


def _narrow(root: Op, options: Narrowing, change: Callable[[Type], Type]) -> None:
    types, patterns = _Elements(change, NumberType), PatternSet()

    @patterns(tosa.TosaOp)
    def narrow(op: Op, rewriter: _Retyper) -> bool:
        if options.aggressive_rewrite:
            return rewriter.retype(op, _nearest)
        return _is_safe_to_narrow(op) and rewriter.retype(op, _exactly)

    rules: dict[OpKind, Rule] = {"tosa": partial(has_legal_types, types)}
    if options.convert_function_boundaries:
        patterns(func.Func)(retype_function)
        patterns(func.Return)(retype_passing_on)
        rules |= dict.fromkeys((func.Func, func.Return), partial(has_legal_types, types))
    _Retyper(types).convert(root, patterns, ConversionTarget(legal=[Op], dynamic=rules, full=True))


@declare_pass("tosa-narrow-i64-to-i32", title="TosaNarrowI64ToI32Pass", anchor="func.func", record=Narrowing)
def narrow_integers(root: Op, options: Narrowing) -> None:
    """Compute with 32-bit integers in the place of 64-bit ones."""
    _narrow(
        root,
        options,
        lambda type: type.replace(width=32) if isinstance(type, IntegerType) and type.width == 64 else type,
    )


@declare_pass("tosa-narrow-f64-to-f32", title="TosaNarrowF64ToF32Pass", anchor="func.func", record=Narrowing)
def narrow_floats(root: Op, options: Narrowing) -> None:
    """Compute with f32 in the place of f64."""
    _narrow(root, options, lambda type: F32 if type is F64 else type)
