"""Writes each op that moves elements around, or that works on several rows, in terms of single rows."""

from __future__ import annotations

import math
from collections.abc import Callable

from pyopt.conversions.vector.lanes import Lane, Lanes, Position, can_unroll, positions, shape_of
from pyopt.dialects import arith, vector
from pyopt.dialects.vector import vector_type
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.mixed import with_constants
from pyopt.ir.shaped import VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

rearrangements = PatternSet()


def _rebuild(op: Op, b: Rewriter, *sources: Callable[[Position], Lane | None]) -> bool:
    """Replace each result by the elements that its function names."""
    if not can_unroll(op):
        return False
    lanes = Lanes(b)
    b.replace(op, [lanes.assemble(result.type, source) for result, source in zip(op.results, sources, strict=True)])
    return True


def _flat_index(position: Position, shape: Position) -> int:
    return sum(index * math.prod(shape[dim + 1 :]) for dim, index in enumerate(position))


@rearrangements(vector.Broadcast)
def broadcast(op: vector.Broadcast, b: Rewriter) -> bool:
    shape, rank = shape_of(op.source), vector_type(op.result).rank
    if rank <= 1 and not isinstance(op.source.type, VectorType):
        return False
    return _rebuild(
        op, b, lambda at: (op.source, tuple(i % size for i, size in zip(at[rank - len(shape) :], shape, strict=True)))
    )


@rearrangements(vector.Transpose)
def transpose(op: vector.Transpose, b: Rewriter) -> bool:
    inverse = [op.permutation.index(dim) for dim in range(len(op.permutation))]
    return _rebuild(op, b, lambda at: (op.source, tuple(at[dim] for dim in inverse)))


@rearrangements(vector.ShapeCast)
def shape_cast(op: vector.ShapeCast, b: Rewriter) -> bool:
    if not can_unroll(op):
        return False
    in_order = list(positions(shape_of(op.source)))
    return _rebuild(op, b, lambda at: (op.source, in_order[_flat_index(at, shape_of(op.result))]))


@rearrangements(vector.ExtractStridedSlice)
def extract_slice(op: vector.ExtractStridedSlice, b: Rewriter) -> bool:
    offsets = op.offsets + (0,) * (len(shape_of(op.source)) - len(op.offsets))
    return _rebuild(op, b, lambda at: (op.source, tuple(map(sum, zip(at, offsets, strict=True)))))


@rearrangements(vector.InsertStridedSlice)
def insert_slice(op: vector.InsertStridedSlice, b: Rewriter) -> bool:
    offsets, shape = op.offsets, shape_of(op.value)
    extra = len(offsets) - len(shape)

    def source(at: Position) -> Lane:
        inner = tuple(index - offset for index, offset in zip(at, offsets, strict=True))
        inside = all(0 <= index < size for index, size in zip(inner, (1,) * extra + shape, strict=True))
        return (op.value, inner[extra:]) if inside else (op.dest, at)

    return _rebuild(op, b, source)


@rearrangements(vector.Shuffle)
def shuffle(op: vector.Shuffle, b: Rewriter) -> bool:
    shape, mask = shape_of(op.v1), op.mask
    if len(shape) == 1:
        return False

    def source(at: Position) -> Lane | None:
        index, count = mask[at[0]], shape[0] if shape else 1
        value, first = (op.v1, index) if index < count else (op.v2, index - count)
        return None if index < 0 else (value, (first, *at[1:]) if shape else ())

    return _rebuild(op, b, source)


