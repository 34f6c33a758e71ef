"""Ops that build vectors from parts, and take them apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.dialects.vector.common import (
    PunctuationAttr,
    RankedVector,
    dimensions,
    fixed_length,
    same_element,
    vector_or_scalar,
    vector_type,
)
from pyopt.interfaces.mixed import Mixed, dynamic_part, mix, static_part
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyFloat, AnyInteger, AnyVector, Index, vector_of
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    Results,
    inferred,
    inferred_results,
    operand,
    operands,
    optional_operand,
    prop,
    result,
)
from pyopt.ir.declare.kinds import DENSE_I64S, INT64, INT64_ARRAY, STRING
from pyopt.ir.declare.rules import AllTypesMatch, Check, TypesMatch
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import DYNAMIC, VectorType
from pyopt.ir.types import Type

#: A position or shuffle index that stands for no element.
POISON_INDEX = -1
# A vector with more elements than this cannot be the subject of an op with a value for each.
_MOST_ELEMENTS = 1 << 20


def _verify_position(op: Extract | Insert, type: VectorType, noun: str) -> None:
    if op.static_position.count(DYNAMIC) != len(op.dynamic_position):
        raise op.error(
            "mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) "
            "-- this can only happen due to an incorrect fold/rewrite"
        )
    for number, (index, size) in enumerate(zip(op.static_position, type.shape, strict=False), 1):
        if index not in (DYNAMIC, POISON_INDEX) and not 0 <= index < size:
            smaller = f"smaller than the corresponding {noun}"
            raise op.error(f"expected position attribute #{number} to be a non-negative integer {smaller}")


class Extract(Op, name="vector.extract"):
    source: Operand = operand(AnyVector)
    dynamic_position: Operands = operands(Index)
    static_position: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = result()
    syntax = """$source `` custom<DynamicIndexList>($dynamic_position, $static_position)
                attr-dict `:` type($result) `from` type($source)"""
    rules = (same_element("operand and result", "source", "result"),)
    pure = True

    @staticmethod
    def build(source: Value, position: Sequence[Mixed]) -> Extract:
        type = vector_or_scalar(dimensions(source.type)[len(position) :], source.type.scalar)
        return Extract(source, dynamic_part(position), static_part(position), type)

    @property
    def position(self) -> list[Mixed]:
        return mix(self.static_position, self.dynamic_position)

    def verify(self) -> None:
        source, actual = vector_type(self.source), self.result.type
        if isinstance(actual, VectorType) and not actual.rank:
            raise self.plain_error("expected a scalar instead of a 0-d vector as the result type")
        if len(self.static_position) > source.rank:
            raise self.error("expected position attribute of rank no greater than vector rank")
        _verify_position(self, source, "vector dimension or poison (-1)")
        expected = vector_or_scalar(dimensions(source)[len(self.static_position) :], source.element)
        if actual is not expected and {actual, expected} != {source.element, VectorType((1,), source.element)}:
            raise self.error(
                f"inferred type(s) '{expected}' are incompatible with return type(s) of operation '{actual}'"
            )


class Insert(Op, name="vector.insert"):
    value: Operand = operand()
    dest: Operand = operand(AnyVector)
    dynamic_position: Operands = operands(Index)
    static_position: Property[tuple[int, ...]] = prop(DENSE_I64S)
    result: Result = inferred(AnyVector)
    syntax = """$value `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position)
                attr-dict `:` type($value) `into` type($dest)"""
    rules = (same_element("source operand and result", "value", "result"), AllTypesMatch("dest", "result"))
    pure = True

    @staticmethod
    def build(value: Value, dest: Value, position: Sequence[Mixed]) -> Insert:
        return Insert(value, dest, dynamic_part(position), static_part(position))

    @property
    def position(self) -> list[Mixed]:
        return mix(self.static_position, self.dynamic_position)

    def verify(self) -> None:
        dest, part, count = vector_type(self.dest), self.value.type, len(self.static_position)
        if isinstance(part, VectorType) and not part.rank:
            raise self.plain_error("expected a scalar instead of a 0-d vector as the source operand")
        if count > dest.rank:
            raise self.error("expected position attribute of rank no greater than dest vector rank")
        if len(dimensions(part)) + count != dest.rank:
            ranks = "rank + source rank to match" if dimensions(part) else "rank to match the"
            raise self.error(f"expected position attribute {ranks} dest vector rank")
        _verify_position(self, dest, "dest vector dimension")
        if not (part.shape == dest.shape[count:] if isinstance(part, VectorType) else part is dest.element):
            raise self.error(f"cannot insert '{part}' at that position of '{dest}'")


def _element_types(type: VectorType) -> list[Type]:
    return [type.element] * min(type.element_count, _MOST_ELEMENTS)


class FromElements(Op, name="vector.from_elements"):
    elements: Operands = operands()
    result: Result = result(fixed_length(AnyVector))
    syntax = "$elements attr-dict `:` type($result)"
    rules = (
        TypesMatch(
            "shaped type 'dest' matches 'elements' element count and types", "result", "elements", _element_types
        ),
    )
    pure = True


class ToElements(Op, name="vector.to_elements"):
    source: Operand = operand(AnyVector)
    elements: Results = inferred_results()
    syntax = "$source attr-dict `:` type($source)"
    rules = (
        TypesMatch(
            "shaped type 'source' matches 'elements' element count and types", "source", "elements", _element_types
        ),
    )
    pure = True


def _verify_range(op: Op, name: str, values: Sequence[int], low: int, highs: Sequence[int]) -> None:
    for dim, (value, high) in enumerate(zip(values, highs, strict=False)):
        if not low <= value < high:
            raise op.error(f"expected {name} dimension {dim} to be confined to [{low}, {high})")


def _verify_unit_strides(op: Op, strides: Sequence[int]) -> None:
    if any(stride != 1 for stride in strides):
        raise op.error("expected strides to be confined to [1, 2)")


class ExtractStridedSlice(Op, name="vector.extract_strided_slice"):
    source: Operand = operand(RankedVector)
    offsets: Property[tuple[int, ...]] = prop(INT64_ARRAY)
    sizes: Property[tuple[int, ...]] = prop(INT64_ARRAY)
    strides: Property[tuple[int, ...]] = prop(INT64_ARRAY)
    result: Result = result(RankedVector)
    syntax = "$source attr-dict `:` type($source) `to` type($result)"
    rules = (same_element("operand and result", "source", "result"),)
    pure = True

    def verify(self) -> None:
        source, offsets, sizes = vector_type(self.source), self.offsets, self.sizes
        if not len(offsets) == len(sizes) == len(self.strides):
            raise self.error("expected offsets, sizes and strides attributes of same size")
        if len(offsets) > source.rank:
            raise self.error("expected offsets attribute of rank no greater than vector rank")
        past_end = [size + 1 for size in source.shape]
        _verify_range(self, "offsets", offsets, 0, source.shape)
        _verify_range(self, "sizes", sizes, 1, past_end)
        _verify_unit_strides(self, self.strides)
        _verify_range(self, "sum(offsets, sizes)", list(map(sum, zip(offsets, sizes, strict=True))), 1, past_end)
        if (expected := source.with_shape(sizes + source.shape[len(sizes) :])) is not self.result.type:
            raise self.error(f"expected result type to be '{expected}'")
        for dim, (size, (whole, scalable)) in enumerate(zip(sizes, dimensions(source), strict=False)):
            if scalable and size != whole:
                raise self.error(_partial_scalable(dim, size, whole))


def _partial_scalable(dim: int, size: int, whole: int) -> str:
    return f"expected size at idx={dim} to match the corresponding base size from the input vector ({size} vs {whole})"


class InsertStridedSlice(Op, name="vector.insert_strided_slice"):
    value: Operand = operand(RankedVector)
    dest: Operand = operand(RankedVector)
    offsets: Property[tuple[int, ...]] = prop(INT64_ARRAY)
    strides: Property[tuple[int, ...]] = prop(INT64_ARRAY)
    result: Result = inferred(RankedVector)
    syntax = "$value `,` $dest attr-dict `:` type($value) `into` type($dest)"
    rules = (same_element("operand #0 and result", "value", "result"), AllTypesMatch("dest", "result"))
    pure = True

    def verify(self) -> None:
        part, dest = vector_type(self.value), vector_type(self.dest)
        if len(self.offsets) != dest.rank:
            raise self.error("expected offsets of same size as destination vector rank")
        if len(self.strides) != part.rank:
            raise self.error("expected strides of same size as source vector rank")
        if (extra := dest.rank - part.rank) < 0:
            raise self.error("expected source rank to be no greater than destination rank")
        _verify_range(self, "offsets", self.offsets, 0, dest.shape)
        _verify_unit_strides(self, self.strides)
        ends = list(map(sum, zip(self.offsets, (1,) * extra + part.shape, strict=True)))
        _verify_range(self, "sum(offsets, source vector shape)", ends, 1, [size + 1 for size in dest.shape])
        for dim, (own, outer) in enumerate(zip(dimensions(part), dimensions(dest)[extra:], strict=True)):
            if own[1] != outer[1]:
                raise self.error(f"mismatching scalable flags (at source vector idx={dim})")
            if own[1] and own != outer:
                raise self.error(_partial_scalable(dim, own[0], outer[0]))


_Line = AnyVector.where(" of ranks 1", lambda type: len(dimensions(type)) == 1)
_ScalableLine = _Line.where(" of ranks 1", lambda type: dimensions(type)[0][1])


def _aligned_to(field: str, noun: str) -> Check:
    def holds(op: Any) -> bool:
        return not op.pos % vector_type(getattr(op, field)).element_count

    return Check(f"position is a multiple of the {noun} length.", holds)


class ScalableExtract(Op, name="vector.scalable.extract"):
    source: Operand = operand(_ScalableLine)
    pos: Property[int] = prop(INT64)
    result: Result = result(_Line)
    syntax = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"
    rules = (same_element("all of {source, result}", "source", "result"), _aligned_to("result", "result"))
    pure = True


class ScalableInsert(Op, name="vector.scalable.insert"):
    value: Operand = operand(_Line)
    dest: Operand = operand(_ScalableLine)
    pos: Property[int] = prop(INT64)
    result: Result = inferred(_ScalableLine)
    syntax = "$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)"
    rules = (
        same_element("all of {valueToStore, dest}", "value", "dest"),
        AllTypesMatch("dest", "result"),
        _aligned_to("value", "source"),
    )
    pure = True


class Step(Op, name="vector.step"):
    result: Result = result(vector_of(Index).where("vector of index values of ranks 1", _Line.accepts))
    syntax = "attr-dict `:` type($result)"
    pure = True


class VScale(Op, name="vector.vscale"):
    result: Result = inferred(Index)
    syntax = "attr-dict"
    pure = True

    def result_name(self, index: int) -> str:
        return "vscale"


class Fma(Op, name="vector.fma"):
    lhs: Operand = operand(vector_of(AnyFloat))
    rhs: Operand = operand(vector_of(AnyFloat))
    acc: Operand = operand(vector_of(AnyFloat))
    result: Result = inferred(vector_of(AnyFloat))
    syntax = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"
    rules = (AllTypesMatch("lhs", "rhs", "acc", "result"),)
    pure = elementwise = True


class Print(Op, name="vector.print"):
    source: OptionalOperand = optional_operand((AnyVector | AnyInteger | Index | AnyFloat).named(""), default=None)
    punctuation: Property[str] = prop(PunctuationAttr.kind(), default="newline")
    text: Property[str | None] = prop(STRING, default=None, name="stringLiteral")
    syntax = "($source^ `:` type($source))? oilist(`str` $text | `punctuation` $punctuation) attr-dict"
    rules = (
        Check(
            "`source` or `punctuation` are not set when printing strings",
            lambda op: op.text is None or (op.source is None and op.punctuation == "newline"),
        ),
    )

    def effects(self) -> Sequence[Effect]:
        return [Effect("write")]
