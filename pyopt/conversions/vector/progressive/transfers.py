"""A transfer of one row that is in bounds and contiguous becomes a load or a store."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.common import vector_type
from pyopt.dialects.vector.rewrites.queries import replace
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

to_loads_and_stores = PatternSet()


def _is_plain_row(op: vector.TransferRead | vector.TransferWrite, row: VectorType) -> bool:
    base = op.base.type
    if row.rank > 1 or isinstance(op.parent, vector.Mask) or not all(op.in_bounds):
        return False
    if not (isinstance(base, MemRefType) and base.strided and base.strided.strides[-1:] in ((), (1,))):
        return False
    return base.element in (row, row.element) and op.permutation_map.dim_positions in ((), (None,), (base.rank - 1,))


@to_loads_and_stores(vector.TransferRead)
def read(op: vector.TransferRead, b: Rewriter) -> bool:
    type = vector_type(op.result)
    row = VectorType((1,), type.element) if None in op.permutation_map.dim_positions else type
    if type.rank > 1 or not _is_plain_row(op, row) or (op.mask and not row.rank):
        return False
    if op.mask:
        padding = b.emit(vector.Broadcast(op.padding, row))
        loaded = b.emit(vector.MaskedLoad(op.base, op.indices, op.mask, padding, row))
    else:
        loaded = b.emit(vector.Load(op.base, op.indices, row))
    return replace(op, loaded if row is type else vector.Broadcast(loaded, type), b)


@to_loads_and_stores(vector.TransferWrite)
def write(op: vector.TransferWrite, b: Rewriter) -> bool:
    row = vector_type(op.value)
    if not _is_plain_row(op, row) or (op.mask and not row.rank):
        return False
    if op.mask:
        return replace(op, vector.MaskedStore(op.base, op.indices, op.mask, op.value), b)
    return replace(op, vector.Store(op.value, op.base, op.indices), b)
