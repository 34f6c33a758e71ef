"""A `tensor.extract` in the body of a structured op: one element for all lanes, a row of them, or a gather."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.linalg_to_vector.lanes import Lanes
from pyopt.dialects import arith, linalg, tensor, ub, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.vector.common import UNIT_DIM
from pyopt.dialects.vector.masking import masked
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.affine.simplify import ZERO
from pyopt.ir.core import Block, Value
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I1, INDEX
from pyopt.rewrite.builder import Builder


def _stride(index: Value, body: Block | None, lanes: Lanes, loop: int) -> int | None:
    """By how much `index` grows from one iteration of `loop` to the next, if nothing else changes it."""
    op = index.op
    if index.block is not body:
        return 0
    if isinstance(op, linalg.Index):
        return 0 if lanes.static_counts[op.dim] == 1 else 1 if op.dim == loop else None
    strides = [_stride(operand, body, lanes, loop) for operand in op.operands] if op else [None]
    if all(stride == 0 for stride in strides):
        return 0
    return sum(filter(None, strides)) if isinstance(op, arith.AddI) and None not in strides else None


def _row_stride(op: tensor.Extract, lanes: Lanes) -> int | None:
    """0 if all lanes read one element, and 1 if they read neighbours in a row."""
    long_loops = [loop for loop in lanes.loops if lanes.dims[loop] != UNIT_DIM]
    if not op.indices or not lanes.dims:
        return 0
    if len(long_loops) != 1:
        return None
    *leading, last = (_stride(index, op.block, lanes, long_loops[0]) for index in op.indices)
    if any(stride != 0 and size != 1 for stride, size in zip(leading, linalg.shape_of(op.tensor), strict=False)):
        return None
    return last if last == 0 or (last == 1 and long_loops[0] == lanes.loops[-1]) else None


def look_up(op: tensor.Extract, lanes: Lanes, indices: Sequence[Value]) -> Value:
    """`indices` stand for its own."""
    b, type = lanes.b, lanes.type(op.result.type)
    if not type.rank:
        return b.emit(tensor.Extract(op.tensor, indices))
    everywhere, zeros = b.emit(arith.Constant.of(1, type.with_element(I1))), b.emit(arith.Constant.of(0, type))
    origin, rank, stride = index_value(b, 0), len(indices), _row_stride(op, lanes)
    if stride is None:
        gather = vector.Gather(op.tensor, [origin] * rank, _offsets(op, lanes, indices), everywhere, zeros, type)
        return masked(b, gather, lanes.mask(lanes.loops))
    starts = [_first_lane(b, index) for index in indices]
    spanned = min(rank, type.rank) if stride else 0
    map = AffineMap(rank, 0, (*[ZERO] * (type.rank - spanned), *affine_dims(spanned, rank - spanned)))
    read = vector.TransferRead(op.tensor, starts, b.emit(ub.Poison(type.element)), map, (True,) * type.rank, type)
    if stride:
        return masked(b, read, lanes.mask(lanes.loops[-spanned:]))
    return masked(b, read, b.emit(vector.ConstantMask((1,), VectorType((1,), I1))))


def _offsets(op: tensor.Extract, lanes: Lanes, indices: Sequence[Value]) -> Value:
    b, offsets = lanes.b, lanes.spread(indices[0])
    for dim, index in enumerate(indices[1:], 1):
        size = lanes.spread(b.emit(tensor.Dim(op.tensor, index_value(b, dim))))
        offsets = b.emit(arith.MulI(offsets, size))
        offsets = b.emit(arith.AddI(lanes.spread(index), offsets))
    return offsets


def _first_lane(b: Builder, index: Value) -> Value:
    if not isinstance(index.type, VectorType):
        return index
    row = VectorType((index.type.element_count,), INDEX, (index.type.is_scalable,))
    return b.emit(vector.Extract.build(b.emit(vector.ShapeCast(index, row)), [0]))
