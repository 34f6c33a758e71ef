"""Spells `linalg.pack` and `linalg.unpack` as pads, reshapes, transposes and slices."""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.affine.compose import D0, D1, S0, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.sizes import size_of, sizes_of
from pyopt.interfaces.mixed import Mixed, static_part, with_constants
from pyopt.interfaces.reassociation import Reassociation, collapsed_shape, grouped, groups_of_lengths
from pyopt.interfaces.slices import Slice, dropped_unit_dims
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.padding import pad_high
from pyopt.transforms.linalg.promotion import zero_of
from pyopt.transforms.tiling.parts import permuted

one_tile_patterns = PatternSet()


class Strips(NamedTuple):
    """The packed dimensions in the order of the unpacked ones: each count of tiles just before its tile."""

    #: For each, its place in the packed tensor.
    order: list[int]
    groups: Reassociation

    @staticmethod
    def of(op: linalg.Relayout) -> Strips:
        rank = len(op.outer_order)
        places = [[place] for place in linalg.inverse(op.outer_order)]
        for place, dim in enumerate(op.inner_dims_pos, rank):
            places[dim].append(place)
        return Strips([place for group in places for place in group], groups_of_lengths(map(len, places)))


def _is_one_block(op: linalg.Relayout) -> bool:
    """Whether the packed side is the unpacked one, padded and with leading dimensions of size 1."""
    rank = len(op.outer_order)
    return op.inner_dims_pos == tuple(range(rank)) and linalg.shape_of(op.packed)[:rank] == (1,) * rank


def lower_pack(op: linalg.Pack, b: Rewriter, *, may_insert: bool = True) -> tuple[Op, Op | None, Op | None] | Declined:
    """pack(x)  ->  transpose(expand(pad(x))).  Gives the three; a single block is only padded and inserted."""
    if op.inner_tiles:
        return Declined("its tiles have dynamic sizes")
    b.before(op)
    strips, type = Strips.of(op), tensor.type_of(op.result)
    highs: list[Mixed] = [0] * len(strips.groups)
    for dim, tile in zip(op.inner_dims_pos, op.tiles, strict=True):
        size = size_of(b, op.source, dim)
        highs[dim] = folded_apply(b, D0 * S0 - D1, [size_of(b, op.dest, op.outer_order.index(dim)), size, tile])
    stripped = type.with_shape(permuted(type.shape, strips.order))
    padded_type = type.with_shape(collapsed_shape(stripped.shape, strips.groups))
    value = op.padding_value or zero_of(b, type.element)
    pad = b.insert(tensor.Pad.with_value(op.source, [0] * len(highs), highs, value, padded_type))
    if may_insert and _is_one_block(op):
        b.replace_with(op, tensor.InsertSlice.build(pad.result, op.dest, Slice.whole(sizes_of(b, op.dest))))
        return pad, None, None
    sizes: list[Mixed] = []
    for whole, (count, *rest) in zip(sizes_of(b, pad.result), grouped(stripped.shape, strips.groups), strict=True):
        if isinstance(whole, Value) and count == DYNAMIC:
            sizes += [b.fold(arith.DivSI(whole, index_value(b, math.prod(rest)))), *rest]
        else:
            sizes += [count, *rest]
    expansion = b.insert(tensor.ExpandShape.build(pad.result, strips.groups, sizes, stripped))
    return (
        pad,
        expansion,
        b.replace_with(op, linalg.Transpose.build(expansion.result, op.dest, linalg.inverse(strips.order))),
    )


