"""Ops that rearrange the elements of vectors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.arith import element_bits
from pyopt.dialects.vector.common import (
    UNIT_DIM,
    Dimension,
    RankedVector,
    dimensions,
    fixed_length,
    same_element,
    vector_type,
    vector_with,
)
from pyopt.dialects.vector.elements import POISON_INDEX
from pyopt.interfaces.views import ViewLike
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyMemRef, AnyVector, statically_shaped
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop, result
from pyopt.ir.declare.kinds import DENSE_I64S
from pyopt.ir.declare.rules import AllTypesMatch, Check, TypesMatch
from pyopt.ir.shaped import MemRefType, StridedLayout, VectorType, contiguous_strides
from pyopt.ir.types import NumberType, Type


class Reshaping(Op):
    source: Operand = operand(AnyVector)
    result: Result = result(AnyVector)
    syntax = "$source attr-dict `:` type($source) `to` type($result)"
    pure = True


def _spell(dim: Dimension) -> str:
    return f"[{dim[0]}]" if dim[1] else str(dim[0])


class Broadcast(Reshaping, name="vector.broadcast"):
    source: Operand = operand()
    rules = (same_element("source operand and result", "source", "result"),)

    def verify(self) -> None:
        source, target = self.source.type, dimensions(self.result.type)
        if source.scalar is not source and not isinstance(source, VectorType):
            raise self.error("source type is not a vector")
        if len(dimensions(source)) > len(target):
            raise self.error("source rank higher than destination rank")
        for own, wanted in zip(dimensions(source), target[len(target) - len(dimensions(source)) :], strict=True):
            if own not in (wanted, UNIT_DIM):
                raise self.error(f"dimension mismatch ({_spell(own)} vs. {_spell(wanted)})")


class ShapeCast(Reshaping, name="vector.shape_cast"):
    def verify(self) -> None:
        source, target = vector_type(self.source), vector_type(self.result)
        if source.element is not target.element:
            raise self.error("has different source and result element types")
        for noun, before, after in (
            ("elements", source.element_count, target.element_count),
            ("scalable dims", sum(source.scalable), sum(target.scalable)),
        ):
            if before != after:
                raise self.error(f"has different number of {noun} at source ({before}) and result ({after})")


class BitCast(Reshaping, name="vector.bitcast"):
    rules = (
        Check(
            "all of {source, result} have same rank",
            lambda op: vector_type(op.source).rank == vector_type(op.result).rank,
        ),
    )

    def verify(self) -> None:
        source, target = vector_type(self.source), vector_type(self.result)
        for dim, (before, after) in enumerate(zip(source.shape[:-1], target.shape, strict=False)):
            if before != after:
                raise self.error(f"dimension size mismatch at: {dim}")
        if minor_bits(source) != minor_bits(target):
            what = "minor 1-D vectors" if source.rank else "0-D vector element types"
            raise self.error(f"source/result bitwidth of the {what} must be equal")


def minor_bits(type: Type) -> int:
    """The size of a scalar, or of a vector's last dimension. A pointer counts as 64 bits."""
    length = dimensions(type)[-1][0] if dimensions(type) else 1
    return length * (element_bits(type) if isinstance(type.scalar, NumberType) else 64)


class Transpose(Reshaping, name="vector.transpose"):
    permutation: Property[tuple[int, ...]] = prop(DENSE_I64S)
    syntax = "$source `,` $permutation attr-dict `:` type($source) `to` type($result)"
    rules = (same_element("operand and result", "source", "result"),)

    @staticmethod
    def build(source: Value, permutation: Sequence[int]) -> Transpose:
        dims = dimensions(source.type)
        return Transpose(
            source, vector_with([dims[dim] for dim in permutation], source.type.scalar), tuple(permutation)
        )

    def verify(self) -> None:
        source, target, permutation = vector_type(self.source), vector_type(self.result), self.permutation
        if source.rank != target.rank:
            raise self.error(f"vector result rank mismatch: {target.rank}")
        if len(permutation) != target.rank:
            raise self.error(f"transposition length mismatch: {len(permutation)}")
        for position, dim in enumerate(permutation):
            if not 0 <= dim < source.rank:
                raise self.error(f"transposition index out of range: {dim}")
            if dim in permutation[:position]:
                raise self.error(f"duplicate position index: {dim}")
            if target.shape[position] != source.shape[dim]:
                raise self.error(f"dimension size mismatch at: {dim}")


