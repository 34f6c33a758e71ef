"""What all the lowerings are made of: taking a part of a vector, and putting one together from parts."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

from pyopt.conversions.vector.limits import check_size
from pyopt.dialects import arith, ub, vector
from pyopt.dialects.vector.common import dimensions, vector_or_scalar, vector_with
from pyopt.dialects.vector.rewrites.queries import shape_of
from pyopt.ir.core import Op, Value
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder

Position = tuple[int, ...]


def positions(shape: Sequence[int]) -> Iterator[Position]:
    return product(*map(range, shape))


def part(b: Builder, whole: Value, *position: int) -> Value:
    return b.emit(vector.Extract.build(whole, position))


def with_part(b: Builder, whole: Value, value: Value, *position: int) -> Value:
    return b.emit(vector.Insert.build(value, whole, position))


def zeros(b: Builder, type: Type) -> Value:
    return b.emit(arith.Constant.of(0, type))


def poison(b: Builder, type: Type) -> Value:
    return b.emit(ub.Poison(type))


def without_dimension(type: Type, dim: int = 0) -> Type:
    dims = dimensions(type)
    return vector_or_scalar(dims[:dim] + dims[dim + 1 :], type.scalar)


def filled(b: Builder, whole: Value, places: Iterable[Position], part_at: Callable[..., Value]) -> Value:
    """`whole` with `part_at(*place)` at each of the places."""
    for place in places:
        whole = with_part(b, whole, part_at(*place), *place)
    return whole


def outer_places(op: Op, type: Type, depth: int = 1) -> list[Position]:
    """The positions in the first `depth` dimensions, or in those before a scalable one. Empty if there are none."""
    shape = []
    for size, is_scalable in dimensions(type)[: max(depth, 0)]:
        if is_scalable:
            break
        shape.append(size)
    return places_in(op, shape) if shape else []


def places_in(op: Op, shape: Sequence[int]) -> list[Position]:
    check_size(op, math.prod(shape))
    return list(positions(shape))


def slice_of(b: Builder, source: Value, offsets: Position, sizes: Position) -> Value:
    dims = dimensions(source.type)
    sliced = [(size, is_scalable) for size, (_, is_scalable) in zip(sizes, dims, strict=False)]
    type = vector_with(sliced + dims[len(sizes) :], source.type.scalar)
    return b.emit(vector.ExtractStridedSlice(source, offsets, sizes, (1,) * len(sizes), type))


def with_slice(b: Builder, whole: Value, value: Value, offsets: Position) -> Value:
    return b.emit(vector.InsertStridedSlice(value, whole, offsets, (1,) * len(shape_of(value))))