def lower_unpack(
    op: linalg.Unpack, b: Rewriter, *, may_extract: bool = True
) -> tuple[Op | None, Op | None, Op | None, Op]:
    """unpack(x)  ->  copy(collapse(transpose(x, empty))[sizes]).  Gives the four; a single block is only sliced."""
    b.before(op)
    if may_extract and _is_one_block(op):
        block = Slice.whole([1] * len(op.outer_order) + sizes_of(b, op.dest))
        return None, None, None, b.replace_with(op, tensor.ExtractSlice.build(op.source, block, op.result.type))
    strips = Strips.of(op)
    empty = b.insert(tensor.Empty.build(permuted(sizes_of(b, op.source), strips.order), op.result.type.scalar))
    transpose = b.insert(linalg.Transpose.build(op.source, empty.result, strips.order))
    collapse = b.insert(tensor.CollapseShape.build(transpose.results[0], strips.groups))
    part = b.insert(tensor.ExtractSlice.build(collapse.result, Slice.whole(sizes_of(b, op.dest)), op.result.type))
    b.replace_with(op, linalg.Copy.build([part.result], op.dest, loc=op.loc))
    return empty, transpose, collapse, part


def _has_one_tile(op: linalg.Relayout) -> bool:
    counts = dict(zip(op.outer_order, linalg.shape_of(op.packed), strict=False))
    return all(counts[dim] == 1 for dim in op.inner_dims_pos)


@one_tile_patterns(linalg.Pack)
def pack_one_tile(op: linalg.Pack, b: Rewriter) -> bool:
    """pack(x)  ->  insert(transpose(pad(x)), dest),  where each tiled dimension is one tile"""
    untiled = [dim for dim in range(len(op.outer_order)) if dim not in op.inner_dims_pos]
    longer = [dim for dim in op.outer_order if dim in untiled and linalg.shape_of(op.source)[dim] != 1]
    if not _has_one_tile(op) or longer != sorted(longer):
        return False
    source, tiles = op.source, with_constants(op.tiles)
    if op.padding_value:
        tile_of = dict(zip(op.inner_dims_pos, tiles, strict=True))
        source = pad_high(b, source, [tile_of.get(dim) for dim in range(len(op.outer_order))], op.padding_value).result
    others = {dim: size_of(b, source, dim) for dim in untiled}
    empty = b.emit(tensor.Empty.build([*others.values(), *tiles], source.type.scalar))
    tile = b.emit(linalg.Transpose.build(source, empty, [*untiled, *op.inner_dims_pos]))
    sizes = [*[others.get(dim, 1) for dim in op.outer_order], *tiles]
    if dropped_unit_dims(static_part(sizes), linalg.shape_of(tile)) is None:
        kept = [size for size in (*others.values(), *tiles) if size != 1]
        whole = Slice.whole([*others.values(), *tiles])
        tile = b.emit(tensor.ExtractSlice.build(tile, whole, tensor.type_of(tile).with_shape(static_part(kept))))
    b.replace_with(op, tensor.InsertSlice.build(tile, op.dest, Slice.whole(sizes)))
    return True


@one_tile_patterns(linalg.Unpack)
def unpack_one_tile(op: linalg.Unpack, b: Rewriter) -> bool:
    """unpack(x)  ->  insert(transpose(x[tile])[sizes], dest),  where each tiled dimension is one tile"""
    if not _has_one_tile(op):
        return False
    type, counts = tensor.type_of(op.source), [size_of(b, op.source, place) for place in range(len(op.outer_order))]
    # By the dimension of the result, in the order of the source.
    kept = {dim: count for dim, count in zip(op.outer_order, counts, strict=True) if count != 1}
    kept.update(zip(op.inner_dims_pos, op.tiles, strict=True))
    read = Slice.whole([*counts, *op.tiles])
    tile = b.emit(tensor.ExtractSlice.build(op.source, read, type.with_shape(static_part(kept.values()))))
    order = [list(kept).index(dim) for dim in sorted(kept)]
    empty = b.emit(tensor.Empty.build(permuted(list(kept.values()), order), type.element))
    tile = b.emit(linalg.Transpose.build(tile, empty, order))
    sizes = {dim: size_of(b, op.dest, dim) for dim in sorted(kept)}
    part = b.emit(tensor.ExtractSlice.build(tile, Slice.whole(list(sizes.values()))))
    written = Slice.whole([sizes.get(dim, 1) for dim in range(len(counts))])
    b.replace_with(op, tensor.InsertSlice.build(part, op.dest, written))
    return True
