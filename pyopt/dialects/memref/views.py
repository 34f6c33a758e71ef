"""Other views of a buffer: casts, parts of it, and new layouts."""

from __future__ import annotations

from collections.abc import Sequence

import pyopt.syntax.index_lists  # noqa: F401 - defines `custom<DynamicIndexList>`
from pyopt.dialects.memref.layouts import (
    StridedMemRef,
    any_rank_type,
    dims_dropped_between,
    drop_dims,
    has_identity_layout,
    layout_of,
    subview_type,
    transposed_type,
    type_of,
)
from pyopt.interfaces.casts import CastLike
from pyopt.interfaces.mixed import Mixed, known_integer, mix, static_part
from pyopt.interfaces.shape_queries import verify_dynamic_sizes
from pyopt.interfaces.slices import SLICE_SYNTAX, Slice, SliceLike, dropped_unit_dims, without_dims
from pyopt.interfaces.views import PassesOn, ViewLike
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.constraints import AnyMemRef, AnyRankedOrUnrankedMemRef, Index, memref_of, of_rank, signless
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    Property,
    Result,
    Results,
    inferred,
    inferred_results,
    operand,
    operands,
    prop,
    result,
)
from pyopt.ir.declare.kinds import AFFINE_MAP, INT32
from pyopt.ir.declare.rules import SameOperandsAndResultType
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout, compatible_sizes, knows_as_much
from pyopt.ir.types import Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class NamedView(ViewLike):
    """A view whose result is named after the op."""

    pure = True

    @property
    def keeps_elements_apart(self) -> bool:
        return True

    def result_name(self, index: int) -> str:
        return self.name.partition(".")[2]


class MemRefCast(NamedView, CastLike):
    source: Operand = operand(AnyRankedOrUnrankedMemRef)
    result: Result = result(AnyRankedOrUnrankedMemRef, name="dest")
    syntax = "$source attr-dict `:` type($source) `to` type($result)"


class Cast(MemRefCast, name="memref.cast"):
    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        if source.scalar is not target.scalar:
            return False
        if any_rank_type(source).memory_space is not any_rank_type(target).memory_space:
            return False
        if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
            return isinstance(source, MemRefType) or isinstance(target, MemRefType)
        if not compatible_sizes(source.shape, target.shape):
            return False
        if source.layout is target.layout:
            return True
        old, new = source.strided, target.strided
        return bool(old and new and compatible_sizes((old.offset, *old.strides), (new.offset, *new.strides)))

    @property
    def only_forgets(self) -> bool:
        """Whether its source is ranked and has every static size, stride and offset that its result has."""
        source, target = self.source.type, self.result.type
        if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
            return False
        old, new = source.strided, target.strided
        if not (old and new):
            return False
        return knows_as_much((*source.shape, old.offset, *old.strides), (*target.shape, new.offset, *new.strides))


def more_static_source(memref: Value) -> Value | None:
    """The source of a cast that only forgets."""
    cast = memref.defined_by(Cast)
    return cast.source if cast and cast.only_forgets else None


class MemorySpaceCast(MemRefCast, name="memref.memory_space_cast"):
    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return source.replace(memory_space=None) is target.replace(memory_space=None)

    def result_name(self, index: int) -> str:
        return "memspacecast"


class AssumeAlignment(NamedView, name="memref.assume_alignment"):
    memref: Operand = operand(AnyMemRef)
    alignment: Property[int] = prop(INT32.where(f"{INT32.summary} whose value is positive", lambda value: value > 0))
    result: Result = inferred(AnyMemRef)
    syntax = "$memref `,` $alignment attr-dict `:` type($memref)"
    rules = (SameOperandsAndResultType,)

    def result_name(self, index: int) -> str:
        return "assume_align"

    def verify(self) -> None:
        if self.alignment.bit_count() != 1:
            raise self.error("alignment must be power of 2")


