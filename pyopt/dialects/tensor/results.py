"""The sizes of a tensor in terms of the operands of the op that makes it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyopt.dialects import tensor
from pyopt.dialects.affine.compose import composed_apply, sum_of
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.attached import implementation_of, implements
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.reassociation import ExpandLike, shaped_type
from pyopt.interfaces.shapes import ResultSizes
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.expr import AffineExpr
from pyopt.ir.affine.map import AffineMap, affine_symbols
from pyopt.ir.core import OpResult, OpT, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.builder import Builder


def _queried(b: Builder, value: Value, dim: int) -> Value:
    return b.fold(tensor.Dim(value, index_value(b, dim)))


@implements(tensor.Sized)
class _Given(ResultSizes[tensor.Sized]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        return self.subject.sizes


@implements(tensor.ExtractSlice)
class _Slice(ResultSizes[tensor.ExtractSlice]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        return without_dims(self.subject.sizes, self.subject.dropped_dims)


@implements(ExpandLike)
class _Expanded(ResultSizes[ExpandLike]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        return self.subject.output_shape


class _ByDimension(ResultSizes[OpT]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        shape = tensor.type_of(result).shape
        return [self.dynamic_size(dim, b) if size == DYNAMIC else size for dim, size in enumerate(shape)]

    def dynamic_size(self, dim: int, b: Builder) -> Mixed:
        raise NotImplementedError


@implements(tensor.Pad)
class _Padded(_ByDimension[tensor.Pad]):
    def dynamic_size(self, dim: int, b: Builder) -> Mixed:
        op = self.subject
        return sum_of(b, [_queried(b, op.source, dim), op.low[dim], op.high[dim]])


@implements(tensor.CollapseShape)
class _Collapsed(_ByDimension[tensor.CollapseShape]):
    def dynamic_size(self, dim: int, b: Builder) -> Mixed:
        op = self.subject
        factors = [_queried(b, op.source, each) for each in op.reassociation[dim]]
        symbols: Sequence[AffineExpr] = affine_symbols(len(factors))
        product = reduce(AffineExpr.__mul__, symbols)
        return composed_apply(b, AffineMap(0, len(factors), (product,)), factors)


@implements(tensor.Concat)
class _Concatenated(ResultSizes[tensor.Concat]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        op, shape = self.subject, tensor.type_of(result).shape
        known = list(map(max, shape, op.inferred_type.shape))
        sizes: list[Mixed] = list(shape)
        for dim, size in enumerate(known):
            if dim != op.dim and sizes[dim] == DYNAMIC:
                sizes[dim] = _queried(b, op.inputs[0], dim) if size == DYNAMIC else index_value(b, size)
        if shape[op.dim] == DYNAMIC:
            sizes[op.dim] = index_value(b, sum_of(b, [_queried(b, value, op.dim) for value in op.inputs]))
        return sizes


@implements(tensor.InsertSlice)
class OfDestination(ResultSizes[DestinationStyle]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        return sizes_of(b, self.subject.destination_of(result))

    def copied_from(self, result: OpResult, dim: int) -> tuple[Value, int]:
        return self.subject.destination_of(result), dim


def reified_sizes(b: Builder, value: Value) -> list[Mixed] | None:
    """A number where the type of `value` has one, and elsewhere a size that does not use it; if its op can tell."""
    if not isinstance(value, OpResult) or (known := implementation_of(ResultSizes, value.op)) is None:
        return None
    sizes = zip(shaped_type(value).shape, known.sizes(value, b), strict=True)
    return [derived if size == DYNAMIC else size for size, derived in sizes]


def result_sizes(b: Builder, value: Value) -> list[Mixed]:
    """A value for each size that the type lacks: from `reified_sizes`, or else a `dim` op."""
    shape = tensor.type_of(value).shape
    if (sizes := reified_sizes(b, value)) is not None:
        return [
            index_value(b, derived) if size == DYNAMIC else size for size, derived in zip(shape, sizes, strict=True)
        ]
    return [
        b.emit(tensor.Dim(value, index_value(b, dim))) if size == DYNAMIC else size for dim, size in enumerate(shape)
    ]
