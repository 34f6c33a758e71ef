"""A transfer that is in bounds and contiguous becomes a load or a store."""

from __future__ import annotations

from functools import partial

from pyopt.dialects import vector
from pyopt.dialects.vector.common import UNIT_DIM, dimensions, vector_type, vector_with
from pyopt.dialects.vector.rewrites.queries import replace
from pyopt.dialects.vector.transfers import Transfer
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter


def to_loads_and_stores(max_rank: int = 1) -> PatternSet:
    patterns = PatternSet()
    patterns(vector.TransferRead)(partial(_read, max_rank=max_rank))
    patterns(vector.TransferWrite)(partial(_write, max_rank=max_rank))
    return patterns


def _is_plain(op: Transfer, moved: VectorType, max_rank: int) -> bool:
    base, dims = op.base.type, op.permutation_map.dim_positions
    if moved.rank > max_rank or isinstance(op.parent, vector.Mask) or not all(op.in_bounds):
        return False
    if not (isinstance(base, MemRefType) and base.strided and base.strided.strides[-1:] in ((), (1,))):
        return False
    is_minor = all(dim in (None, base.rank - len(dims) + place) for place, dim in enumerate(dims))
    return is_minor and base.element in (moved, moved.element) and (not op.mask or moved.rank == 1)


def _read(op: vector.TransferRead, b: Rewriter, max_rank: int) -> bool:
    type = vector_type(op.result)
    repeated = [place for place, dim in enumerate(op.permutation_map.dim_positions) if dim is None]
    dims = [UNIT_DIM if place in repeated else each for place, each in enumerate(dimensions(type))]
    moved = vector_with(dims, type.element)
    if not _is_plain(op, moved, max_rank):
        return False
    if op.mask:
        padding = b.emit(vector.Broadcast(op.padding, moved))
        loaded = b.emit(vector.MaskedLoad(op.base, op.indices, op.mask, padding, moved))
    else:
        loaded = b.emit(vector.Load(op.base, op.indices, moved))
    return replace(op, vector.Broadcast(loaded, type) if repeated else loaded, b)


def _write(op: vector.TransferWrite, b: Rewriter, max_rank: int) -> bool:
    if not _is_plain(op, vector_type(op.value), max_rank):
        return False
    if op.mask:
        return replace(op, vector.MaskedStore(op.base, op.indices, op.mask, op.value), b)
    return replace(op, vector.Store(op.value, op.base, op.indices), b)
