"""An op on vectors that start with dimensions of 1 works without those, between an extraction and a broadcast."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from math import prod

from pyopt.dialects import vector
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_with
from pyopt.dialects.vector.masking import masked, outside_mask
from pyopt.dialects.vector.rewrites.queries import can_broadcast, replace, shape_of
from pyopt.dialects.vector.transfers import Transfer, moved_by
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tiling.parts import extended
from pyopt.transforms.vector.sinking import is_lanewise, redone

patterns = PatternSet()


def _leading_ones(type: Type) -> int:
    """The last dimension always stays."""
    return len(list(takewhile(UNIT_DIM.__eq__, dimensions(type)[:-1])))


def _trimmed_type(type: Type, count: int) -> VectorType:
    return vector_with(dimensions(type)[count:], type.scalar)


def _trimmed(b: Builder, value: Value, count: int) -> Value:
    return b.emit(vector.Extract.build(value, [0] * count)) if shape_of(value) else value


def _restore(op: Op, narrow: Op | Value, b: Rewriter) -> bool:
    value = narrow if isinstance(narrow, Value) else b.emit(narrow)
    return replace(op, vector.Broadcast(value, op.results[0].type), b)


@patterns(vector.ExtractStridedSlice)
def extract_slice(op: vector.ExtractStridedSlice, b: Rewriter) -> bool:
    if not (count := _leading_ones(op.source.type)):
        return False
    lists = op.offsets[count:], op.sizes[count:], op.strides[count:]
    source = _trimmed(b, op.source, count)
    return _restore(op, vector.ExtractStridedSlice(source, *lists, _trimmed_type(op.result.type, count)), b)


@patterns(vector.InsertStridedSlice)
def insert_slice(op: vector.InsertStridedSlice, b: Rewriter) -> bool:
    from_value, from_dest = _leading_ones(op.value.type), _leading_ones(op.dest.type)
    if not (from_value or from_dest):
        return False
    value, dest = _trimmed(b, op.value, from_value), _trimmed(b, op.dest, from_dest)
    return _restore(op, vector.InsertStridedSlice(value, dest, op.offsets[from_dest:], op.strides[from_value:]), b)


@patterns(vector.Insert)
def insert(op: vector.Insert, b: Rewriter) -> bool:
    from_value, from_dest = _leading_ones(op.value.type), _leading_ones(op.dest.type)
    if not (from_value or from_dest):
        return False
    value, dest = _trimmed(b, op.value, from_value), _trimmed(b, op.dest, from_dest)
    position = extended(op.position[from_dest:], len(shape_of(dest)) - len(shape_of(value)))
    return _restore(op, vector.Insert.build(value, dest, position), b)


@patterns(vector.ConstantMask)
def constant_mask(op: vector.ConstantMask, b: Rewriter) -> bool:
    if not (count := _leading_ones(op.result.type)):
        return False
    sizes = (prod(op.sizes[: count + 1]), *op.sizes[count + 1 :])
    return _restore(op, vector.ConstantMask(sizes, _trimmed_type(op.result.type, count)), b)


@patterns(vector.TransferRead, vector.TransferWrite)
def transfer(op: Transfer, b: Rewriter) -> bool:
    type = moved_by(op).type
    count = _leading_ones(type)
    if not count or isinstance(op.parent, vector.Mask) or op.base.type.scalar is not type.scalar:
        return False
    # Without the dimension, nothing would keep the transfer from a row that is not there.
    if not all(op.in_bounds[:count]):
        return False
    new = op.clone()
    new.permutation_map = op.permutation_map.replace(results=op.permutation_map.results[count:])
    new.in_bounds = op.in_bounds[count:]
    if isinstance(new, vector.TransferWrite):
        new.value = _trimmed(b, new.value, count)
    else:
        new.result.type = _trimmed_type(type, count)
    if op.mask and can_broadcast(new.mask_type, op.mask.type):
        new.mask = _trimmed(b, op.mask, len(shape_of(op.mask)) - new.mask_type.rank)
    elif op.mask:
        new.mask = b.emit(vector.ShapeCast(op.mask, new.mask_type))
    return replace(op, new, b) if isinstance(op, vector.TransferWrite) else _restore(op, new, b)


@patterns(vector.Contract)
def contract(op: vector.Contract, b: Rewriter) -> bool:
    if dimensions(op.acc.type)[:1] != [UNIT_DIM]:
        return False
    all_loops = [[loop or 0 for loop in map.dim_positions] for map in op.indexing_maps]
    dropped = all_loops[2][0]
    if [dropped] in all_loops[:2]:
        return False
    whole, mask = outside_mask(op, b)
    lhs, rhs, acc = (_without_loop(b, *pair, dropped) for pair in zip(op.operands, all_loops, strict=True))
    kept = without_dims(range(len(op.iterator_types)), [dropped])
    maps = [AffineMap.selecting([kept.index(loop) for loop in loops if loop in kept], len(kept)) for loops in all_loops]
    new = vector.Contract(lhs, rhs, acc, tuple(maps), without_dims(op.iterator_types, [dropped]), acc.type, op.kind)
    return _restore(whole, masked(b, new, mask and _without_loop(b, mask, range(len(kept) + 1), dropped)), b)


def _without_loop(b: Builder, value: Value, loops: Sequence[int], dropped: int) -> Value:
    if dropped not in loops:
        return value
    place = loops.index(dropped)
    if any(each != UNIT_DIM for each in dimensions(value.type)[:place]):
        value = b.fold(vector.Transpose.build(value, [place, *without_dims(range(len(loops)), [place])]))
    return _trimmed(b, value, 1)


@patterns(Op)
def elementwise(op: Op, b: Rewriter) -> bool:
    if not is_lanewise(op) or not (count := _leading_ones(op.results[0].type)):
        return False
    operands = [_trimmed(b, value, count) for value in op.operands]
    return _restore(op, redone(b, op, operands, _trimmed_type(op.results[0].type, count)), b)
