"""`--fold-memref-alias-ops`: accesses to a view become accesses to the memref behind it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.dialects import affine, memref, vector
from pyopt.dialects.affine.compose import folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.vector.transfers import Transfer
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.slices import Slice, without_dims
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap, affine_symbols
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import VectorType
from pyopt.passes.declaration import declare_pass
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.memref.views import resolve_views

foldings = PatternSet()

View = memref.SubView | memref.ExpandShape | memref.CollapseShape
VectorAccess = vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore
_OFFSET, _INDEX, _STRIDE = affine_symbols(3)


@declare_pass("fold-memref-alias-ops", title="FoldMemRefAliasOpsPass")
def fold_memref_aliases(root: Op) -> None:
    """Let loads and stores of a view access the memref behind it."""
    resolve_views(root, foldings)


def through_slice(b: Builder, part: Slice, dropped: Sequence[int], indices: Sequence[Mixed]) -> Iterator[Mixed]:
    """Where an element of a slice, which lacks the `dropped` dimensions, lies in the whole."""
    given = dict(zip(without_dims(range(len(part.sizes)), dropped), indices, strict=True))
    for dim, (offset, stride) in enumerate(zip(part.offsets, part.strides, strict=True)):
        yield folded_apply(b, _OFFSET + _INDEX * _STRIDE, [offset, given.get(dim, 0), stride])


def source_indices(b: Builder, view: View, indices: Sequence[Value], *, in_bounds: bool = False) -> list[Value]:
    if isinstance(view, memref.SubView):
        return [index_value(b, entry) for entry in through_slice(b, view.slice, view.dropped_dims, indices)]
    found: list[Value] = []
    if isinstance(view, memref.ExpandShape):
        for group in view.reassociation:
            digits, basis = [indices[dim] for dim in group], [view.output_shape[dim] for dim in group]
            found.append(b.emit(affine.LinearizeIndex.build(digits, basis, in_bounds)) if group[1:] else digits[0])
        return found
    if not view.reassociation:
        return [index_value(b, 0) for _ in view.source_shape]
    _, sizes, _ = memref.split_metadata(b.insert(memref.ExtractStridedMetadata.build(view.source)).known_metadata())
    for group, index in zip(view.reassociation, indices, strict=True):
        basis = [sizes[dim] for dim in group]
        found += b.insert(affine.DelinearizeIndex.build(index, basis)).digits if group[1:] else [index]
    return found


@foldings(memref.Load, memref.Store)
def element_access(op: memref.Load | memref.Store, r: Rewriter) -> bool:
    """load(view(m), i)  ->  load(m, f(i))"""
    if not isinstance(view := op.memref.op, View):
        return False
    with r.modifying(op):
        op.memref, op.indices = view.source, source_indices(r, view, op.indices, in_bounds=True)
    return True


def _keeps_last_dims(view: View, count: int) -> bool:
    """Whether a step along one of the last `count` dimensions is the same step in the source."""
    rank = memref.type_of(view.source).rank
    if count > min(rank, memref.type_of(view.result).rank):
        return False
    if isinstance(view, memref.SubView):
        last = range(rank - count, rank)
        return all(dim not in view.dropped_dims and known_integer(view.strides[dim]) == 1 for dim in last)
    # Of a group, only the innermost dimension steps as the whole does.
    return count < 2 or all(len(group) == 1 for group in view.reassociation[1 - count :])


@foldings(vector.Load, vector.Store, vector.MaskedLoad, vector.MaskedStore)
def vector_access(op: VectorAccess, r: Rewriter) -> bool:
    """As for an element, where the vector covers the same elements either way."""
    type = op.result.type if isinstance(op, vector.Load | vector.MaskedLoad) else op.value.type
    assert isinstance(type, VectorType)
    spanned = 0 if type is op.base.type.scalar or type.element_count == 1 else type.rank
    if not isinstance(view := op.base.op, View) or not _keeps_last_dims(view, spanned):
        return False
    source = memref.type_of(view.source)
    if spanned and memref.layout_of(source).strides[-1] != 1:
        return False
    if type is not source.element and source.rank < type.rank:
        return False
    with r.modifying(op):
        op.base, op.indices = view.source, source_indices(r, view, op.indices)
    return True


@foldings(vector.TransferRead, vector.TransferWrite)
def transfer(op: Transfer, r: Rewriter) -> bool:
    """As for an element, where the transfer stays within the view and follows dimensions of the source."""
    view = op.base.op
    if not all(op.in_bounds) or (op.parent and op.parent.name == "vector.mask"):
        return False
    if isinstance(view, memref.SubView) and view.has_unit_strides:
        dims = dict(enumerate(view.kept_dims))
    elif isinstance(view, memref.ExpandShape):
        dims = {group[-1]: dim for dim, group in enumerate(view.reassociation)}
    else:
        return False
    positions = op.permutation_map.dim_positions
    if not all(position is None or position in dims for position in positions):
        return False
    pairs = zip(positions, op.permutation_map.results, strict=True)
    results = tuple([expr if position is None else AffineDim(dims[position]) for position, expr in pairs])
    with r.modifying(op):
        op.base, op.indices = view.source, source_indices(r, view, op.indices)
        op.permutation_map = AffineMap(memref.type_of(view.source).rank, 0, results)
    return True


@foldings(memref.SubView)
def subview_of_subview(op: memref.SubView, r: Rewriter) -> bool:
    """subview(subview(m))  ->  subview(m), for strides of 1"""
    inner = op.source.defined_by(memref.SubView)
    if inner is None or not (op.has_unit_strides and inner.has_unit_strides):
        return False
    given = dict(zip(inner.kept_dims, op.sizes, strict=True))
    sizes = [given.get(dim, 1) for dim in range(len(inner.static_sizes))]
    part = Slice(list(through_slice(r, inner.slice, inner.dropped_dims, op.offsets)), sizes, inner.strides)
    source = memref.type_of(inner.source)
    dropped = sorted([*inner.dropped_dims, *[inner.kept_dims[dim] for dim in op.dropped_dims]])
    # Constant offsets may have come together, so the new type may know more than the old.
    type = memref.drop_dims(memref.subview_type(source, part), dropped)
    same = type.strided is memref.type_of(op.result).strided
    merged = r.emit(memref.SubView.build(inner.source, *part, op.result.type if same else type))
    r.replace(op, merged if same else r.emit(memref.Cast(merged, op.result.type)))
    return True
