"""Shape casts, transposes and strided slices become extractions, insertions and shuffles."""

from __future__ import annotations

import math

from pyopt.conversions.vector.limits import can_unroll, check_size, check_vectors
from pyopt.conversions.vector.pieces import (
    Position,
    filled,
    part,
    places_in,
    poison,
    positions,
    slice_of,
    with_part,
    with_slice,
    zeros,
)
from pyopt.dialects import vector
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_type, vector_with
from pyopt.dialects.vector.rewrites.queries import delinearized, replace, shape_of
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

shape_casts, strided_slices, _by_elements = PatternSet(), PatternSet(), PatternSet()
_by_shuffle = PatternSet(_by_elements)
_by_many_shuffles = PatternSet(_by_shuffle)
TRANSPOSES_BY_STRATEGY = {
    "eltwise": _by_elements,
    "llvmintr": _by_elements,
    "shuffle1d": _by_shuffle,
    "shuffle16x16": _by_many_shuffles,
}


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
    check_size(op, math.prod(old) // run, shuffled_length=0 if suffix else new[-1])
    blank, rest = poison(b, VectorType((new[-1], *suffix), op.result.type.scalar)), (0,) * len(suffix)
    taken, built = op.source, blank
    for start in range(0, math.prod(old), run):
        *outer, offset = delinearized(start, old)
        if offset == 0:
            taken = part(b, op.source, *outer)
        piece = slice_of(b, taken, (offset, *rest), (run, *suffix))
        *outer, offset = delinearized(start, new)
        built = with_slice(b, built if offset else blank, piece, (offset, *rest))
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
def transpose_of_line(op: vector.Transpose, b: Rewriter) -> bool:
    """transpose(one row or column)  ->  shape_cast"""
    is_line = op.permutation == (1, 0) and UNIT_DIM in dimensions(op.source.type)
    return is_line and replace(op, vector.ShapeCast(op.source, op.result.type), b)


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


def _as_matrix(op: vector.Transpose) -> tuple[int, int] | None:
    """The rows and columns, if it swaps its only two dimensions of more than one element."""
    shape = shape_of(op.source)
    long = [dim for dim in op.permutation if shape[dim] > 1]
    return (shape[long[1]], shape[long[0]]) if can_unroll(op) and len(long) == 2 and long[0] > long[1] else None


@_by_shuffle(vector.Transpose)
def transpose_by_shuffle(op: vector.Transpose, b: Rewriter) -> bool:
    if not (matrix := _as_matrix(op)):
        return False
    rows, columns = matrix
    flat = b.emit(vector.ShapeCast(op.source, VectorType((rows * columns,), op.result.type.scalar)))
    mask = tuple(row * columns + column for column in range(columns) for row in range(rows))
    return replace(op, vector.ShapeCast(b.emit(vector.Shuffle(flat, flat, mask)), op.result.type), b)


def _in_each_quarter(*lanes: int) -> Position:
    return tuple(4 * quarter + lane for quarter in range(4) for lane in lanes)


def _whole_quarters(*quarters: int) -> Position:
    return tuple(4 * quarter + lane for quarter in quarters for lane in range(4))


_SINGLES = _in_each_quarter(0, 16, 1, 17), _in_each_quarter(2, 18, 3, 19)
_PAIRS = _in_each_quarter(0, 1, 16, 17), _in_each_quarter(2, 3, 18, 19)
_QUARTERS = _whole_quarters(0, 2, 4, 6), _whole_quarters(1, 3, 5, 7)
#: For each round, and each row of its result: the two rows that are shuffled, and how. Each is one AVX-512 instruction.
_ROUNDS = (
    [(row & ~1, row | 1, _SINGLES[row & 1]) for row in range(16)],
    [((row & ~3) + (row >> 1 & 1), (row & ~3) + (row >> 1 & 1) + 2, _PAIRS[row & 1]) for row in range(16)],
    [(row & ~4, row | 4, _QUARTERS[row >> 2 & 1]) for row in range(16)],
    [(row & ~8, row | 8, _QUARTERS[row >> 3]) for row in range(16)],
)


@_by_many_shuffles(vector.Transpose)
def transpose_in_rounds(op: vector.Transpose, b: Rewriter) -> bool:
    if _as_matrix(op) != (16, 16):
        return False
    element = op.result.type.scalar
    flat = b.emit(vector.ShapeCast(op.source, VectorType((256,), element)))
    square = b.emit(vector.ShapeCast(flat, VectorType((16, 16), element)))
    rows = [b.fold(vector.Extract.build(square, [row])) for row in range(16)]
    for round in _ROUNDS:
        rows = [b.emit(vector.Shuffle(rows[first], rows[second], mask)) for first, second, mask in round]
    transposed = filled(b, poison(b, square.type), positions([16]), rows.__getitem__)
    return replace(op, vector.ShapeCast(transposed, op.result.type), b)


@strided_slices(vector.InsertStridedSlice)
def insert_slice(op: vector.InsertStridedSlice, b: Rewriter) -> bool:
    type, (offset, *inner) = vector_type(op.value), op.offsets
    if extra := len(op.offsets) - type.rank:
        place = op.offsets[:extra]
        updated = with_slice(b, part(b, op.dest, *place), op.value, op.offsets[extra:])
        return replace(op, with_part(b, op.dest, updated, *place), b)
    if type is op.dest.type:
        return replace(op, op.value, b)
    if type.scalable[0]:
        return False
    check_vectors(op)
    count, result = type.shape[0], op.dest
    if not inner:
        (length,) = shape_of(op.dest)
        widened = b.emit(vector.Shuffle(op.value, op.value, (*range(count), *[0] * (length - count))))
        mask = tuple(lane - offset if offset <= lane < offset + count else length + lane for lane in range(length))
        return replace(op, vector.Shuffle(widened, op.dest, mask), b)
    for (index,) in places_in(op, [count]):
        value = part(b, op.value, index)
        updated = with_slice(b, part(b, op.dest, offset + index), value, tuple(inner))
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
        inner = slice_of(b, part(b, op.source, offset + index), op.offsets[1:], op.sizes[1:])
        result = with_part(b, result, inner, index)
    return replace(op, result, b)