@rearrangements(vector.Interleave)
def interleave(op: vector.Interleave, b: Rewriter) -> bool:
    return _rebuild(op, b, lambda at: (op.operands[at[-1] % 2], (*at[:-1], at[-1] // 2) if shape_of(op.lhs) else ()))


@rearrangements(vector.Deinterleave)
def deinterleave(op: vector.Deinterleave, b: Rewriter) -> bool:
    return _rebuild(
        op, b, lambda at: (op.source, (*at[:-1], 2 * at[-1])), lambda at: (op.source, (*at[:-1], 2 * at[-1] + 1))
    )


@rearrangements(vector.FromElements)
def from_elements(op: vector.FromElements, b: Rewriter) -> bool:
    elements = op.elements
    return _rebuild(op, b, lambda at: (elements[_flat_index(at, shape_of(op.result))], ()))


@rearrangements(vector.ToElements)
def to_elements(op: vector.ToElements, b: Rewriter) -> bool:
    if not can_unroll(op):
        return False
    b.replace(op, [b.emit(vector.Extract.build(op.source, at)) for at in positions(shape_of(op.source))])
    return True


@rearrangements(vector.Extract, vector.Insert)
def choose_row(op: vector.Extract | vector.Insert, b: Rewriter) -> bool:
    """LLVM can index only the lanes of a row by a value, so for an outer dimension every choice is tried."""
    whole = op.source if isinstance(op, vector.Extract) else op.dest
    shape, position = shape_of(whole), with_constants(op.position)
    dim = next((dim for dim, index in enumerate(position[: len(shape) - 1]) if isinstance(index, Value)), None)
    if dim is None:
        return False

    def attempt(index: int) -> Value:
        at = [*position[:dim], index, *position[dim + 1 :]]
        new = (
            vector.Extract.build(whole, at)
            if isinstance(op, vector.Extract)
            else vector.Insert.build(op.value, whole, at)
        )
        return b.emit(new)

    result, wanted = attempt(0), position[dim]
    assert isinstance(wanted, Value)
    for index in range(1, shape[dim]):
        is_this = b.emit(arith.CmpI("eq", wanted, b.emit(arith.Constant.index(index))))
        result = b.emit(arith.Select(is_this, attempt(index), result))
    b.replace(op, result)
    return True


@rearrangements(vector.Fma, vector.BitCast, vector.Gather, vector.Scatter)
def row_by_row(op: Op, b: Rewriter) -> bool:
    """An op that treats each row of its vectors alike."""
    shape = shape_of(op.operands[-1])
    if len(shape) < 2 or not can_unroll(op):
        return False
    lanes = Lanes(b)

    def on_row(at: Position) -> Op:
        operands = [lanes.part(value, at) if shape_of(value) else value for value in op.operands]
        types = [VectorType(shape_of(result)[-1:], result.type.scalar) for result in op.results]
        return b.insert(op.create(operands, types, op.properties))

    if op.results:
        b.replace(op, lanes.from_rows(vector_type(op.results[0]), lambda at: on_row(at).results[0]))
        return True
    for at in positions(shape[:-1]):
        on_row(at)
    b.erase(op)
    return True


@rearrangements(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def access_rows(op: vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore, b: Rewriter) -> bool:
    """Each row of the vector lies along the last dimension of the memref."""
    type = vector_type(op.result if isinstance(op, vector.Load | vector.MaskedLoad) else op.value)
    if not 2 <= type.rank <= len(op.indices) or isinstance(op.base.type.scalar, VectorType) or not can_unroll(op):
        return False
    lanes, row_type = Lanes(b), VectorType(type.shape[-1:], type.element)

    def on_row(at: Position) -> Op:
        offsets = (0,) * (len(op.indices) - type.rank) + at + (0,)
        indices = [
            b.emit(arith.AddI(index, b.emit(arith.Constant.index(offset)))) if offset else index
            for index, offset in zip(op.indices, offsets, strict=True)
        ]
        operands = [lanes.part(value, at) if shape_of(value) else value for value in op.operands]
        row = op.create(operands, [row_type] * len(op.results))
        row.indices = indices
        return b.insert(row)

    if op.results:
        b.replace(op, lanes.from_rows(type, lambda at: on_row(at).results[0]))
        return True
    for at in positions(type.shape[:-1]):
        on_row(at)
    b.erase(op)
    return True


@rearrangements(vector.ConstantMask)
def constant_mask(op: vector.ConstantMask, b: Rewriter) -> bool:
    type, sizes = vector_type(op.result), op.sizes
    if sizes == (type.shape or (1,)) or not any(sizes):
        b.replace_with(op, arith.Constant.of(any(sizes), type))
    elif can_unroll(op):
        flags = [all(index < size for index, size in zip(at, sizes, strict=True)) for at in positions(type.shape)]
        b.replace_with(op, arith.Constant(DenseElementsAttr.of_numbers(type, flags)))
    else:
        return False
    return True


@rearrangements(vector.CreateMask)
def create_mask(op: vector.CreateMask, b: Rewriter) -> bool:
    type, lanes = vector_type(op.result), Lanes(b)
    if not can_unroll(op):
        return False
    length = type.shape[-1] if type.rank else 1
    full_row = lanes.below(op.sizes[-1], length)

    def row_at(at: Position) -> Value:
        row = full_row
        for index, size in zip(at, op.sizes, strict=False):
            is_inside = b.emit(arith.CmpI("slt", b.emit(arith.Constant.index(index)), size))
            row = b.emit(arith.Select(is_inside, row, lanes.none_set(length)))
        return row

    b.replace(op, lanes.from_rows(type, row_at) if type.rank else lanes.assemble(type, lambda at: (full_row, (0,))))
    return True
