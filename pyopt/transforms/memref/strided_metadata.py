"""`--expand-strided-metadata`: views become a base buffer with an explicit offset, sizes and strides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import arith, memref
from pyopt.dialects.affine.compose import S0, S1, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.memref import layout_of, type_of
from pyopt.interfaces.calls import is_parameter
from pyopt.interfaces.mixed import Mixed, mix
from pyopt.interfaces.slices import without_dims
from pyopt.ir.affine.expr import AffineExpr, AffineSymbol
from pyopt.ir.affine.map import affine_symbols
from pyopt.ir.affine.simplify import ONE
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import report
from pyopt.ir.shaped import DYNAMIC
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.memref.views import resolve_views

expansions = PatternSet()

ExpandedView = memref.SubView | memref.ExpandShape | memref.CollapseShape
#: Each stride of an allocation is a product of its own, so the work grows faster than the rank.
_MAX_RANK = 64


@declare_pass("expand-strided-metadata", title="ExpandStridedMetadataPass")
def expand_strided_metadata(root: Op) -> None:
    """Turn subviews and reshapes into explicit offsets, sizes and strides."""
    for op in root.find_all(memref.CollapseShape):
        _warn_of_assumed_stride(op)
    resolve_views(root, expansions)


class Metadata(NamedTuple):
    base: Value
    offset: Mixed
    sizes: Sequence[Mixed]
    strides: Sequence[Mixed]

    @staticmethod
    def extract(b: Builder, source: Value) -> Metadata:
        op = b.insert(memref.ExtractStridedMetadata.build(source))
        return Metadata(op.base_buffer, *memref.split_metadata(op.known_metadata()))

    def replace(self, op: memref.ExtractStridedMetadata, r: Rewriter) -> bool:
        r.replace(op, [self.base, *[index_value(r, entry) for entry in (self.offset, *self.sizes, *self.strides)]])
        return True


def _product(b: Builder, factors: Sequence[Mixed]) -> Mixed:
    product: AffineExpr = ONE
    for symbol in affine_symbols(len(factors)):
        product *= symbol
    return folded_apply(b, product, factors)


def _of_subview(b: Builder, op: memref.SubView, source: Metadata) -> Metadata:
    strides = [_product(b, pair) for pair in zip(op.strides, source.strides, strict=True)]
    offset: AffineExpr = S0
    entries = [source.offset]
    for pair in zip(op.offsets, source.strides, strict=True):
        offset += AffineSymbol(len(entries)) * AffineSymbol(len(entries) + 1)
        entries += pair
    return Metadata(
        source.base, folded_apply(b, offset, entries), op.result_sizes, without_dims(strides, op.dropped_dims)
    )


def _of_expansion(b: Builder, op: memref.ExpandShape, source: Metadata) -> Metadata:
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    for group, size, stride in zip(op.reassociation, source.sizes, source.strides, strict=True):
        shape = [op.result_shape[dim] for dim in group]
        if shape.count(DYNAMIC) > 1 or (DYNAMIC in shape and 0 in shape):
            given = [op.output_shape[dim] for dim in group]
            sizes += given
            strides += [_product(b, [stride, *given[position + 1 :]]) for position in range(len(group))]
            continue
        # The one dynamic size of a group is what its static sizes leave of the whole.
        static = math.prod(each for each in shape if each != DYNAMIC)
        sizes += [folded_apply(b, S0 // static, [size]) if each == DYNAMIC else each for each in shape]
        for position in range(len(group)):
            inner = math.prod(each for each in shape[position + 1 :] if each != DYNAMIC)
            if DYNAMIC in shape[position + 1 :]:
                strides.append(folded_apply(b, S0 * inner // static * S1, [size, stride]))
            else:
                strides.append(folded_apply(b, S0 * inner, [stride]))
    units = [1] * (len(op.result_shape) - len(sizes))
    return source._replace(sizes=[*sizes, *units], strides=[*strides, *units])


def _of_collapse(b: Builder, op: memref.CollapseShape, source: Metadata) -> Metadata:
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    for group, size, stride in zip(
        op.reassociation, op.result_shape, layout_of(type_of(op.result)).strides, strict=True
    ):
        sizes.append(_product(b, [source.sizes[dim] for dim in group]) if size == DYNAMIC else size)
        # The stride of a unit dimension means nothing: if all are units, any that suits the type will do.
        candidates = [source.strides[dim] for dim in reversed(group) if source.sizes[dim] != 1]
        if stride == DYNAMIC:
            candidates += [source.strides[dim] for dim in group if isinstance(source.strides[dim], Value)]
        if len(dims := _dims_that_may_give_the_stride(op, group)) > 1 and not _has_callers_layout(op):
            strides.append(_first_stride_of_no_unit(b, source, dims))
            continue
        strides.append(candidates[0] if candidates else 1 if stride == DYNAMIC else stride)
    return source._replace(sizes=sizes, strides=strides)


def _dims_that_may_give_the_stride(op: memref.CollapseShape, group: Sequence[int]) -> list[int]:
    """Innermost first: a dimension gives way to the next if its size turns out to be 1."""
    if memref.has_identity_layout(type_of(op.source)):
        return []
    dims = []
    for dim in reversed(group):
        if op.source_shape[dim] != 1:
            dims.append(dim)
        if op.source_shape[dim] not in (1, DYNAMIC):
            break
    return dims


def _has_callers_layout(op: memref.CollapseShape) -> bool:
    """Whether its source is an argument, at most reshaped. Then the text stays MLIR's, which assumes no size of 1."""
    source = op.source
    while isinstance(source.op, memref.ExpandShape | memref.CollapseShape):
        source = source.op.source
    return is_parameter(source)


