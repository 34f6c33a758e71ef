"""The canonical forms of views. A view that gains static information is followed by a cast to its old type."""

from __future__ import annotations

from pyopt.dialects.arith.indices import product_of
from pyopt.dialects.memref.layouts import (
    collapsed_type,
    drop_dims,
    expanded_type,
    has_identity_layout,
    split_metadata,
    subview_type,
    type_of,
    with_static_metadata,
)
from pyopt.dialects.memref.queries import ExtractStridedMetadata
from pyopt.dialects.memref.reshapes import CollapseShape, ExpandShape
from pyopt.dialects.memref.views import Cast, ReinterpretCast, SubView, View, more_static_source
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, static_part, with_constants
from pyopt.interfaces.reassociation import Reassociating, collapsed_shape
from pyopt.interfaces.slices import Slice, fold_constants
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.reshapes import merged_reshape
from pyopt.rewrite.rewriter import Rewriter


def _replace_with_cast_of(op: Op, new: Op, rewriter: Rewriter) -> bool:
    """Declines where the new type contradicts the old, which shows that the program is wrong."""
    if not Cast.can_cast(new.results[0].type, op.results[0].type):
        new.erase()
        return False
    rewriter.replace_with(op, Cast(rewriter.emit(new), op.results[0].type))
    return True


def _replace_with_memref(op: Op, memref: Value, rewriter: Rewriter) -> bool:
    type = op.results[0].type
    if not Cast.can_cast(memref.type, type):
        return False
    rewriter.replace(op, memref if memref.type is type else rewriter.emit(Cast(memref, type)))
    return True


def _retake_subview(op: SubView, source: Value, part: Slice, rewriter: Rewriter) -> bool:
    if part.bounds_error(type_of(source).shape):
        return False
    type = drop_dims(subview_type(type_of(source), part), op.dropped_dims)
    return _replace_with_cast_of(op, SubView.build(source, *part, type), rewriter)


@canonical(SubView)
def constant_slice(op: SubView, rewriter: Rewriter) -> bool:
    """subview m[%c1][%c4][%c1]  ->  subview m[1][4][1]"""
    part = op.slice.with_constants()
    return part is not None and _retake_subview(op, op.source, part, rewriter)


@canonical(SubView)
def subview_of_cast(op: SubView, rewriter: Rewriter) -> bool:
    """subview(cast(m))  ->  cast(subview(m))"""
    source = more_static_source(op.source)
    if source is None or any(constant_integer(value) is not None for value in op.operands):
        return False
    return _retake_subview(op, source, op.slice, rewriter)


@canonical(SubView)
def subview_of_everything(op: SubView, rewriter: Rewriter) -> bool:
    """subview m[0][n][1] : memref<n>  ->  m"""
    whole = op.starts_at_origin and tuple(map(known_integer, op.sizes)) == type_of(op.source).shape
    return whole and _replace_with_memref(op, op.source, rewriter)


def _known_metadata(op: ReinterpretCast) -> list[Mixed]:
    return with_static_metadata(type_of(op.result), with_constants([op.offset, *op.sizes, *op.strides]))


@canonical(ReinterpretCast)
def reinterpret_base_buffer(op: ReinterpretCast, rewriter: Rewriter) -> bool:
    """reinterpret_cast(base of m, metadata of m)  ->  m;  with other metadata  ->  reinterpret_cast(m, ...)"""
    metadata = op.source.defined_by(ExtractStridedMetadata)
    if metadata is None:
        return False
    if metadata.known_metadata() != _known_metadata(op) or not _replace_with_memref(op, metadata.source, rewriter):
        with rewriter.modifying(op):
            op.source = metadata.source
    return True


@canonical(ReinterpretCast)
def constant_metadata(op: ReinterpretCast, rewriter: Rewriter) -> bool:
    """reinterpret_cast m to sizes: [%c4]  ->  cast(reinterpret_cast m to sizes: [4])"""
    offset, sizes, strides = split_metadata(known := _known_metadata(op))
    if len(dynamic_part(known)) == len(op.operands) - 1:
        return False
    if any(isinstance(entry, int) and entry < 0 for entry in (offset, *sizes)):
        return False
    return _replace_with_cast_of(op, ReinterpretCast.build(op.source, offset, sizes, strides), rewriter)


@canonical(View)
def constant_view_sizes(op: View, rewriter: Rewriter) -> bool:
    """view m[s][%c4]  ->  cast(view m[s][] : memref<4>)"""
    if (sizes := fold_constants(op.sizes)) == op.sizes:
        return False
    type = type_of(op.result).with_shape(static_part(sizes))
    return _replace_with_cast_of(op, View(op.source, op.byte_shift, dynamic_part(sizes), type), rewriter)


@canonical(View)
def view_of_cast(op: View, rewriter: Rewriter) -> bool:
    """view(cast(m))  ->  view(m)"""
    cast = op.source.defined_by(Cast)
    if cast is None or not isinstance(type := cast.source.type, MemRefType) or not has_identity_layout(type):
        return False
    rewriter.replace_with(op, View(cast.source, op.byte_shift, op.dynamic_sizes, op.result.type))
    return True


@canonical(ExpandShape, CollapseShape)
def reshape_twice(op: ExpandShape | CollapseShape, rewriter: Rewriter) -> bool:
    """reshape(reshape(m))  ->  reshape(m) or cast(m), where each is an expansion or a collapse of an identity layout"""
    inner = op.source.defined_by(Reassociating)
    if inner is None or not all(has_identity_layout(type_of(each)) for each in (inner.source, op.source, op.result)):
        return False
    if merged := merged_reshape(inner, op, lambda sizes: product_of(rewriter, sizes)):
        rewriter.replace_with(op, merged)
        return True
    undoes = isinstance(op, CollapseShape) and isinstance(inner, ExpandShape)
    return undoes and op.reassociation == inner.reassociation and _replace_with_memref(op, inner.source, rewriter)


@canonical(ExpandShape)
def expansion_of_cast(op: ExpandShape, rewriter: Rewriter) -> bool:
    """expand(cast(m))  ->  cast(expand(m))"""
    if (source := more_static_source(op.source)) is None:
        return False
    sizes = fold_constants(op.output_shape)
    if collapsed_shape(static_part(sizes), op.reassociation) != type_of(source).shape:
        return False
    if expanded_type(type_of(source), static_part(sizes), op.reassociation) is not op.result.type:
        return _replace_with_cast_of(op, ExpandShape.build(source, op.reassociation, sizes), rewriter)
    with rewriter.modifying(op):
        op.source = source
    return True


@canonical(CollapseShape)
def collapse_of_cast(op: CollapseShape, rewriter: Rewriter) -> bool:
    """collapse(cast(m))  ->  cast(collapse(m))"""
    source = more_static_source(op.source)
    if source is None or (type := collapsed_type(type_of(source), op.reassociation)) is None:
        return False
    if type is not op.result.type:
        return _replace_with_cast_of(op, CollapseShape(source, op.reassociation, type), rewriter)
    with rewriter.modifying(op):
        op.source = source
    return True
