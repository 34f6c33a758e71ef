"""What `expand_shape` and `collapse_shape` have in common, whether on memrefs or on tensors.

A reassociation lists, for each dimension of the collapsed shape, the group of expanded dimensions that it covers.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from pyopt.interfaces.mixed import Mixed, mix
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.constraints import Index
from pyopt.ir.declare.fields import Operand, Operands, Property, operand, operands, prop
from pyopt.ir.declare.kinds import DENSE_I64S, INT64_ARRAY, ArrayKind
from pyopt.ir.shaped import DYNAMIC, ShapedType, size_product

Reassociation = tuple[tuple[int, ...], ...]

REASSOCIATION = ArrayKind("Array of 64-bit integer array attributes", INT64_ARRAY)


def shaped_type(value: Value) -> ShapedType:
    assert isinstance(value.type, ShapedType)
    return value.type


class Reassociating(Op):
    """A subclass narrows `source` by declaring it again, and declares the one result."""

    source: Operand = operand(name="src")
    reassociation: Property[Reassociation] = prop(REASSOCIATION)
    pure = True

    @property
    def source_shape(self) -> tuple[int, ...]:
        return shaped_type(self.source).shape

    @property
    def result_shape(self) -> tuple[int, ...]:
        return shaped_type(self.results[0]).shape

    def undone_source(self) -> Value | None:
        """The value that the op gives back: its source, or that of an opposite reshape just before it."""
        type, inner = self.results[0].type, self.source.op
        if self.source.type is type:
            return self.source
        if not isinstance(inner, Reassociating) or isinstance(inner, ExpandLike) == isinstance(self, ExpandLike):
            return None
        if inner.source.type is not type:
            return None
        shape = inner.source_shape
        if _follows_from_product(shape):
            return inner.source
        if inner.reassociation != self.reassociation:
            return None
        if len(shape) < len(self.source_shape):
            return inner.source
        # Otherwise a group could be split differently the second time.
        return inner.source if all(map(_follows_from_product, grouped(shape, self.reassociation))) else None


def _follows_from_product(sizes: Sequence[int]) -> bool:
    """Whether the number of elements settles every dynamic size."""
    return sizes.count(DYNAMIC) < (1 if 0 in sizes else 2)


class CollapseLike(Reassociating):
    syntax = "$source $reassociation attr-dict `:` type($source) `into` type($result)"


class ExpandLike(Reassociating):
    """An op that derives from this imports `pyopt.syntax.index_lists`."""

    dynamic_output_shape: Operands = operands(Index, name="output_shape")
    static_output_shape: Property[tuple[int, ...]] = prop(DENSE_I64S)
    syntax = """$source $reassociation `output_shape`
                custom<DynamicIndexList>($dynamic_output_shape, $static_output_shape)
                attr-dict `:` type($source) `into` type($result)"""

    @property
    def output_shape(self) -> list[Mixed]:
        return mix(self.static_output_shape, self.dynamic_output_shape)

    def verify_output_counts(self) -> None:
        static, rank = self.static_output_shape, len(self.result_shape)
        if len(static) != rank:
            expected = f"expected number of static shape bounds to be equal to the output rank ({rank})"
            raise self.error(f"{expected} but found {len(static)} inputs instead")
        if static.count(DYNAMIC) != len(self.dynamic_output_shape):
            raise self.error(
                "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has "
                f"{static.count(DYNAMIC)} dynamic dims while output_shape has {len(self.dynamic_output_shape)} values"
            )


def groups_of_lengths(lengths: Iterable[int]) -> Reassociation:
    return tuple(tuple(range(start, stop)) for start, stop in pairwise(accumulate(lengths, initial=0)))


def grouped(expanded: Sequence[int], reassociation: Reassociation) -> list[list[int]]:
    return [[expanded[dim] for dim in group] for group in reassociation]


def collapsed_shape(expanded: Sequence[int], reassociation: Reassociation) -> tuple[int, ...]:
    return tuple(DYNAMIC if DYNAMIC in sizes else math.prod(sizes) for sizes in grouped(expanded, reassociation))


def compose_reassociations(first: Reassociation, second: Reassociation) -> Reassociation | None:
    """The reassociation of two collapses, or two expansions, in a row."""
    if len(first) == len(second):
        return None
    fine, coarse = (first, second) if len(first) > len(second) else (second, first)
    if coarse and sum(map(len, coarse)) != len(fine):
        return None
    return tuple(tuple(dim for index in group for dim in fine[index]) for group in coarse)


def collapse_after_expand(expansion: Reassociation, collapse: Reassociation, shrinks: bool) -> Reassociation | None:
    """The one reshape for an expansion and then a collapse, which `shrinks` the rank in all or does not."""
    fine, coarse = (expansion, collapse) if shrinks else (collapse, expansion)
    ends = {group[-1]: index + 1 for index, group in enumerate(fine)}
    if any(group[-1] not in ends for group in coarse):
        return None
    return groups_of_lengths(stop - start for start, stop in pairwise([0, *[ends[group[-1]] for group in coarse]]))


def expand_after_collapse(
    larger_groups: Reassociation, smaller_groups: Reassociation, larger: Sequence[int], smaller: Sequence[int]
) -> Reassociation | None:
    """The one reshape between two shapes that both collapse, by their groups, to the same third shape."""
    if not larger_groups:
        return reassociation_for_collapse(larger, smaller)
    lengths: list[int] = []
    for many, few in zip(grouped(larger, larger_groups), grouped(smaller, smaller_groups), strict=True):
        if not (_follows_from_product(many) or _follows_from_product(few)):
            return None
        if many == few:
            lengths += [1] * len(many)
        elif (groups := reassociation_for_collapse(many, few)) is None:
            return None
        else:
            lengths += map(len, groups)
    return groups_of_lengths(lengths)


def reassociation_for_collapse(source: Sequence[int], target: Sequence[int]) -> Reassociation | None:
    """The groups that collapse `source` to `target`, if the sizes leave no doubt about them."""
    if len(source) <= len(target):
        return None
    if not target:
        return () if all(size in (1, DYNAMIC) for size in source) else None
    forward, backward = _group_lengths(source, target), _group_lengths(source[::-1], target[::-1])
    if forward is None or backward is None:
        return None
    groups = groups_of_lengths(forward)
    for group, other in zip(groups, groups_of_lengths(reversed(backward)), strict=True):
        if any(source[dim] != 1 for dim in set(group) ^ set(other)):
            return None
    return groups


def _group_lengths(source: Sequence[int], target: Sequence[int]) -> list[int] | None:
    """Matches from the left, giving each size of `target` as few dimensions as it needs."""
    ends: list[int] = []
    start = 0
    for position, size in enumerate(target):
        if size == DYNAMIC:
            if DYNAMIC not in source[start:]:
                return None
            stop = len(source) if position == len(target) - 1 else source.index(DYNAMIC, start) + 1
        elif (span := _span_of_size(source, start, size)) is None:
            return None
        else:
            first, stop = span
            if first > start:
                # What was skipped can only belong to a dynamic size before.
                if not position or target[position - 1] != DYNAMIC:
                    return None
                ends[-1] = first
        ends.append(start := stop)
    if any(size != 1 for size in source[start:]):
        return None
    return [stop - first for first, stop in pairwise([0, *ends[:-1], len(source)])]


def _span_of_size(source: Sequence[int], start: int, size: int) -> tuple[int, int] | None:
    """The first run of static sizes, from `start` on, whose product is `size`."""
    for stop in range(start + 1, len(source) + 1):
        for first in range(start, stop):
            if size_product(source[first:stop]) == size:
                return first, stop
    return None