def _warn_of_assumed_stride(op: memref.CollapseShape) -> None:
    for group in op.reassociation:
        if len(dims := _dims_that_may_give_the_stride(op, group)) > 1 and _has_callers_layout(op):
            warning = op.warning(f"the result takes the stride of dimension {dims[0]}, which is wrong if its size is 1")
            report(warning.hint("--convert-std-to-llvm and --lower-to-llvm choose the stride at run time"))


def _first_stride_of_no_unit(b: Builder, source: Metadata, dims: Sequence[int]) -> Value:
    stride = index_value(b, source.strides[dims[-1]])
    for dim in reversed(dims[:-1]):
        is_unit = b.emit(arith.CmpI("eq", index_value(b, source.sizes[dim]), index_value(b, 1)))
        stride = b.emit(arith.Select(is_unit, stride, index_value(b, source.strides[dim])))
    return stride


def _of_view(b: Builder, op: ExpandedView) -> Metadata:
    source = Metadata.extract(b, op.source)
    if isinstance(op, memref.SubView):
        return _of_subview(b, op, source)
    return _of_expansion(b, op, source) if isinstance(op, memref.ExpandShape) else _of_collapse(b, op, source)


@expansions(memref.SubView, memref.ExpandShape, memref.CollapseShape)
def view(op: ExpandedView, r: Rewriter) -> bool:
    """view(m)  ->  reinterpret_cast(base of m, offset, sizes, strides)"""
    type = type_of(op.result)
    base, offset, sizes, strides = _of_view(r, op)
    # The type may know a number where the arithmetic does not, as for a stride that is 0 whatever the source's.
    entries = memref.with_static_metadata(type, [offset, *sizes, *strides])
    r.replace_with(op, memref.ReinterpretCast.build(base, *memref.split_metadata(entries), type))
    return True


@expansions(memref.ExtractStridedMetadata)
def metadata_of_view(op: memref.ExtractStridedMetadata, r: Rewriter) -> bool:
    """metadata(view(m))  ->  arithmetic on metadata(m)"""
    maker = op.source.op
    if isinstance(maker, ExpandedView):
        return _of_view(r, maker).replace(op, r)
    if isinstance(maker, memref.ExtractStridedMetadata):
        return Metadata(maker.base_buffer, 0, (), ()).replace(op, r)
    if not isinstance(maker, memref.ReinterpretCast | memref.MemorySpaceCast | memref.AssumeAlignment):
        return False
    if not memref.StridedMemRef.accepts(maker.view_source.type):
        return False
    inner = r.insert(memref.ExtractStridedMetadata.build(maker.view_source))
    base: Value = inner.base_buffer
    if isinstance(maker, memref.ReinterpretCast):
        return Metadata(base, maker.offset, maker.sizes, maker.strides).replace(op, r)
    if isinstance(maker, memref.MemorySpaceCast) and op.base_buffer.uses:
        base = r.emit(memref.MemorySpaceCast(base, op.base_buffer.type))
    return Metadata(base, inner.offset, inner.sizes, inner.strides).replace(op, r)


@expansions(memref.ExtractStridedMetadata)
def metadata_of_allocation(op: memref.ExtractStridedMetadata, r: Rewriter) -> bool:
    """metadata(alloc(m, n))  ->  offset 0, sizes (m, n), strides (n, 1)"""
    maker, type = op.source.op, type_of(op.source)
    if not isinstance(maker, memref.AllocLike | memref.GetGlobal) or not memref.has_identity_layout(type):
        return False
    if type.rank > _MAX_RANK:
        return False
    sizes = mix(type.shape, maker.operands)
    strides = [_product(r, sizes[dim + 1 :]) for dim in reversed(range(type.rank))][::-1]
    base = op.source
    if op.base_buffer.uses and op.base_buffer.type is not type:
        base = r.emit(memref.ReinterpretCast.build(base, 0, (), (), op.base_buffer.type))
    return Metadata(base, 0, sizes, strides).replace(op, r)


@expansions(memref.ExtractAlignedPointerAsIndex)
def pointer_of_view(op: memref.ExtractAlignedPointerAsIndex, r: Rewriter) -> bool:
    """pointer(view(m))  ->  pointer(m), for the views that the other expansions leave"""
    maker = op.source.op
    if not isinstance(maker, memref.SubView | memref.ReinterpretCast):
        return False
    with r.modifying(op):
        op.source = maker.view_source
    return True