class Shuffle(Op, name="vector.shuffle"):
    v1: Operand = operand(fixed_length(AnyVector))
    v2: Operand = operand(fixed_length(AnyVector))
    mask: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = inferred(RankedVector)
    syntax = "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)"
    rules = (
        same_element("first operand v1 and result", "v1", "result"),
        same_element("second operand v2 and result", "v2", "result"),
    )
    pure = True

    def infer_result_types(self) -> Sequence[Type]:
        return [vector_with([(len(self.mask), False), *dimensions(self.v1.type)[1:]], self.v1.type.scalar)]

    def verify(self) -> None:
        first, second, target = (vector_type(value) for value in (self.v1, self.v2, self.result))
        if first.rank != second.rank or target.rank != max(first.rank, 1):
            raise self.error("rank mismatch")
        if not first.shape[1:] == second.shape[1:] == target.shape[1:]:
            raise self.error("dimension mismatch")
        if not self.mask:
            raise self.error("invalid mask length")
        if len(self.mask) != target.shape[0]:
            raise self.error("mask length mismatch")
        available = first.shape[0] + second.shape[0] if first.rank else 2
        for number, index in enumerate(self.mask, 1):
            if not POISON_INDEX <= index < available:
                raise self.error(f"mask index #{number} out of range")


def _doubled(type: VectorType) -> Type:
    *leading, (size, scalable) = dimensions(type) or [UNIT_DIM]
    return vector_with([*leading, (size * 2, scalable)], type.element)


def _halved(type: VectorType) -> Type:
    return type.with_shape([*type.shape[:-1], max(type.shape[-1] // 2, 1)])


class Interleave(Op, name="vector.interleave"):
    lhs: Operand = operand(AnyVector)
    rhs: Operand = operand(AnyVector)
    result: Result = inferred(RankedVector)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"
    rules = (
        AllTypesMatch("lhs", "rhs"),
        TypesMatch("type of 'result' is double the width of the inputs", "lhs", "result", _doubled),
    )
    pure = True


class Deinterleave(Op, name="vector.deinterleave"):
    source: Operand = operand(RankedVector)
    even: Result = inferred(RankedVector, name="res1")
    odd: Result = inferred(RankedVector, name="res2")
    syntax = "$source attr-dict `:` type($source) `->` type($even)"
    rules = (
        Check(
            "the trailing dimension of the source vector has an even number of elements",
            lambda op: vector_type(op.source).shape[-1] % 2 == 0,
        ),
        TypesMatch(
            "the trailing dimension of the results is half the width of source trailing dimension",
            "source",
            "even",
            _halved,
        ),
        AllTypesMatch("even", "odd"),
    )
    pure = True


class TypeCast(ViewLike, name="vector.type_cast"):
    memref: Operand = operand(statically_shaped(AnyMemRef))
    result: Result = result(AnyMemRef)
    syntax = "$memref attr-dict `:` type($memref) `to` type($result)"
    pure = True

    def verify(self) -> None:
        source, target = self.memref.type, self.result.type
        assert isinstance(source, MemRefType) and isinstance(target, MemRefType)
        if source.strided is not StridedLayout(contiguous_strides(source.shape)):
            raise self.error("expects operand to be a memref with identity layout")
        if target.layout:
            raise self.error("expects result to be a memref with identity layout")
        if source.memory_space is not target.memory_space:
            raise self.error("expects result in same memory space")
        if source.element.scalar is not target.element.scalar:
            raise self.error(f"expects result and operand with same underlying scalar type: '{target}'")
        before, after = ((*type.shape, *(size for size, _ in dimensions(type.element))) for type in (source, target))
        if before != after:
            raise self.error(f"expects concatenated result and operand shapes to be equal: '{target}'")
