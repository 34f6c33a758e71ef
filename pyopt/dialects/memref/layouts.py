"""The types of views: what each kind of view does to a memref's shape, strides and offset."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from pyopt.interfaces.mixed import Mixed, static_part
from pyopt.interfaces.reassociation import Reassociation, collapsed_shape
from pyopt.interfaces.slices import Slice, dropped_unit_dims, without_dims
from pyopt.ir.affine.simplify import simplify_map
from pyopt.ir.core import Value
from pyopt.ir.declare.constraints import AnyMemRef
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout, UnrankedMemRefType, contiguous_strides, size_product
from pyopt.ir.types import Type

T = TypeVar("T")

StridedMemRef = AnyMemRef.where(
    "strided memref of any type values", lambda type: isinstance(type, MemRefType) and type.strided is not None
)


def type_of(memref: Value) -> MemRefType:
    """The type of a value that is known to be a ranked memref."""
    assert isinstance(memref.type, MemRefType)
    return memref.type


def any_rank_type(type: Type) -> MemRefType | UnrankedMemRefType:
    assert isinstance(type, MemRefType | UnrankedMemRefType)
    return type


def layout_of(type: MemRefType) -> StridedLayout:
    """The layout of a type that is known to be strided."""
    layout = type.strided
    assert layout
    return layout


def has_identity_layout(type: MemRefType) -> bool:
    """Whether it has no layout, or one such as `strided<[1]>` that spells the identity map."""
    return type.layout is None or type.layout_map.is_identity


def with_static_metadata(type: MemRefType, entries: Sequence[Mixed]) -> list[Mixed]:
    """An offset, sizes and strides, each as a number where `type` has one."""
    layout = layout_of(type)
    numbers = (layout.offset, *type.shape, *layout.strides)
    pairs = zip(numbers, entries, strict=True)
    return [entry if number == DYNAMIC else number for number, entry in pairs]


def split_metadata(entries: Sequence[T]) -> tuple[T, Sequence[T], Sequence[T]]:
    """The offset, the sizes and the strides, from one list of them."""
    middle = 1 + len(entries) // 2
    return entries[0], entries[1:middle], entries[middle:]


def _in_range(number: int) -> int:
    return number if DYNAMIC < number < -DYNAMIC else DYNAMIC


def _times(first: int, second: int) -> int:
    return _in_range(size_product((first, second)))


def _viewed(source: MemRefType, shape: Sequence[int], layout: StridedLayout | None) -> MemRefType:
    return MemRefType(tuple(shape), source.element, layout, source.memory_space)


def subview_type(source: MemRefType, part: Slice) -> MemRefType:
    """The type of a subview that keeps every dimension."""
    layout = layout_of(source)
    terms = [layout.offset, *map(_times, static_part(part.offsets), layout.strides)]
    strides = tuple(map(_times, layout.strides, static_part(part.strides)))
    offset = DYNAMIC if DYNAMIC in terms else _in_range(sum(terms))
    return _viewed(source, static_part(part.sizes), StridedLayout(strides, offset))


def drop_dims(type: MemRefType, dropped: Sequence[int]) -> MemRefType:
    layout = layout_of(type)
    reduced = StridedLayout(without_dims(layout.strides, dropped), layout.offset)
    return _viewed(type, without_dims(type.shape, dropped), reduced)


def reduced_subview_type(source: MemRefType, part: Slice, shape: Sequence[int]) -> MemRefType:
    """The type of a subview that drops unit dimensions to get `shape`."""
    full = subview_type(source, part)
    dropped = dropped_unit_dims(full.shape, shape)
    assert dropped is not None
    return drop_dims(full, dropped)


def dims_dropped_between(full: MemRefType, reduced: MemRefType) -> list[int] | None:
    """The unit dimensions of `full` that `reduced` lacks. Where there is a choice, the strides decide."""
    surplus = full.rank - reduced.rank
    units = [dim for dim, size in enumerate(full.shape) if size == 1]
    if surplus in (0, len(units)):
        return units[:surplus]
    if not (full.strided and reduced.strided):
        return None
    strides, kept_strides = full.strided.strides, reduced.strided.strides
    spare = Counter(strides)
    spare.subtract(kept_strides)
    dropped = []
    for dim in units:
        if spare[strides[dim]] > 0:
            spare[strides[dim]] -= 1
            dropped.append(dim)
    if len(dropped) != surplus:
        return None
    if without_dims(full.shape, dropped) == reduced.shape:
        return dropped
    # Equal strides, as dynamic ones are, do not tell the dimensions apart: the sizes must.
    return dropped_unit_dims(full.shape, reduced.shape) or dropped


def transposed_type(source: MemRefType, order: Sequence[int]) -> MemRefType:
    layout = layout_of(source)
    strides = tuple([layout.strides[dim] for dim in order])
    return _viewed(source, [source.shape[dim] for dim in order], StridedLayout(strides, layout.offset))


def expanded_type(source: MemRefType, shape: Sequence[int], reassociation: Reassociation) -> MemRefType:
    if has_identity_layout(source):
        return _viewed(source, shape, None)
    layout = layout_of(source)
    strides = [1] * len(shape)
    for group, stride in zip(reassociation, layout.strides, strict=True):
        for dim in reversed(group):
            strides[dim], stride = stride, _times(stride, shape[dim])
    return _viewed(source, shape, StridedLayout(tuple(strides), layout.offset))


def collapsed_type(source: MemRefType, reassociation: Reassociation, *, certain: bool = False) -> MemRefType | None:
    """None if a group is known not to be contiguous or, with `certain`, is not known to be."""
    shape = collapsed_shape(source.shape, reassociation)
    if has_identity_layout(source):
        return _viewed(source, shape, None)
    layout, sizes = layout_of(source), source.shape
    strides = []
    for group in reassociation:
        # The stride of a unit dimension means nothing, and a dynamic one may turn out to be a unit.
        innermost = next((dim for dim in reversed(group) if sizes[dim] != 1), group[0])
        stride = DYNAMIC if sizes[innermost] == DYNAMIC and innermost != group[0] else layout.strides[innermost]
        strides.append(stride)
        for dim in reversed(group[1:]):
            stride, actual = _times(stride, sizes[dim]), layout.strides[dim - 1]
            if sizes[dim - 1] != 1 and (certain if DYNAMIC in (stride, actual) else stride != actual):
                return None
    return _viewed(source, shape, StridedLayout(tuple(strides), layout.offset))


def with_simplest_layout(type: MemRefType) -> MemRefType:
    """Without a layout if its elements lie row by row from offset 0; else with its layout as one simplified map."""
    if type.layout is None or not type.shape:
        return type.replace(layout=None) if type.strided and type.strided.offset == 0 else type
    if type.layout_map.is_identity:
        return type
    layout = layout_of(type)
    if layout.offset == 0 and layout.is_static and layout.strides == contiguous_strides(type.shape):
        return type.replace(layout=None)
    return type.replace(layout=simplify_map(type.layout_map))