class DistinctObjects(PassesOn, name="memref.distinct_objects"):
    inputs: Operands = operands(AnyMemRef)
    outputs: Results = inferred_results(AnyMemRef)
    syntax = "$inputs attr-dict `:` type($inputs)"
    pure = True

    def sources_of(self, result_index: int) -> Sequence[Value]:
        return [self.inputs[result_index]]

    def infer_result_types(self) -> Sequence[Type]:
        return types_of(self.inputs)

    def verify(self) -> None:
        if types_of(self.inputs) != types_of(self.outputs):
            raise self.error("operand types and result types must match")
        if not self.inputs:
            raise self.error("expected at least one operand")


class SubView(SliceLike, NamedView, name="memref.subview"):
    source: Operand = operand(AnyMemRef)
    result: Result = result(AnyMemRef)
    syntax = f"$source `` {SLICE_SYNTAX} attr-dict `:` type($source) `to` type($result)"

    @staticmethod
    def build(
        source: Value,
        offsets: Sequence[Mixed],
        sizes: Sequence[Mixed],
        strides: Sequence[Mixed],
        type: Type | None = None,
    ) -> SubView:
        """Without a `type`, it keeps every dimension."""
        part = Slice(offsets, sizes, strides)
        return SubView(source, *part.fields(), type or subview_type(type_of(source), part))

    @property
    def keeps_elements_apart(self) -> bool:
        return all(map(known_integer, self.strides))

    @property
    def dropped_dims(self) -> list[int]:
        """The dimensions of the source that the result lacks."""
        source, actual = type_of(self.source), type_of(self.result)
        if source.rank == actual.rank:
            return []
        full = subview_type(source, self.slice)
        # Where several choices give this type, the source's strides decide, as in MLIR.
        dropped = dims_dropped_between(full.replace(layout=source.strided), actual)
        if dropped is None or drop_dims(full, dropped) is not actual.replace(layout=actual.strided):
            dropped = dims_dropped_between(full, actual)
        assert dropped is not None
        return dropped

    @property
    def result_sizes(self) -> Sequence[Mixed]:
        return without_dims(self.sizes, self.dropped_dims)

    def verify(self) -> None:
        source, actual = type_of(self.source), type_of(self.result)
        if source.memory_space is not actual.memory_space:
            types = f"base memref type '{source}' and subview memref type '{actual}'"
            raise self.plain_error(f"different memory spaces specified for {types}")
        if not source.strided:
            raise self.plain_error(f"base type '{source}' is not strided")
        if problem := _subview_type_error(subview_type(source, self.slice), actual):
            raise self.plain_error(f"{problem}, but got '{actual}'")
        self.verify_in_bounds(source.shape)


def _subview_type_error(full: MemRefType, actual: MemRefType) -> str | None:
    if actual.rank > full.rank:
        return "expected result rank to be smaller or equal to the source rank"
    expected = f"expected result type to be '{full}' or a rank-reduced version."
    if dropped_unit_dims(full.shape, actual.shape) is None:
        return f"{expected} (mismatch of result sizes)"
    if actual.element is not full.element:
        return f"expected result element type to be '{full.element}'"
    dropped = dims_dropped_between(full, actual)
    if dropped is None or drop_dims(full, dropped).layout is not actual.strided:
        return f"{expected} (mismatch of result layout)"
    return None


