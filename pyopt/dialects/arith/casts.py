"""Conversions between number types."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.arith.attributes import FASTMATH, OVERFLOW, ROUNDING_MODE
from pyopt.interfaces.casts import CastLike
from pyopt.ir.declare.constraints import (
    AnyFloat,
    FloatLike,
    SignlessInteger,
    SignlessIntegerOrIndex,
    SignlessIntegerOrIndexLike,
    like,
    memref_of,
)
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Operand, Property, Result, operand, prop, result
from pyopt.ir.declare.rules import Check, Rule, SameOperandsAndResultShape
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import INDEX, NumberType, Type

FixedWidthLike = like(SignlessInteger, "signless-fixed-width-integer-like")
IndexCastable = (SignlessIntegerOrIndexLike | memref_of(SignlessIntegerOrIndex)).named(
    "signless-integer-like or memref of signless-integer"
)
BitCastable = (like(SignlessInteger | AnyFloat, "") | memref_of(SignlessInteger | AnyFloat)).named(
    "signless-integer-or-float-like or memref of signless-integer or float"
)


def element_bits(type: Type) -> int:
    element = type.scalar
    assert isinstance(element, NumberType)
    return element.bits


def _same_tensor_dimensions(op: Cast) -> bool:
    return len({type.shape if isinstance(type, TensorType) else () for type in (op.input.type, op.result.type)}) == 1


_SAME_DIMENSIONS = Check("input and output have the same tensor dimensions", _same_tensor_dimensions)


class Cast(CastLike):
    input: Operand = operand()
    result: Result = result()
    syntax = "$input attr-dict `:` type($input) `to` type($result)"
    rules: ClassVar[tuple[Rule, ...]] = (_SAME_DIMENSIONS, SameOperandsAndResultShape)
    pure = elementwise = True

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        encodings = {type.encoding for type in (source, target) if isinstance(type, TensorType)}
        return len(encodings) <= 1 and cls.can_convert(source.scalar, target.scalar)

    @staticmethod
    def can_convert(source: Type, target: Type) -> bool:
        """Like `can_cast`, for element types that meet the op's constraints."""
        return True


class Extension(Cast):
    @staticmethod
    def can_convert(source: Type, target: Type) -> bool:
        return element_bits(source) < element_bits(target)


class Truncation(Cast):
    @staticmethod
    def can_convert(source: Type, target: Type) -> bool:
        return element_bits(source) > element_bits(target)


class IntToInt(Cast):
    input: Operand = operand(FixedWidthLike)
    result: Result = result(FixedWidthLike)


class IntToFloat(Cast):
    input: Operand = operand(FixedWidthLike)
    result: Result = result(FloatLike)


class FloatToInt(Cast):
    input: Operand = operand(FloatLike)
    result: Result = result(FixedWidthLike)


class FloatToFloat(Cast):
    input: Operand = operand(FloatLike)
    result: Result = result(FloatLike)
    fastmath: Property[Flags | None] = prop(FASTMATH, default=None, kw_only=True)


class ExtUI(IntToInt, Extension, name="arith.extui"): ...


class ExtSI(IntToInt, Extension, name="arith.extsi"): ...


class TruncI(IntToInt, Truncation, name="arith.trunci"):
    overflow: Property[Flags] = prop(OVERFLOW, default=NO_FLAGS, name="overflowFlags")
    syntax = "$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($result)"


class ExtF(FloatToFloat, Extension, name="arith.extf"):
    syntax = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)"


class TruncF(FloatToFloat, Truncation, name="arith.truncf"):
    rounding: Property[str | None] = prop(ROUNDING_MODE, default=None, name="roundingmode", kw_only=True)
    syntax = "$input ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)"


class Scaling(FloatToFloat):
    scale: Operand = operand(FloatLike)
    rules = (_SAME_DIMENSIONS,)


class ScalingExtF(Scaling, Extension, name="arith.scaling_extf"):
    syntax = """$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict
                `:` type($input) `,` type($scale) `to` type($result)"""


class ScalingTruncF(Scaling, Truncation, name="arith.scaling_truncf"):
    rounding: Property[str | None] = prop(ROUNDING_MODE, default=None, name="roundingmode", kw_only=True)
    syntax = """$input `,` $scale ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict
                `:` type($input) `,` type($scale) `to` type($result)"""


class UIToFP(IntToFloat, name="arith.uitofp"): ...


class SIToFP(IntToFloat, name="arith.sitofp"): ...


class FPToUI(FloatToInt, name="arith.fptoui"): ...


class FPToSI(FloatToInt, name="arith.fptosi"): ...


class IndexConversion(Cast):
    input: Operand = operand(IndexCastable)
    result: Result = result(IndexCastable)

    @staticmethod
    def can_convert(source: Type, target: Type) -> bool:
        return (source is INDEX) != (target is INDEX)


class IndexCast(IndexConversion, name="arith.index_cast"): ...


class IndexCastUI(IndexConversion, name="arith.index_castui"): ...


class Bitcast(Cast, name="arith.bitcast"):
    input: Operand = operand(BitCastable)
    result: Result = result(BitCastable)

    @staticmethod
    def can_convert(source: Type, target: Type) -> bool:
        return element_bits(source) == element_bits(target)
