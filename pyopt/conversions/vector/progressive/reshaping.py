"""Shape casts, transposes and strided slices become extractions, insertions and shuffles."""

from __future__ import annotations

import math

from pyopt.conversions.vector.lanes import Position, can_unroll, positions, shape_of
from pyopt.conversions.vector.progressive.pieces import check_size, filled, part, places_in, poison, with_part, zeros
from pyopt.dialects import vector
from pyopt.dialects.vector.common import dimensions, vector_type, vector_with
from pyopt.dialects.vector.rewrites.queries import delinearized, replace
from pyopt.ir.core import Value
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

shape_casts, strided_slices, _by_elements = PatternSet(), PatternSet(), PatternSet()
_by_shuffle = PatternSet(_by_elements)
TRANSPOSES_BY_STRATEGY = {"eltwise": _by_elements, "shuffle1d": _by_shuffle}


def _slice(b: Rewriter, source: Value, offsets: Position, sizes: Position) -> Value:
    dims = dimensions(source.type)
    sliced = [(size, is_scalable) for size, (_, is_scalable) in zip(sizes, dims, strict=False)]
    type = vector_with(sliced + dims[len(sizes) :], source.type.scalar)
    return b.emit(vector.ExtractStridedSlice(source, offsets, sizes, (1,) * len(sizes), type))


def _with_slice(b: Rewriter, whole: Value, value: Value, offsets: Position) -> Value:
    return b.emit(vector.InsertStridedSlice(value, whole, offsets, (1,) * len(shape_of(value))))


