"""Writes each op that moves elements around, or that works on several rows, in terms of single rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from pyopt.conversions.vector.lanes import Lane, Lanes, Position, can_unroll, positions
from pyopt.dialects import arith, vector
from pyopt.dialects.vector import vector_type
from pyopt.dialects.vector.rewrites.queries import linearized, shape_of
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part, with_constants
from pyopt.ir.core import Op, Value
from pyopt.ir.elements import DenseElementsAttr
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
    return _rebuild(op, b, lambda at: (op.source, in_order[linearized(at, shape_of(op.result))]))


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
    return _rebuild(op, b, lambda at: (elements[linearized(at, shape_of(op.result))], ()))


@rearrangements(vector.ToElements)
def to_elements(op: vector.ToElements, b: Rewriter) -> bool:
    if not can_unroll(op):
        return False
    lanes = Lanes(b)
    b.replace(op, [lanes.part(op.source, at) for at in positions(shape_of(op.source))])
    return True


def _has_dynamic_row(whole: Value, position: Sequence[Mixed]) -> bool:
    """LLVM can index only the lanes of a row by a value, so for an outer dimension every choice must be tried."""
    return any(isinstance(index, Value) for index in position[: len(shape_of(whole)) - 1])


def _has_fixed_rows(op: Op, whole: Value) -> bool:
    """Trying rows needs no length that is known now, so the last dimension may be scalable."""
    return can_unroll(op) or not any(vector_type(whole).scalable[:-1])


def _equals(lanes: Lanes, index: Value, number: int) -> Value:
    return lanes.emit(arith.CmpI("eq", index, lanes.emit(arith.Constant.index(number))))


@rearrangements(vector.Extract)
def extract_dynamic_row(op: vector.Extract, b: Rewriter) -> bool:
    """v[i, ...]  ->  (i == 1 ? v[1] : v[0])[...]"""
    position = with_constants(op.position)
    if not _has_dynamic_row(op.source, position) or not _has_fixed_rows(op, op.source):
        return False
    lanes, part, outer = Lanes(b), op.source, len(shape_of(op.source)) - 1
    for index in position[:outer]:
        whole, part = part, lanes.part(part, (0 if isinstance(index, Value) else index,))
        if isinstance(index, Value):
            for number in range(1, shape_of(whole)[0]):
                part = lanes.emit(arith.Select(_equals(lanes, index, number), lanes.part(whole, (number,)), part))
    lane = position[outer:]
    b.replace_with(op, vector.Extract(part, dynamic_part(lane), static_part(lane), op.result.type))
    return True


@rearrangements(vector.Insert)
def insert_dynamic_row(op: vector.Insert, b: Rewriter) -> bool:
    """v[i, ...] = x  ->  v[k] = (i == k ? (v[i] with [...] = x) : v[k]), for each k"""
    position = with_constants(op.position)
    if not _has_dynamic_row(op.dest, position) or not _has_fixed_rows(op, op.dest):
        return False
    (index, *rest), lanes, part, result = position, Lanes(b), op.value, op.dest
    if rest:
        part = lanes.emit(vector.Insert.build(part, lanes.emit(vector.Extract.build(op.dest, [index])), rest))
    if isinstance(index, Value):
        for number in range(shape_of(op.dest)[0]):
            chosen = lanes.emit(arith.Select(_equals(lanes, index, number), part, lanes.part(op.dest, (number,))))
            result = lanes.emit(vector.Insert.build(chosen, result, [number]))
    else:
        result = lanes.emit(vector.Insert.build(part, result, [index]))
    b.replace(op, result)
    return True


def _repeat_on_rows(op: Op, b: Rewriter, shape: Position, adapt: Callable[[Op, Position], None] | None = None) -> None:
    """Replace `op` by a copy for each row of its vectors, which `adapt` may change before it is inserted."""
    lanes = Lanes(b)

    def on_row(at: Position) -> Op:
        operands = [lanes.part(value, at) if shape_of(value) else value for value in op.operands]
        types = [VectorType(shape_of(result)[-1:], result.type.scalar) for result in op.results]
        copy = op.create(operands, types, op.properties)
        if adapt:
            adapt(copy, at)
        return b.insert(copy)

    if op.results:
        b.replace(op, lanes.from_rows(vector_type(op.results[0]), lambda at: on_row(at).results[0]))
    else:
        for at in positions(shape[:-1]):
            on_row(at)
        b.erase(op)


@rearrangements(vector.Fma, vector.BitCast, vector.Gather, vector.Scatter)
def row_by_row(op: Op, b: Rewriter) -> bool:
    """An op that treats each row of its vectors alike."""
    shape = shape_of(op.operands[-1])
    if len(shape) < 2 or not can_unroll(op) or any(not shape_of(result) for result in op.results):
        return False
    _repeat_on_rows(op, b, shape)
    return True


_Access = vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore


@rearrangements(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def access_rows(op: _Access, b: Rewriter) -> bool:
    """Each row of the vector lies along the last dimension of the memref."""
    shape = shape_of(op.result if isinstance(op, vector.Load | vector.MaskedLoad) else op.value)
    if not 2 <= len(shape) <= len(op.indices) or isinstance(op.base.type.scalar, VectorType) or not can_unroll(op):
        return False

    @cache
    def moved(index: Value, offset: int) -> Value:
        return b.emit(arith.AddI(index, b.emit(arith.Constant.index(offset)))) if offset else index

    def move_to_row(copy: Op, at: Position) -> None:
        assert isinstance(copy, _Access)
        copy.indices = list(map(moved, op.indices, (0,) * (len(op.indices) - len(shape)) + at + (0,)))
        # What is known of the first row's address does not hold for the others.
        copy.alignment = None if any(at) else op.alignment

    _repeat_on_rows(op, b, shape, move_to_row)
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
    empty_row = lanes.emit(arith.Constant.of(0, full_row.type)) if type.rank > 1 else full_row

    @cache
    def row_at(at: Position) -> Value:
        if not at:
            return full_row
        is_inside = lanes.emit(arith.CmpI("slt", lanes.emit(arith.Constant.index(at[-1])), op.sizes[len(at) - 1]))
        return lanes.emit(arith.Select(is_inside, row_at(at[:-1]), empty_row))

    b.replace(op, lanes.from_rows(type, row_at) if type.rank else lanes.assemble(type, lambda at: (full_row, (0,))))
    return True