class ReinterpretCast(SliceLike, NamedView, name="memref.reinterpret_cast"):
    source: Operand = operand(AnyRankedOrUnrankedMemRef)
    result: Result = result(StridedMemRef)
    syntax = """$source `to` `offset` `` `:` custom<DynamicIndexList>($dynamic_offsets, $static_offsets)
                `` `,` `sizes` `` `:` custom<DynamicIndexList>($dynamic_sizes, $static_sizes)
                `` `,` `strides` `` `:` custom<DynamicIndexList>($dynamic_strides, $static_strides)
                attr-dict `:` type($source) `to` type($result)"""

    @staticmethod
    def build(
        source: Value, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed], type: Type | None = None
    ) -> ReinterpretCast:
        if type is None:
            layout = StridedLayout(static_part(strides), *static_part([offset]))
            type = MemRefType(static_part(sizes), source.type.scalar, layout, any_rank_type(source.type).memory_space)
        return ReinterpretCast(source, *Slice([offset], sizes, strides).fields(), type)

    @property
    def keeps_elements_apart(self) -> bool:
        return False

    @property
    def offset(self) -> Mixed:
        return self.offsets[0]

    def list_lengths(self) -> tuple[int, int, int]:
        rank = type_of(self.result).rank
        return 1, rank, rank

    def verify(self) -> None:
        source, target = any_rank_type(self.source.type), type_of(self.result)
        both = f"specified for source type '{source}' and result memref type '{target}'"
        if source.memory_space is not target.memory_space:
            raise self.plain_error(f"different memory spaces {both}")
        if source.element is not target.element:
            raise self.plain_error(f"different element types {both}")
        layout = layout_of(target)
        for noun, given, claimed in (
            ("size", self.static_sizes, target.shape),
            ("offset", self.static_offsets, (layout.offset,)),
            ("stride", self.static_strides, layout.strides),
        ):
            for dim, (expected, actual) in enumerate(zip(given, claimed, strict=True)):
                if actual not in (expected, DYNAMIC):
                    numbers = f"{'dynamic' if expected == DYNAMIC else expected} instead of {actual}"
                    place = "" if noun == "offset" else f" in dim = {dim}"
                    raise self.plain_error(f"expected result type with {noun} = {numbers}{place}")


class Transpose(NamedView, name="memref.transpose"):
    source: Operand = operand(StridedMemRef, name="in")
    permutation: Property[AffineMap] = prop(AFFINE_MAP)
    result: Result = result(StridedMemRef)

    @property
    def order(self) -> list[int]:
        """For each dimension of the result, that of the source."""
        return [dim for dim in self.permutation.dim_positions if dim is not None]

    def verify(self) -> None:
        source, actual = type_of(self.source), type_of(self.result)
        if not self.permutation.is_permutation:
            raise self.error("expected a permutation map")
        if self.permutation.dim_count != source.rank:
            raise self.error("expected a permutation map of same rank as the input")
        expected = transposed_type(source, self.order)
        if actual.replace(layout=actual.strided) is not expected:
            if expected.replace(layout=None).strided is expected.layout:
                expected = expected.replace(layout=None)
            else:
                expected = expected.replace(layout=expected.layout_map)
            raise self.error(
                f"result type '{actual}' is not equivalent to the canonical transposed input type '{expected}'"
            )

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref, permutation = p.operand(), p.bare_affine_map()
        p.attr_dict()
        p.expect(":")
        source = p.resolve(ref, p.type_of(MemRefType, "builtin.memref"))
        p.expect_keyword("to")
        return cls(source, permutation, p.type())

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.source)} {self.permutation.spell_bare()}{p.attr_dict(self)}")
        p.write(f" : {p.type(self.source.type)} to {p.type(self.result.type)}")


class View(NamedView, name="memref.view"):
    source: Operand = operand(of_rank(memref_of(signless(8)), 1))
    byte_shift: Operand = operand(Index)
    dynamic_sizes: Operands = operands(Index, name="sizes")
    result: Result = result(AnyMemRef)
    syntax = "$source `[` $byte_shift `]` `` `[` $dynamic_sizes `]` attr-dict `:` type($source) `to` type($result)"

    @property
    def sizes(self) -> list[Mixed]:
        return mix(type_of(self.result).shape, self.dynamic_sizes)

    def verify(self) -> None:
        base, view = type_of(self.source), type_of(self.result)
        for role, type in (("base", base), ("result", view)):
            if not has_identity_layout(type):
                raise self.plain_error(f"unsupported map for {role} memref type '{type}'")
        if base.memory_space is not view.memory_space:
            types = f"base memref type '{base}' and view memref type '{view}'"
            raise self.plain_error(f"different memory spaces specified for {types}")
        verify_dynamic_sizes(self, view, self.dynamic_sizes)
