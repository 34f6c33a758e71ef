"""Cuts contractions into the tiles that a subgroup multiplies at once, and the ops around them to match."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial

from pyopt.conversions.vector.progressive.pieces import places_in, slice_of, with_slice, zeros
from pyopt.dialects import affine, vector
from pyopt.dialects.affine.compose import D0
from pyopt.dialects.vector.common import vector_type
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

Shape = tuple[int, ...]


def _corners(op: Op, shape: Sequence[int], tile: Shape, order: Sequence[int] = ()) -> list[Shape]:
    """Where each tile starts, with the dimensions of `order` from the slowest. Empty unless several fill the shape."""
    types = types_of((*op.operands, *op.results))
    if isinstance(op.parent, vector.Mask) or any(isinstance(type, VectorType) and type.is_scalable for type in types):
        return []
    if (
        len(tile) != len(shape)
        or tile == tuple(shape)
        or min(tile, default=0) < 1
        or any(map(operator.mod, shape, tile))
    ):
        return []
    order = order or range(len(shape))
    places = places_in(op, [shape[dim] // tile[dim] for dim in order])
    return [tuple(place[order.index(dim)] * size for dim, size in enumerate(tile)) for place in places]


def _ending_with(tile: Shape, rank: int) -> Shape:
    return (1,) * (rank - len(tile)) + tile


def _slice(b: Rewriter, value: Value, corner: Sequence[int], tile: Sequence[int]) -> Value:
    return slice_of(b, value, tuple(corner), tuple(tile)) if isinstance(value.type, VectorType) and tile else value


def _sliced_by_users(value: Value) -> Shape:
    """The one shape of slice in which it is used; else nothing."""
    shapes = {
        vector_type(user.result).shape if isinstance(user, vector.ExtractStridedSlice) else () for user in value.users
    }
    return shapes.pop() if len(shapes) == 1 else ()


def _moved(b: Rewriter, op: vector.TransferRead | vector.TransferWrite, corner: Shape) -> list[Value]:
    indices = list(op.indices)
    for dim, offset in zip(op.permutation_map.results, corner, strict=True):
        if isinstance(dim, AffineDim):
            indices[dim.position] = b.emit(affine.Apply(AffineMap(1, 0, (D0 + offset,)), [indices[dim.position]]))
    return indices


def _like(op: Op, operands: Sequence[Value], tile: Sequence[int]) -> Op:
    """The same op on a tile."""
    types = [type.with_shape(tile) if isinstance(type, VectorType) else type for type in types_of(op.results)]
    return type(op).create(operands, types, dict(op.properties)).with_attributes(op.attributes)


def read_tiles(op: vector.TransferRead, b: Rewriter) -> bool:
    tile = _sliced_by_users(op.result)
    if op.mask or not (corners := _corners(op, vector_type(op.result).shape, tile)):
        return False
    whole = zeros(b, op.result.type)
    for corner in corners:
        whole = with_slice(b, whole, b.emit(_like(op, [op.base, *_moved(b, op, corner), op.padding], tile)), corner)
    b.replace(op, whole)
    return True


def _write_tiles(tile: Shape, op: vector.TransferWrite, b: Rewriter) -> bool:
    shape = vector_type(op.value).shape
    tile, base = _ending_with(tile, len(shape)), op.base
    if op.mask or not (corners := _corners(op, shape, tile)):
        return False
    for corner in corners:
        written = b.insert(_like(op, [_slice(b, op.value, corner, tile), base, *_moved(b, op, corner)], tile))
        base = written.results[0] if written.results else base
    b.replace(op, [base] * len(op.results))
    return True


def _elementwise_tiles(tile: Shape, op: Op, b: Rewriter) -> bool:
    if not (op.elementwise and len(op.results) == 1 and isinstance(type := op.results[0].type, VectorType)):
        return False
    tile = _sliced_by_users(op.results[0]) if op.results[0].uses else _ending_with(tile, type.rank)
    if type.rank < 2 or not (corners := _corners(op, type.shape, tile)):
        return False
    whole = zeros(b, type)
    for corner in corners:
        part = b.emit(_like(op, [_slice(b, value, corner, tile) for value in op.operands], tile))
        whole = with_slice(b, whole, part, corner)
    b.replace(op, whole)
    return True


def _contraction_tiles(tile: Shape, op: vector.Contract, b: Rewriter) -> bool:
    """Terms are the slowest, and then the loops of the left factor, so that its tiles are used again soon."""

    def of(map: AffineMap, numbers: Shape) -> Shape:
        return tuple(numbers[dim.position] for dim in map.results if isinstance(dim, AffineDim))

    loops, (left, right, output) = tuple(range(len(op.iterator_types))), op.indexing_maps
    tile = _ending_with(tile, len(loops))
    order = sorted(
        loops, key=lambda loop: 0 if op.iterator_types[loop] == "reduction" else 1 + (loop not in of(left, loops))
    )
    if not (output.results and (corners := _corners(op, [op.extents[loop][0] for loop in loops], tile, order))):
        return False
    totals: dict[Shape, Value] = {}
    for corner in corners:
        factors = [_slice(b, value, of(map, corner), of(map, tile)) for value, map in ((op.lhs, left), (op.rhs, right))]
        place = of(output, corner)
        total = totals.get(place) or _slice(b, op.acc, place, of(output, tile))
        totals[place] = b.emit(_like(op, [*factors, total], of(output, tile)))
    whole = zeros(b, op.result.type)
    for place, total in totals.items():
        whole = with_slice(b, whole, total, place)
    b.replace(op, whole)
    return True


def tile_patterns(m: int, n: int, k: int) -> PatternSet:
    patterns = PatternSet()
    patterns(vector.TransferRead)(read_tiles)
    patterns(vector.TransferWrite)(partial(_write_tiles, (m, n)))
    patterns(vector.Contract)(partial(_contraction_tiles, (m, n, k)))
    patterns(Op)(partial(_elementwise_tiles, (m, n)))
    return patterns
