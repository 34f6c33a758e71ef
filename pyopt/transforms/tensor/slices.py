"""Merges slices with each other, and with the reshapes next to them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from pyopt.dialects import affine, tensor
from pyopt.dialects.affine.compose import D0, D1, S0, S1, S2, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.shapes import type_of
from pyopt.dialects.tensor.sizes import is_size_of, replace_with_casts, same_entry
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.reassociation import grouped
from pyopt.interfaces.slices import Slice, dropped_unit_dims, without_dims
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter

merging_patterns, rank_patterns, reshape_folding_patterns, bubbling_patterns = (PatternSet() for _ in range(4))


def only_changes_rank(op: Op) -> bool:
    """Whether a slice is all of its tensor, with or without dimensions of size 1."""
    assert isinstance(op, tensor.TensorSlice)
    return all(is_size_of(size, op.whole, dim) for dim, size in enumerate(op.sizes)) and op.starts_at_origin


@merging_patterns(tensor.ExtractSlice)
def slice_of_slice(op: tensor.ExtractSlice, b: Rewriter) -> bool:
    """x[s][t]  ->  x[s + t]"""
    outer = op.source.defined_by(tensor.ExtractSlice)
    if outer is None:
        return False
    offsets, sizes, strides = outer.offsets, outer.sizes, outer.strides
    kept = outer.kept_dims
    for dim, offset, size, stride in zip(kept, *op.slice, strict=True):
        offsets[dim] = folded_apply(b, S0 * S1 + S2, [offset, strides[dim], offsets[dim]])
        sizes[dim], strides[dim] = size, folded_apply(b, S0 * S1, [stride, strides[dim]])
    b.replace_with(op, tensor.ExtractSlice.build(outer.source, Slice(offsets, sizes, strides), op.result.type))
    return True


def _adds_only_ones(narrow: Value, wide: Value) -> bool:
    return dropped_unit_dims(type_of(wide).shape, type_of(narrow).shape) is not None


@merging_patterns(tensor.SliceInsertion)
def insertion_of_widened(op: tensor.SliceInsertion, b: Rewriter) -> bool:
    """insert(insert(x, y[all]), z[s])  ->  insert(x, z[s])"""
    inner = op.source.defined_by(tensor.InsertSlice)
    if inner is None or not (op.has_unit_strides and inner.has_unit_strides):
        return False
    if not _adds_only_ones(inner.source, inner.dest) or not type_of(inner.dest).is_static:
        return False
    b.replace_with(op, op.build(inner.source, op.dest, op.slice))
    return True


@rank_patterns(tensor.ExtractSlice)
def slice_of_widened(op: tensor.ExtractSlice, b: Rewriter) -> bool:
    """insert(x, y[all])[s]  ->  x[s],  where the slice drops the dimensions that the insertion adds"""
    inner = op.source.defined_by(tensor.InsertSlice)
    if inner is None or not op.source.has_one_use or not only_changes_rank(inner):
        return False
    if not op.dropped_dims or not set(inner.dropped_dims) <= set(op.dropped_dims):
        return False
    narrow = Slice(*[without_dims(entries, inner.dropped_dims) for entries in op.slice])
    b.replace_with(op, tensor.ExtractSlice.build(inner.source, narrow, op.result.type))
    b.erase(inner)
    return True


@rank_patterns(tensor.InsertSlice)
def widened_slice(op: tensor.InsertSlice, b: Rewriter) -> bool:
    """insert(x[s], y[all])  ->  x[s],  where the insertion adds dimensions that the slice drops"""
    extract = op.source.defined_by(tensor.ExtractSlice)
    if extract is None or not op.source.has_one_use or not only_changes_rank(op):
        return False
    if dropped_unit_dims(extract.static_sizes, type_of(op.result).shape) is None:
        return False
    b.replace_with(op, tensor.ExtractSlice.build(extract.source, extract.slice, op.result.type))
    b.erase(extract)
    return True


@reshape_folding_patterns(tensor.ExpandShape)
def expansion_of_slice(op: tensor.ExpandShape, b: Rewriter) -> bool:
    """expand(x[s])  ->  x[s],  where that restores the dimensions that the slice drops"""
    extract = op.source.defined_by(tensor.ExtractSlice)
    if extract is None or extract.static_sizes != op.result_shape:
        return False
    b.replace_with(op, tensor.ExtractSlice.build(extract.source, extract.slice, op.result.type))
    return True


@reshape_folding_patterns(tensor.CollapseShape)
def collapse_of_slice(op: tensor.CollapseShape, b: Rewriter) -> bool:
    """collapse(x[s])  ->  x[s],  where only dimensions of size 1 go"""
    extract = op.source.defined_by(tensor.ExtractSlice)
    if extract is None or not op.source.has_one_use or not _adds_only_ones(op.result, op.source):
        return False
    b.replace_with(op, tensor.ExtractSlice.build(extract.source, extract.slice, op.result.type))
    return True


@reshape_folding_patterns(tensor.SliceInsertion)
def insertion_of_reshape(op: tensor.SliceInsertion, b: Rewriter) -> bool:
    """insert(reshape(x), y[s])  ->  insert(x, y[s]),  where only dimensions of size 1 come or go"""
    reshape = op.source.op
    restores = isinstance(reshape, tensor.CollapseShape) and reshape.source_shape == op.static_sizes
    pads = isinstance(reshape, tensor.ExpandShape) and _adds_only_ones(reshape.source, reshape.result)
    if not (reshape and (restores or pads)):
        return False
    with b.modifying(op):
        op.source = reshape.operands[0]
    return True


@bubbling_patterns(tensor.ExtractSlice)
def slice_before_expansion(op: tensor.ExtractSlice, b: Rewriter) -> bool:
    """expand(x)[s]  ->  expand(x[t]),  where the slice of each group of dimensions is contiguous"""
    expansion = op.source.defined_by(tensor.ExpandShape)
    if expansion is None or op.dropped_dims or not op.has_unit_strides:
        return False
    offsets, sizes, extents = op.offsets, op.sizes, expansion.output_shape
    for group in expansion.reassociation:
        inner = list(itertools.dropwhile(lambda dim: same_entry(sizes[dim], 1), group))[1:]
        if not all(same_entry(offsets[dim], 0) and same_entry(sizes[dim], extents[dim]) for dim in inner):
            return False
    starts, lengths = list[Mixed](), list[Mixed]()
    for group in expansion.reassociation:
        length: Mixed = 1
        for dim in group:
            length = folded_apply(b, D0 * D1, [length, sizes[dim]])
        digits = [index_value(b, offsets[dim]) for dim in group]
        starts.append(b.emit(affine.LinearizeIndex.build(digits, [extents[dim] for dim in group], disjoint=True)))
        lengths.append(length)
    part = b.emit(tensor.ExtractSlice.build(expansion.source, Slice(starts, lengths, [1] * len(starts))))
    replace_with_casts(b, op, tensor.ExpandShape.build(part, expansion.reassociation, sizes))
    return True


def _box_of_range(offset: Mixed, size: Mixed, shape: Sequence[int]) -> list[tuple[Mixed, Mixed]] | None:
    """The offset and size, in each dimension of `shape`, of a range of its elements that forms a box."""
    start, length = known_integer(offset), known_integer(size)
    if start is None or length is None or DYNAMIC in shape:
        is_row = sum(extent != 1 for extent in shape) == 1
        return [(0, 1) if extent == 1 else (offset, size) for extent in shape] if is_row else None
    box: list[tuple[Mixed, Mixed]] = []
    for extent in reversed(shape):
        if not extent or (start % extent + length > extent and (length % extent or start % extent)):
            return None
        box.append((start % extent, min(length, extent)))
        start, length = start // extent, max(length // extent, 1)
    return box[::-1]


@bubbling_patterns(tensor.ExtractSlice)
def slice_before_collapse(op: tensor.ExtractSlice, b: Rewriter) -> bool:
    """collapse(x)[s]  ->  collapse(x[t]),  where the slice is a box of x"""
    collapse = op.source.defined_by(tensor.CollapseShape)
    if collapse is None or op.dropped_dims or not op.has_unit_strides or not op.offsets:
        return False
    shapes = grouped(collapse.source_shape, collapse.reassociation)
    boxes = [_box_of_range(*bounds) for bounds in zip(op.offsets, op.sizes, shapes, strict=True)]
    if None in boxes:
        return False
    offsets, sizes = zip(*[bounds for box in boxes for bounds in box or ()], strict=True)
    part = b.emit(tensor.ExtractSlice.build(collapse.source, Slice(offsets, sizes, [1] * len(sizes))))
    replace_with_casts(b, op, tensor.CollapseShape.build(part, collapse.reassociation))
    return True
