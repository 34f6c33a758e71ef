"""Folds and patterns of `vector.extract_strided_slice` and `insert_strided_slice`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.rewrites import queries as q
from pyopt.interfaces.constants import constant_of
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.types import INDEX
from pyopt.rewrite.folding import IN_PLACE, Constants, Folded, folds
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


def _numbers_in(offsets: Sequence[int], sizes: Sequence[int], shape: Sequence[int]) -> list[int]:
    """The numbers of the elements of a slice; it has a size for each dimension."""
    starts = (*offsets, *[0] * len(shape))
    ranges = [range(start, start + size) for start, size in zip(starts, sizes, strict=False)]
    return [q.linearized(position, shape) for position in product(*ranges)]


@folds(vector.ExtractStridedSlice)
def extract_slice(op: vector.ExtractStridedSlice, constants: Constants) -> Folded:
    """All of a vector is that vector; a slice of a constant is one; a slice within an inserted one comes from that."""
    type = vector_type(op.result)
    if op.source.type is type:
        return op.source
    if _within_inserted_slice(op):
        return IN_PLACE
    if (whole := q.dense(constants[0])) is None or whole.is_splat:
        return q.uniform_as(whole, type)
    numbers = whole.numbers
    return DenseElementsAttr.of_numbers(
        type, [numbers[each] for each in _numbers_in(op.offsets, type.shape, whole.type.shape)]
    )


def _within_inserted_slice(op: vector.ExtractStridedSlice) -> bool:
    source, rank = op.source, len(op.offsets)
    while insertion := source.defined_by(vector.InsertStridedSlice):
        part = q.shape_of(insertion.value)
        if len(part) != len(insertion.offsets) or part[rank:] != q.shape_of(source)[rank:]:
            return False
        starts = [own - offset for own, offset in zip(op.offsets, insertion.offsets, strict=False)]
        spans = list(zip(starts, op.sizes, part, strict=False))
        if all(start + size > 0 and start < length for start, size, length in spans):
            if is_inside := all(start >= 0 and start + size <= length for start, size, length in spans):
                op.source, op.offsets = insertion.value, tuple(starts)
            return is_inside
        source = insertion.dest
    return False


@canonical(vector.ExtractStridedSlice)
def slice_of_mask(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """slice(mask(n), offset)  ->  mask(n - offset)"""
    mask, rank = op.source.op, len(op.offsets)
    if isinstance(mask, vector.CreateMask):
        pairs = zip(mask.sizes, op.offsets, strict=False)
        left = [
            rewriter.emit(arith.SubI(count, rewriter.emit(arith.Constant.of(offset, INDEX)))) for count, offset in pairs
        ]
        return q.replace(op, vector.CreateMask([*left, *mask.sizes[rank:]], op.result.type), rewriter)
    if not isinstance(mask, vector.ConstantMask):
        return False
    spans = zip(mask.sizes, op.offsets, op.sizes, strict=False)
    counts = (*[max(0, min(size, count - offset)) for count, offset, size in spans], *mask.sizes[rank:])
    return q.replace(op, vector.ConstantMask(counts if all(counts) else (0,) * len(counts), op.result.type), rewriter)


@canonical(vector.ExtractStridedSlice)
def slice_of_broadcast(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """slice(broadcast(x))  ->  broadcast(slice(x))"""
    if (broadcast := op.source.defined_by(vector.Broadcast)) is None:
        return False
    source, shape = broadcast.source, q.shape_of(broadcast.source)
    added = len(q.shape_of(op.result)) - len(shape)
    if not q.can_broadcast(source.type, op.result.type):
        spans = [
            (0, 1) if length == 1 else span
            for length, *span in zip(shape, op.offsets[added:], op.sizes[added:], strict=False)
        ]
        offsets, sizes = zip(*spans, strict=True)
        type = vector_type(source).replace(shape=(*sizes, *shape[len(sizes) :]))
        source = rewriter.emit(vector.ExtractStridedSlice(source, offsets, sizes, op.strides[added:], type))
    return q.replace_by_broadcast(op, source, rewriter)


@canonical(vector.ExtractStridedSlice)
def whole_rows(op: vector.ExtractStridedSlice, rewriter: Rewriter) -> bool:
    """slice(v, [i, 0], [1, all])  ->  shape_cast(extract(v, i))"""
    whole, part = vector_type(op.source), q.shape_of(op.result)
    rank = len(op.sizes)
    while rank and part[rank - 1] == whole.shape[rank - 1]:
        rank -= 1
    if whole.is_scalable or rank in (0, whole.rank) or set(part[:rank]) != {1}:
        return False
    while rank < len(op.sizes) - 1 and part[rank] == 1:
        rank += 1
    rows = rewriter.emit(vector.Extract.build(op.source, op.offsets[:rank]))
    return q.replace(op, vector.ShapeCast(rows, op.result.type), rewriter)


@folds(vector.InsertStridedSlice)
def insert_slice(op: vector.InsertStridedSlice, constants: Constants) -> Folded:
    """A slice that covers everything is the result."""
    return op.value if op.value.type is op.result.type else None


@canonical(vector.InsertStridedSlice)
def put_back(op: vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """insert_slice(slice(v, at), v, at)  ->  v"""
    taken = op.value.defined_by(vector.ExtractStridedSlice)
    is_same = taken and (taken.source, taken.offsets, taken.strides) == (op.dest, op.offsets, op.strides)
    return bool(is_same) and q.replace(op, op.dest, rewriter)


@canonical(vector.InsertStridedSlice)
def slice_into_constant(op: vector.InsertStridedSlice, rewriter: Rewriter) -> bool:
    """A constant inserted into a constant is one."""
    part, whole, type = q.dense(constant_of(op.value)), q.dense(constant_of(op.dest)), vector_type(op.dest)
    if not (part and whole and q.can_change_a_part(op.dest)):
        return False
    numbers, sizes = list(whole.numbers), (1,) * (type.rank - part.type.rank) + part.type.shape
    for place, number in zip(_numbers_in(op.offsets, sizes, type.shape), part.numbers, strict=True):
        numbers[place] = number
    return q.replace(op, arith.Constant(DenseElementsAttr.of_numbers(type, numbers)), rewriter)
