"""`--vector-unroll`: an op on a large vector becomes the same op on each of its tiles."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from pyopt.conversions.vector.pieces import places_in, slice_of, with_slice, zeros
from pyopt.dialects import affine, vector
from pyopt.dialects.affine.compose import D0
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.rewrites.queries import replace, shape_of
from pyopt.dialects.vector.transfers import Transfer
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.shaped import VectorType
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.greedy import apply_greedily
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


def _moved(b: Rewriter, op: Transfer, corner: Shape) -> list[Value]:
    indices = list(op.indices)
    for dim, offset in zip(op.permutation_map.results, corner, strict=True):
        if isinstance(dim, AffineDim):
            indices[dim.position] = b.emit(affine.Apply(AffineMap(1, 0, (D0 + offset,)), [indices[dim.position]]))
    return indices


def _like(op: Op, operands: Sequence[Value], tile: Sequence[int]) -> Op:
    """The same op on a tile."""
    types = [type.with_shape(tile) if isinstance(type, VectorType) else type for type in types_of(op.results)]
    return type(op).create(operands, types, dict(op.properties)).with_attributes(op.attributes)


def _assemble(op: Op, b: Rewriter, tile: Shape, operands_at: Callable[[Shape], Sequence[Value]]) -> bool:
    """For an op whose result has the shape of its loops."""
    type = vector_type(op.results[0])
    if not (corners := _corners(op, type.shape, tile)):
        return False
    whole = zeros(b, type)
    for corner in corners:
        whole = with_slice(b, whole, b.emit(_like(op, operands_at(corner), tile)), corner)
    b.replace(op, whole)
    return True


def _read_tiles(tile: Shape, op: vector.TransferRead, b: Rewriter) -> bool:
    if op.mask or isinstance(op.base.type.scalar, VectorType):
        return False
    return _assemble(op, b, tile, lambda corner: [op.base, *_moved(b, op, corner), op.padding])


def _write_tiles(tile: Shape, op: vector.TransferWrite, b: Rewriter) -> bool:
    corners, base = _corners(op, shape_of(op.value), tile), op.base
    if op.mask or isinstance(base.type.scalar, VectorType) or not corners:
        return False
    for corner in corners:
        written = b.insert(_like(op, [_slice(b, op.value, corner, tile), base, *_moved(b, op, corner)], tile))
        base = written.results[0] if written.results else base
    b.replace(op, [base] * len(op.results))
    return True


def _is_elementwise(op: Op) -> bool:
    return op.elementwise and len(op.results) == 1 and bool(shape_of(op.results[0]))


def _elementwise_tiles(tile: Shape, op: Op, b: Rewriter) -> bool:
    return _assemble(op, b, tile, lambda corner: [_slice(b, value, corner, tile) for value in op.operands])


def _gather_tiles(tile: Shape, op: vector.Gather, b: Rewriter) -> bool:
    def operands_at(corner: Shape) -> list[Value]:
        return [op.base, *op.offsets, *[_slice(b, each, corner, tile) for each in (op.indices, op.mask, op.pass_thru)]]

    return _assemble(op, b, tile, operands_at)


def _transpose_tiles(tile: Shape, op: vector.Transpose, b: Rewriter) -> bool:
    def in_source(numbers: Shape) -> Shape:
        return tuple(numbers[op.permutation.index(dim)] for dim in range(len(numbers)))

    return _assemble(op, b, tile, lambda corner: [_slice(b, op.source, in_source(corner), in_source(tile))])


def _broadcast_tiles(tile: Shape, op: vector.Broadcast, b: Rewriter) -> bool:
    shape = shape_of(op.source)

    def in_source(numbers: Shape, if_repeated: int) -> Shape:
        last = numbers[len(numbers) - len(shape) :]
        return tuple(number if size > 1 else if_repeated for number, size in zip(last, shape, strict=True))

    return _assemble(op, b, tile, lambda corner: [_slice(b, op.source, in_source(corner, 0), in_source(tile, 1))])


def _accumulate(
    op: vector.Contract | vector.MultiReduction,
    b: Rewriter,
    tile: Shape,
    corners: Sequence[Shape],
    loops: Sequence[Sequence[int]],
) -> bool:
    """`loops` has, for each operand, the loop along which each of its dimensions runs. The accumulator is the last."""

    def picked(numbers: Shape, dims: Sequence[int]) -> Shape:
        return tuple(numbers[dim] for dim in dims)

    if not corners:
        return False
    totals: dict[Shape, Value] = {}
    size = picked(tile, loops[-1])
    for corner in corners:
        inputs = zip(op.operands[:-1], loops, strict=False)
        parts = [_slice(b, value, picked(corner, dims), picked(tile, dims)) for value, dims in inputs]
        place = picked(corner, loops[-1])
        total = totals.get(place) or _slice(b, op.acc, place, size)
        totals[place] = b.emit(_like(op, [*parts, total], size))
    whole = zeros(b, op.result.type) if size else totals.pop(())
    for place, total in totals.items():
        whole = with_slice(b, whole, total, place)
    b.replace(op, whole)
    return True


def _multi_reduction_tiles(tile: Shape, op: vector.MultiReduction, b: Rewriter) -> bool:
    shape = shape_of(op.source)
    kept = [dim for dim in range(len(shape)) if dim not in op.reduction_dims]
    return _accumulate(op, b, tile, _corners(op, shape, tile), [range(len(shape)), kept])


def _reduction_tiles(tile: Shape, op: vector.Reduction, b: Rewriter) -> bool:
    corners, total = _corners(op, shape_of(op.source), tile), op.acc
    for corner in corners:
        total = b.emit(
            vector.Reduction(op.kind, _slice(b, op.source, corner, tile), op.result.type, total, op.fastmath)
        )
    return bool(corners and total and replace(op, total, b))


def _contraction_tiles(tile: Shape, op: vector.Contract, b: Rewriter) -> bool:
    """Terms are the slowest, and then the loops of the left factor, so that its tiles are used again soon."""
    loops = [[dim for dim in map.dim_positions if dim is not None] for map in op.indexing_maps]

    def rank_of(loop: int) -> int:
        return 0 if op.iterator_types[loop] == "reduction" else 1 if loop in loops[0] else 2

    order = sorted(range(len(op.iterator_types)), key=rank_of)
    return _accumulate(op, b, tile, _corners(op, _loop_sizes(op), tile, order), loops)


def _loop_sizes(op: Op) -> Shape:
    match op:
        case vector.Contract():
            return op.mask_type.shape
        case vector.Reduction() | vector.MultiReduction():
            return shape_of(op.source)
        case vector.TransferWrite():
            return shape_of(op.value)
    return shape_of(op.results[0])


_TILERS: dict[type[Op], Callable[..., bool]] = {
    vector.Broadcast: _broadcast_tiles,
    vector.Contract: _contraction_tiles,
    vector.Gather: _gather_tiles,
    vector.MultiReduction: _multi_reduction_tiles,
    vector.Reduction: _reduction_tiles,
    vector.TransferRead: _read_tiles,
    vector.TransferWrite: _write_tiles,
    vector.Transpose: _transpose_tiles,
}


def unrolling_patterns(tile_of: Callable[[Op], Shape]) -> PatternSet:
    """`tile_of` gives a size for each loop of an op. The op stays unless those divide its own, or if it is masked."""

    def unroll(op: Op, b: Rewriter) -> bool:
        tiler = _elementwise_tiles if _is_elementwise(op) else _TILERS.get(type(op))
        return tiler is not None and tiler(tile_of(op), op, b)

    patterns = PatternSet()
    patterns(Op)(unroll)
    return patterns


def matrix_patterns(m: int, n: int, k: int) -> PatternSet:
    """Contractions get the tiles that a subgroup multiplies at once, and the ops around them those that match."""

    def tile_of(op: Op) -> Shape:
        rank = len(_loop_sizes(op))
        if isinstance(op, vector.Contract):
            return _ending_with((m, n, k), rank) if shape_of(op.result) else ()
        if isinstance(op, vector.TransferRead):
            return _sliced_by_users(op.result)
        if isinstance(op, vector.TransferWrite):
            return _ending_with((m, n), rank)
        return _sliced_by_users(op.results[0]) if _is_elementwise(op) and rank > 1 else ()

    return unrolling_patterns(tile_of)


@declare_pass("vector-unroll", title="VectorUnroll")
def unroll_vectors(
    root: Op,
    *,
    tile: tuple[int, ...] = option((), "The sizes for the last loops of each op; earlier loops get 1", item=int),
) -> None:
    """Split transfers, contractions, reductions, rearrangements and elementwise ops into ops on tiles."""
    if min(tile, default=0) < 1:
        raise root.plain_error("--vector-unroll needs a tile of positive sizes").hint("--vector-unroll=tile=4,8")

    def tile_of(op: Op) -> Shape:
        sizes = _loop_sizes(op)
        wanted = _ending_with(tile, len(sizes))
        return tuple(map(min, wanted[len(wanted) - len(sizes) :], sizes))

    apply_greedily(root, unrolling_patterns(tile_of))
