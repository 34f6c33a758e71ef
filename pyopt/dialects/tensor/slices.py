"""Taking a part out of a tensor, and putting one in. The part may lack dimensions of size one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from pyopt.dialects.tensor.shapes import NamedResult, type_of
from pyopt.interfaces.control_flow import ParallelCombining
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.mixed import static_part
from pyopt.interfaces.slices import SLICE_SYNTAX, Slice, SliceLike, dropped_unit_dims
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import AnyRankedTensor
from pyopt.ir.declare.fields import Operand, Result, inferred, operand, result
from pyopt.ir.declare.rules import TypesMatch
from pyopt.ir.types import Type


class TensorSlice(SliceLike):
    source: Operand = operand(AnyRankedTensor)

    @property
    def whole(self) -> Value:
        """The tensor that the offsets refer to."""
        raise NotImplementedError

    @property
    def part(self) -> Value:
        raise NotImplementedError

    @property
    def dropped_dims(self) -> list[int]:
        """The dimensions of `whole` that `part` lacks: where there is a choice, the leading ones."""
        last = len(self.static_sizes) - 1
        dropped = dropped_unit_dims(self.static_sizes[::-1], type_of(self.part).shape[::-1], match_dynamic=True)
        return [last - dim for dim in reversed(dropped or ())]

    def list_lengths(self) -> tuple[int, int, int]:
        return (type_of(self.whole).rank,) * 3

    def verify(self) -> None:
        whole, actual = type_of(self.whole), type_of(self.part)
        expected = whole.with_shape(self.static_sizes)
        if actual.rank > expected.rank:
            raise self.plain_error("expected rank to be smaller or equal to the other rank. ")
        if dropped_unit_dims(expected.shape, actual.shape) is None:
            raise self.plain_error(f"expected type to be '{expected}' or a rank-reduced version. (size mismatch) ")
        if actual.element is not expected.element:
            raise self.plain_error(f"expected element type to be '{expected.element}'")
        self.verify_in_bounds(whole.shape)


class ExtractSlice(TensorSlice, NamedResult, name="tensor.extract_slice"):
    result: Result = result(AnyRankedTensor)
    syntax = f"$source `` {SLICE_SYNTAX} attr-dict `:` type($source) `to` type($result)"
    result_stem = "extracted_slice"

    @staticmethod
    def build(source: Value, part: Slice, type: Type | None = None) -> ExtractSlice:
        """Without a `type`, it keeps every dimension."""
        return ExtractSlice(source, *part.fields(), type or type_of(source).with_shape(static_part(part.sizes)))

    @property
    def whole(self) -> Value:
        return self.source

    @property
    def part(self) -> Value:
        return self.result


class _SourceAndDest(Op):
    source: Operand = operand(AnyRankedTensor)
    dest: Operand = operand(AnyRankedTensor)


class SliceInsertion(TensorSlice, _SourceAndDest):
    syntax = f"$source `into` $dest `` {SLICE_SYNTAX} attr-dict `:` type($source) `into` type($dest)"

    @classmethod
    def build(cls, source: Value, dest: Value, part: Slice) -> Self:
        return cls(source, dest, *part.fields())

    @property
    def whole(self) -> Value:
        return self.dest

    @property
    def part(self) -> Value:
        return self.source


class InsertSlice(SliceInsertion, NamedResult, DestinationStyle, name="tensor.insert_slice"):
    result: Result = inferred(AnyRankedTensor)
    rules = (TypesMatch("expected result type to match dest type", "dest", "result"),)
    result_stem = "inserted_slice"
    ties_sizes_to_types = True

    @property
    def destination_positions(self) -> range:
        return range(1, 2)


class ParallelInsertSlice(SliceInsertion, ParallelCombining, name="tensor.parallel_insert_slice"):
    @property
    def combined_into(self) -> Sequence[Value]:
        return (self.dest,)

    def verify(self) -> None:
        if self.parent is None or self.parent.name != "scf.forall.in_parallel":
            raise self.plain_error("expected InParallelOpInterface parent, got:")
        super().verify()
