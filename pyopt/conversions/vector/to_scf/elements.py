"""Transfers that go element by element, since their elements are not neighbours in memory or in the vector."""

from __future__ import annotations

from pyopt.conversions.vector.pieces import part, places_in
from pyopt.conversions.vector.to_scf.steps import (
    Values,
    first_dim,
    if_inside,
    indices_at,
    loop,
    part_type,
    scaled,
    transfer_of_part,
)
from pyopt.dialects import arith, memref, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.vector.transfers import Transfer, transferred_type
from pyopt.ir.core import Value
from pyopt.ir.shaped import MemRefType
from pyopt.ir.types import I1
from pyopt.rewrite.rewriter import Rewriter


def strided_row(op: Transfer, b: Rewriter) -> bool:
    type, base = transferred_type(op), op.base.type
    if type.rank != 1 or isinstance(op.parent, vector.Mask):
        return False
    if not isinstance(base, MemRefType) or base.element is not type.element:
        return False
    if first_dim(op) == base.rank - 1 and base.strided and base.strided.strides[-1] == 1:
        return False

    def body(lane: Value, rows: Values) -> Values:
        indices = indices_at(b, op, lane)

        def access() -> Values:
            if isinstance(op, vector.TransferRead):
                return [b.emit(vector.Insert.build(b.emit(memref.Load(op.base, indices)), rows[0], [lane]))]
            return b.insert(memref.Store(b.emit(vector.Extract.build(op.value, [lane])), op.base, indices)).results

        return if_inside(b, op, lane, rows, access, lambda: rows)

    lower, length = index_value(b, 0), index_value(b, type.shape[0])
    bounds = lower, scaled(b, length) if type.is_scalable else length, index_value(b, 1)
    padded = [b.emit(vector.Broadcast(op.padding, type))] if isinstance(op, vector.TransferRead) else []
    b.replace(op, loop(b, bounds, padded, body))
    return True


def write_transposed(op: vector.TransferWrite, b: Rewriter, takes_tensors: bool) -> bool:
    """LLVM has no scalable number of rows, so each is gathered from the vector before its transposition."""
    type, transpose, mask = transferred_type(op), op.value.op, op.mask and op.mask.op
    if type.scalable != (True, False) or not (op.permutation_map.is_identity and all(op.in_bounds)):
        return False
    if not isinstance(transpose, vector.Transpose) or transpose.permutation != (1, 0):
        return False
    if (op.result and not takes_tensors) or isinstance(op.parent, vector.Mask):
        return False
    if op.mask and not isinstance(mask, vector.CreateMask | vector.ConstantMask):
        return False
    count: Value | None = None
    if isinstance(mask, vector.ConstantMask):
        count, lanes = scaled(b, index_value(b, mask.sizes[0])), index_value(b, mask.sizes[1])
    columns = [part(b, transpose.source, *at) for at in places_in(op, type.shape[1:])]
    row_type, lower = part_type(type), index_value(b, 0)
    count = count or scaled(b, index_value(b, type.shape[0]))
    if isinstance(mask, vector.CreateMask):
        count, lanes = b.emit(arith.MinSI(mask.sizes[0], count)), mask.sizes[1]
    bounds = lower, count, index_value(b, 1)
    row_mask = b.emit(vector.CreateMask([lanes], row_type.with_element(I1))) if mask else None

    def body(step: Value, tensors: Values) -> Values:
        indices = indices_at(b, op, step)
        row = b.emit(vector.FromElements([b.emit(vector.Extract.build(each, [step])) for each in columns], row_type))
        return b.insert(transfer_of_part(op, indices, row_mask, row, tensors[0] if tensors else op.base)).results

    b.replace(op, loop(b, bounds, [op.base] * len(op.results), body))
    return True