@shape_casts(vector.ShapeCast)
def fixed_shape_cast(op: vector.ShapeCast, b: Rewriter) -> bool:
    """It moves the largest pieces that lie whole in both shapes."""
    if not can_unroll(op):
        return False
    old, new = shape_of(op.source), shape_of(op.result)
    suffix: Position = ()
    while old and new and old[-1] == new[-1]:
        old, new, suffix = old[:-1], new[:-1], (old[-1], *suffix)
    result = poison(b, op.result.type)
    if not (old and new) or (run := math.gcd(old[-1], new[-1])) == 1:
        for origin, place in zip(places_in(op, old), places_in(op, new), strict=True):
            is_whole = not origin and shape_of(op.source)
            value = op.source if is_whole else part(b, op.source, *origin)
            result = with_part(b, result, value, *place)
        return replace(op, result, b)
    check_size(op, math.prod(old) // run)
    blank, rest = poison(b, VectorType((new[-1], *suffix), op.result.type.scalar)), (0,) * len(suffix)
    taken, built = op.source, blank
    for start in range(0, math.prod(old), run):
        *outer, offset = delinearized(start, old)
        if offset == 0:
            taken = part(b, op.source, *outer)
        piece = _slice(b, taken, (offset, *rest), (run, *suffix))
        *outer, offset = delinearized(start, new)
        built = _with_slice(b, built if offset else blank, piece, (offset, *rest))
        if offset + run == new[-1]:
            result = with_part(b, result, built, *outer)
    return replace(op, result, b)


@shape_casts(vector.ShapeCast)
def scalable_shape_cast(op: vector.ShapeCast, b: Rewriter) -> bool:
    """Only the last dimensions are scalable, and the shorter of those divides the longer."""
    old, new = vector_type(op.source), vector_type(op.result)
    if not all(type.scalable[-1:] == (True,) and not any(type.scalable[:-1]) for type in (old, new)):
        return False
    run, longer = sorted((old.shape[-1], new.shape[-1]))
    if longer % run:
        return False
    check_size(op, old.element_count // run)
    result = poison(b, new)
    taken, built = op.source, result
    for start in range(0, old.element_count, run):
        *origin, offset = delinearized(start, old.shape)
        if offset == 0 and origin:
            taken = part(b, op.source, *origin)
        piece = taken
        if run < old.shape[-1]:
            piece = b.emit(vector.ScalableExtract(taken, offset, vector_with([(run, True)], old.element)))
        *outer, offset = delinearized(start, new.shape)
        if run < new.shape[-1]:
            built = part(b, result, *outer) if offset == 0 and outer else built
            piece = built = b.emit(vector.ScalableInsert(piece, built, offset))
        if offset + run == new.shape[-1]:
            result = with_part(b, result, piece, *outer) if outer else piece
    return replace(op, result, b)


@_by_elements(vector.Transpose)
def transpose_elements(op: vector.Transpose, b: Rewriter) -> bool:
    """Last dimensions that stay in their places are moved whole."""
    if not can_unroll(op):
        return False
    moved = list(op.permutation)
    while moved and moved[-1] == len(moved) - 1:
        moved.pop()
    result = poison(b, op.result.type)
    for origin in places_in(op, shape_of(op.source)[: len(moved)]):
        element = b.fold(vector.Extract.build(op.source, origin))
        result = b.fold(vector.Insert.build(element, result, [origin[dim] for dim in moved]))
    return replace(op, result, b)


@_by_shuffle(vector.Transpose)
def transpose_by_shuffle(op: vector.Transpose, b: Rewriter) -> bool:
    """For one that swaps its only two dimensions of more than one element."""
    shape = shape_of(op.source)
    long = [dim for dim in op.permutation if shape[dim] > 1]
    if not can_unroll(op) or len(long) != 2 or long[0] < long[1]:
        return False
    columns, rows = (shape[dim] for dim in long)
    flat = b.emit(vector.ShapeCast(op.source, VectorType((rows * columns,), op.result.type.scalar)))
    mask = tuple(row * columns + column for column in range(columns) for row in range(rows))
    return replace(op, vector.ShapeCast(b.emit(vector.Shuffle(flat, flat, mask)), op.result.type), b)


@strided_slices(vector.InsertStridedSlice)
def insert_slice(op: vector.InsertStridedSlice, b: Rewriter) -> bool:
    type, (offset, *inner) = vector_type(op.value), op.offsets
    if extra := len(op.offsets) - type.rank:
        place = op.offsets[:extra]
        updated = _with_slice(b, part(b, op.dest, *place), op.value, op.offsets[extra:])
        return replace(op, with_part(b, op.dest, updated, *place), b)
    if type is op.dest.type:
        return replace(op, op.value, b)
    if type.scalable[0]:
        return False
    can_unroll(op)
    count, result = type.shape[0], op.dest
    if not inner:
        (length,) = shape_of(op.dest)
        widened = b.emit(vector.Shuffle(op.value, op.value, (*range(count), *[0] * (length - count))))
        mask = tuple(lane - offset if offset <= lane < offset + count else length + lane for lane in range(length))
        return replace(op, vector.Shuffle(widened, op.dest, mask), b)
    for (index,) in places_in(op, [count]):
        value = part(b, op.value, index)
        updated = _with_slice(b, part(b, op.dest, offset + index), value, tuple(inner))
        result = with_part(b, result, updated, offset + index)
    return replace(op, result, b)


@strided_slices(vector.ExtractStridedSlice)
def extract_slice(op: vector.ExtractStridedSlice, b: Rewriter) -> bool:
    type = vector_type(op.result)
    if not op.offsets:
        return replace(op, op.source, b)
    offset, count = op.offsets[0], op.sizes[0]
    if len(op.offsets) == 1 and can_unroll(op):
        return replace(op, vector.Shuffle(op.source, op.source, tuple(range(offset, offset + count))), b)
    if type.scalable[0]:
        return False
    if len(op.offsets) == 1:
        parts = [part(b, op.source, offset + index) for (index,) in places_in(op, [count])]
        return replace(op, filled(b, zeros(b, type), positions([count]), lambda index: parts[index]), b)
    result = b.emit(vector.Broadcast(zeros(b, type.element), type))
    for (index,) in places_in(op, [count]):
        inner = _slice(b, part(b, op.source, offset + index), op.offsets[1:], op.sizes[1:])
        result = with_part(b, result, inner, index)
    return replace(op, result, b)
