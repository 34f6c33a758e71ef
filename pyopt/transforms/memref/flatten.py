"""`--flatten-memref`: loads, stores and allocations get memrefs of one dimension."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, memref, vector
from pyopt.dialects.affine.compose import compose, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref.layouts import layout_of, split_metadata, type_of
from pyopt.dialects.vector.transfers import Transfer
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part, with_constants
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.affine.map import AffineMap, affine_symbols
from pyopt.ir.affine.simplify import ZERO
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC, MemRefType, StridedLayout, VectorType, contiguous_strides
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

Scalar = memref.Load | memref.Store
Row = vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore | Transfer

_S0, _S1 = affine_symbols(2)

patterns = PatternSet()


@declare_pass("flatten-memref", title="FlattenMemrefsPass")
def flatten_memrefs(root: Op) -> None:
    """Index memrefs by one number."""
    apply_greedily(root, patterns)


def _can_flatten(type: Type) -> bool:
    if not isinstance(type, MemRefType) or type.rank < 2 or isinstance(type.layout, AffineMap):
        return False
    return type.layout is None or all(stride >= 0 or stride == DYNAMIC for stride in type.layout.strides)


def _products(count: int) -> tuple[AffineExpr, ...]:
    symbols = affine_symbols(2 * count)
    return tuple(a * b for a, b in zip(symbols[::2], symbols[1::2], strict=True))


def _interleaved(first: Sequence[Mixed], second: Sequence[Mixed]) -> list[Mixed]:
    return [entry for pair in zip(first, second, strict=True) for entry in pair]


def _extent(b: Rewriter, sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> Mixed:
    entries = _interleaved(strides, sizes)
    values = [index_value(b, entry) for entry in entries]
    extent = b.fold(affine.Max(*compose(AffineMap(0, len(entries), _products(len(sizes))), values)))
    return with_constants([extent])[0]


def _flat_place(b: Rewriter, source: Value, indices: Sequence[Value]) -> tuple[Value, list[Value]]:
    offset, sizes, strides = split_metadata(b.insert(memref.ExtractStridedMetadata.build(source)).known_metadata())
    index = folded_apply(
        b, AffineMap(0, 2 * len(sizes), (sum(_products(len(sizes)), ZERO),)), _interleaved(indices, strides)
    )
    flat = b.emit(memref.ReinterpretCast.build(source, offset, [_extent(b, sizes, strides)], [1]))
    return flat, [index_value(b, index)]


@patterns(memref.Load, memref.Store)
def flatten_scalar_access(op: Scalar, b: Rewriter) -> bool:
    if not _can_flatten(op.memref.type):
        return False
    with b.modifying(op):
        op.memref, op.indices = _flat_place(b, op.memref, op.indices)
    return True


@patterns(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore, vector.TransferRead, vector.TransferWrite)
def flatten_row_access(op: Row, b: Rewriter) -> bool:
    row = (op.results[0] if isinstance(op, vector.Load | vector.MaskedLoad | vector.TransferRead) else op.value).type
    if not (_can_flatten(op.base.type) and isinstance(row, VectorType) and row.rank == 1):
        return False
    type = type_of(op.base)
    if type.layout and layout_of(type).strides[-1] != 1:
        return False
    if isinstance(op, Transfer) and not (all(op.in_bounds) and op.permutation_map.dim_positions == (type.rank - 1,)):
        return False
    if isinstance(op.parent, vector.Mask):
        b.before(op.parent)
    with b.modifying(op):
        op.base, op.indices = _flat_place(b, op.base, op.indices)
        if isinstance(op, Transfer):
            op.permutation_map, op.in_bounds = AffineMap.identity(1), (False,)
    return True


@patterns(memref.AllocLike)
def flatten_allocation(op: memref.AllocLike, b: Rewriter) -> bool:
    """alloc(m, n)  ->  reinterpret_cast(alloc(m * n))"""
    type = op.type
    if not _can_flatten(type) or type.layout:
        return False
    strides: list[Mixed] = [1]
    for size in reversed(op.sizes):
        strides.insert(0, folded_apply(b, AffineMap(0, 2, (_S0 * _S1,)), [strides[0], size]))
    count, *strides = strides
    # The type takes a stride outside an empty dimension to be unknown.
    strides = [
        index_value(b, each) if known == DYNAMIC else each
        for each, known in zip(strides, contiguous_strides(type.shape), strict=True)
    ]
    layout = StridedLayout((1,), 0)
    flat_type = MemRefType(static_part([count]), type.element, layout, type.memory_space)
    flat = b.emit(op.__class__(flat_type, dynamic_part([count]), alignment=op.alignment))
    b.replace_with(op, memref.ReinterpretCast.build(flat, 0, op.sizes, strides, type))
    return True
