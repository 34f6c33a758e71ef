"""Views that arrange the same elements in another shape."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.memref.layouts import StridedMemRef, collapsed_type, expanded_type, has_identity_layout, type_of
from pyopt.dialects.memref.views import NamedView
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.interfaces.reassociation import CollapseLike, ExpandLike, Reassociating, Reassociation, collapsed_shape
from pyopt.ir.core import Value
from pyopt.ir.declare.constraints import AnyRankedOrUnrankedMemRef, SignlessIntegerOrIndex, memref_of, of_rank
from pyopt.ir.declare.fields import Operand, Result, operand, result
from pyopt.ir.effects import Effect
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.ir.types import Type


class Reshape(NamedView, name="memref.reshape"):
    source: Operand = operand(AnyRankedOrUnrankedMemRef)
    shape: Operand = operand(of_rank(memref_of(SignlessIntegerOrIndex), 1))
    result: Result = result(AnyRankedOrUnrankedMemRef)
    syntax = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
    pure = False

    def effects(self) -> Sequence[Effect]:
        return [Effect("read", self.shape)]

    def verify(self) -> None:
        source, target = self.source.type, self.result.type
        if source.scalar is not target.scalar:
            raise self.error("element types of source and destination memref types should be the same")
        for role, type in (("source", source), ("result", target)):
            if isinstance(type, MemRefType) and not has_identity_layout(type):
                raise self.error(f"{role} memref type should have identity affine map")
        (length,) = type_of(self.shape).shape
        if isinstance(target, MemRefType) and length == DYNAMIC:
            raise self.error("cannot use shape operand with dynamic length to reshape to statically-ranked memref type")
        if isinstance(target, MemRefType) and length != target.rank:
            raise self.error("length of shape operand differs from the result's memref rank")


def _verify_groups(op: Reassociating, collapsed: Sequence[int], expanded: Sequence[int]) -> None:
    groups, following = op.reassociation, 0
    if len(groups) != len(collapsed):
        raise op.error(f"invalid number of reassociation groups: found {len(groups)}, expected {len(collapsed)}")
    for position, (size, group) in enumerate(zip(collapsed, groups, strict=True)):
        for dim in group:
            if dim != following:
                raise op.error("reassociation indices must be contiguous")
            if dim >= len(expanded):
                raise op.error(f"reassociation index {dim} is out of bounds")
            following += 1
        (product,) = collapsed_shape(expanded, (group,))
        if (size == DYNAMIC) != (product == DYNAMIC):
            raise op.error(f"collapsed dim ({position}) must be dynamic if and only if reassociation group is dynamic")
        if size != product:
            raise op.error(f"collapsed dim size ({size}) must equal reassociation group size ({product})")
        if not group:
            raise op.error(f"reassociation group {position} is empty")
    if not collapsed and any(size != 1 for size in expanded):
        raise op.error("rank 0 memrefs can only be extended/collapsed with/from ones")
    if collapsed and following != len(expanded):
        count = f"number of reassociation indices ({following})"
        raise op.error(f"expanded rank ({len(expanded)}) inconsistent with {count}")


class ExpandShape(ExpandLike, NamedView, name="memref.expand_shape"):
    source: Operand = operand(StridedMemRef, name="src")
    result: Result = result(StridedMemRef)

    @staticmethod
    def build(
        source: Value, reassociation: Reassociation, output_shape: Sequence[Mixed], type: Type | None = None
    ) -> ExpandShape:
        static = static_part(output_shape)
        type = type or expanded_type(type_of(source), static, reassociation)
        return ExpandShape(source, reassociation, dynamic_part(output_shape), static, type)

    def verify(self) -> None:
        source, actual = type_of(self.source), type_of(self.result)
        if (old := source.rank) > (new := actual.rank):
            raise self.error(f"has source rank {old} and result rank {new}. This is not an expansion ({old} > {new}).")
        _verify_groups(self, source.shape, actual.shape)
        if (expected := expanded_type(source, actual.shape, self.reassociation)) is not actual:
            raise self.error(f"expected expanded type to be '{expected}' but found '{actual}'")
        self.verify_output_counts()
        for dim, (size, given) in enumerate(zip(actual.shape, self.static_output_shape, strict=True)):
            if size not in (given, DYNAMIC):
                raise self.error(f"invalid output shape provided at pos {dim}")


class CollapseShape(CollapseLike, NamedView, name="memref.collapse_shape"):
    source: Operand = operand(StridedMemRef, name="src")
    result: Result = result(StridedMemRef)

    @staticmethod
    def build(source: Value, reassociation: Reassociation) -> CollapseShape:
        type = collapsed_type(type_of(source), reassociation)
        assert type, "the groups are not contiguous"
        return CollapseShape(source, reassociation, type)

    def verify(self) -> None:
        source, actual = type_of(self.source), type_of(self.result)
        if (old := source.rank) < (new := actual.rank):
            raise self.error(f"has source rank {old} and result rank {new}. This is not a collapse ({old} < {new}).")
        _verify_groups(self, actual.shape, source.shape)
        if (expected := collapsed_type(source, self.reassociation)) is None:
            raise self.error("invalid source layout map or collapsing non-contiguous dims")
        if expected is not actual:
            raise self.error(f"expected collapsed type to be '{expected}' but found '{actual}'")
