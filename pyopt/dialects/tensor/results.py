"""The sizes of a tensor in terms of the operands of the op that makes it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyopt.dialects import bufferization, linalg, tensor
from pyopt.dialects.affine.compose import composed_apply, sum_of
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import size_of, sizes_of
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.reassociation import ExpandLike
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.affine.map import AffineMap, affine_symbols
from pyopt.ir.core import OpResult, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.builder import Builder


def _queried(b: Builder, value: Value, dim: int) -> Value:
    return b.fold(tensor.Dim(value, index_value(b, dim)))


def _padded_size(b: Builder, op: tensor.Pad, dim: int) -> Mixed:
    return sum_of(b, [_queried(b, op.source, dim), op.low[dim], op.high[dim]])


def _concatenated_sizes(b: Builder, op: tensor.Concat) -> list[Mixed]:
    known = list(map(max, tensor.type_of(op.result).shape, op.inferred_type.shape))
    sizes: list[Mixed] = list(tensor.type_of(op.result).shape)
    for dim, size in enumerate(known):
        if dim != op.dim and sizes[dim] == DYNAMIC:
            sizes[dim] = _queried(b, op.inputs[0], dim) if size == DYNAMIC else index_value(b, size)
    if tensor.type_of(op.result).shape[op.dim] == DYNAMIC:
        sizes[op.dim] = sum_of(b, [_queried(b, value, op.dim) for value in op.inputs])
    return sizes


def _collapsed_size(b: Builder, op: tensor.CollapseShape, dim: int) -> Value:
    factors = [_queried(b, op.source, each) for each in op.reassociation[dim]]
    symbols: Sequence[AffineExpr] = affine_symbols(len(factors))
    return composed_apply(b, AffineMap(0, len(factors), (reduce(AffineExpr.__mul__, symbols),)), factors)


def _loop_sizes(b: Builder, op: linalg.StructuredOp, result: OpResult) -> list[Mixed]:
    """From the inputs, where they give the size of a loop."""
    sizes = [sizes_of(b, value) if linalg.shape_of(value) else [] for value in op.operands]
    sources, dest = op.loop_sources(), op.destination_of(result)
    found = [None if loop is None else sources[loop] for loop in op.destination_maps[result.index].dim_positions]
    return [
        sizes[source[0]][source[1]] if source and source[0] < op.input_count else size_of(b, dest, dim)
        for dim, source in enumerate(found)
    ]


def _derived_sizes(b: Builder, value: Value) -> Sequence[Mixed]:
    op, shape = value.op, tensor.type_of(value).shape
    if isinstance(op, tensor.Sized):
        return op.sizes
    if isinstance(op, tensor.ExtractSlice):
        return without_dims(op.sizes, op.dropped_dims)
    if isinstance(op, ExpandLike):
        return op.output_shape
    if isinstance(op, tensor.Pad):
        return [_padded_size(b, op, dim) if size == DYNAMIC else size for dim, size in enumerate(shape)]
    if isinstance(op, tensor.Concat):
        return _concatenated_sizes(b, op)
    if isinstance(op, tensor.CollapseShape):
        return [_collapsed_size(b, op, dim) if size == DYNAMIC else size for dim, size in enumerate(shape)]
    if isinstance(op, linalg.StructuredOp) and isinstance(value, OpResult):
        return _loop_sizes(b, op, value)
    if isinstance(op, DestinationStyle) and isinstance(value, OpResult):
        return sizes_of(b, op.destination_of(value))
    if isinstance(op, bufferization.AllocTensor):
        return sizes_of(b, op.copy) if op.copy else op.sizes
    return [
        b.emit(tensor.Dim(value, index_value(b, dim))) if size == DYNAMIC else size for dim, size in enumerate(shape)
    ]


def result_sizes(b: Builder, value: Value) -> list[Mixed]:
    """A number where the type of `value` has one, and elsewhere a value that does not use it if there is one."""
    sizes = zip(tensor.type_of(value).shape, _derived_sizes(b, value), strict=True)
    return [index_value(b, derived) if size == DYNAMIC else size for size, derived in sizes]
