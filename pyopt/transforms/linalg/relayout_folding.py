"""Lets `linalg.pack` and `linalg.unpack` do the work of a pad, slice or transpose next to them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg, tensor
from pyopt.dialects.tensor.sizes import padding_outside, replace_with_casts, same_entry, sizes_of
from pyopt.interfaces.constants import constant_of
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.packing import detached_pack
from pyopt.transforms.tiling.parts import permuted

patterns, empty_patterns = PatternSet(), PatternSet()


@empty_patterns(linalg.Pack, linalg.Unpack)
def relayout_of_empty(op: linalg.Pack | linalg.Unpack, b: Rewriter) -> bool:
    """pack(empty, dest)  ->  dest,  unless it pads"""
    if not op.source.defined_by(tensor.Empty) or (isinstance(op, linalg.Pack) and op.padding_value):
        return False
    b.replace(op, op.dest)
    return True


def _needs_all_tiles(op: linalg.Relayout, shape: Sequence[int]) -> bool:
    """Whether a tensor of this shape has just the tiles of the packed side."""
    tiles = dict(zip(op.inner_dims_pos, op.static_inner_tiles, strict=True))
    counts = dict(zip(op.outer_order, linalg.shape_of(op.packed), strict=False))
    if DYNAMIC in (*shape, *tiles.values()):
        return False
    return all(counts[dim] == -(-size // tiles.get(dim, 1)) for dim, size in enumerate(shape))


@patterns(linalg.Pack)
def pack_of_pad(op: linalg.Pack, b: Rewriter) -> bool:
    """pack(pad(x, v))  ->  pack(x, v),  where the pad only fills the last tiles"""
    pad = op.source.defined_by(tensor.Pad)
    if not (pad and pad.uniform_value) or pad.nofold or not all(same_entry(low, 0) for low in pad.low):
        return False
    values = op.padding_value or pad.uniform_value, pad.uniform_value
    is_same = values[0] is values[1] or constant_of(values[0]) is (constant_of(values[1]) or values[1])
    if not is_same or not _needs_all_tiles(op, linalg.shape_of(pad.source)):
        return False
    value = padding_outside(b, pad)
    with b.modifying(op):
        op.source, op.padding_value = pad.source, value
    return True


def _unpack(b: Rewriter, old: Op, source: Value, like: linalg.Relayout, sizes: Sequence[Mixed]) -> linalg.Unpack:
    dest = b.emit(tensor.Empty.build(sizes, source.type.scalar))
    new = linalg.Unpack(source, dest, like.inner_tiles, like.static_inner_tiles, like.inner_dims_pos)
    if like.outer_dims_perm:
        new.outer_dims_perm = like.outer_dims_perm
    replace_with_casts(b, old, new)
    return new


@patterns(tensor.ExtractSlice)
def slice_of_unpack(op: tensor.ExtractSlice, b: Rewriter) -> bool:
    """unpack(x)[0 : sizes]  ->  unpack(x),  where the slice only cuts into the last tiles"""
    unpack = op.source.defined_by(linalg.Unpack)
    if not (unpack and op.starts_at_origin) or op.dropped_dims or not _needs_all_tiles(unpack, op.static_sizes):
        return False
    _unpack(b, op, unpack.source, unpack, op.sizes)
    return True


def _transposition(op: Op | None) -> Sequence[int] | None:
    """For each dimension of the result, that of the input; if all that the op does is transpose a tensor."""
    if not (isinstance(op, linalg.StructuredOp) and op.is_on_tensors and len(op.operands) == 2):
        return None
    if not all(map.is_permutation for map in op.maps) or op.yielded != (op.payload.arguments[0],):
        return None
    read, written = (map.dim_positions for map in op.maps)
    return [read.index(loop) for loop in written]


def _split(order: Sequence[int], op: linalg.Relayout) -> tuple[list[int], list[int], list[Mixed]] | None:
    """The outer order, tiled dimensions and tiles of a packed side that is transposed, if tiles stay innermost."""
    rank = len(op.outer_order)
    if any(dim >= rank for dim in order[:rank]):
        return None
    inner = [dim - rank for dim in order[rank:]]
    return permuted(op.outer_order, order[:rank]), permuted(op.inner_dims_pos, inner), permuted(op.tiles, inner)


def _repack(
    b: Rewriter, old: Op, pack: linalg.Pack, source: Value, layout: tuple[list[int], list[int], list[Mixed]]
) -> None:
    outer_order, dims, tiles = layout
    new = detached_pack(b, source, dims, tiles, outer_order)
    new.padding_value = pack.padding_value
    replace_with_casts(b, old, new)


def _set_layout(op: linalg.Unpack, layout: tuple[list[int], list[int], list[Mixed]]) -> None:
    op.outer_dims_perm, op.inner_dims_pos = tuple(layout[0]), tuple(layout[1])
    op.set_tiles(layout[2])


@patterns(linalg.StructuredOp)
def transpose_of_relayout(op: linalg.StructuredOp, b: Rewriter) -> bool:
    """transpose(pack(x))  ->  pack(x),  and likewise for unpack"""
    relayout = op.operands[0].defined_by(linalg.Relayout)
    if relayout is None or (order := _transposition(op)) is None:
        return False
    if isinstance(relayout, linalg.Pack):
        if layout := _split(order, relayout):
            _repack(b, op, relayout, relayout.source, layout)
        return layout is not None
    places = linalg.inverse(order)
    renamed = [places[dim] for dim in relayout.outer_order], [places[dim] for dim in relayout.inner_dims_pos]
    sizes = permuted(sizes_of(b, relayout.dest), order)
    _set_layout(_unpack(b, op, relayout.source, relayout, sizes), (*renamed, relayout.tiles))
    return True


@patterns(linalg.Pack, linalg.Unpack)
def relayout_of_transpose(op: linalg.Pack | linalg.Unpack, b: Rewriter) -> bool:
    """pack(transpose(x))  ->  pack(x),  and likewise for unpack"""
    transpose = op.source.op
    if transpose is None or (order := _transposition(transpose)) is None:
        return False
    source = transpose.operands[0]
    if isinstance(op, linalg.Pack):
        renamed = [order[dim] for dim in op.outer_order], [order[dim] for dim in op.inner_dims_pos]
        _repack(b, op, op, source, (*renamed, op.tiles))
        return True
    if layout := _split(linalg.inverse(order), op):
        _set_layout(_unpack(b, op, source, op, sizes_of(b, op.dest)), layout)
    return layout is not None
