"""The canonical patterns of `linalg.pack` and `linalg.unpack`."""

from __future__ import annotations

from pyopt.dialects import linalg, tensor
from pyopt.dialects.linalg.patterns import dialect_patterns
from pyopt.dialects.tensor.sizes import before_forgetting, cast_to, replace_with_casts, same_entry, same_size, updating
from pyopt.interfaces.destination import DestinationStyle
from pyopt.ir.core import OpResult
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.verifier import is_valid
from pyopt.rewrite.patterns import canonical
from pyopt.rewrite.rewriter import Rewriter


@canonical(linalg.Relayout, benefit=3)
@dialect_patterns(linalg.Relayout)
def relayout_before_casts(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """pack(cast(x), cast(dest))  ->  cast(pack(x, dest)), with the tile sizes that these know;  likewise unpack"""
    operands = tuple(map(before_forgetting, op.operands))
    if operands == op.operands:
        return False
    new = updating(op, operands)
    tile_sizes = linalg.shape_of(new.packed)[len(op.outer_order) :]
    new.set_tiles([tile if size == DYNAMIC else size for tile, size in zip(op.tiles, tile_sizes, strict=True)])
    if not is_valid(new):
        new.erase()
        return False
    replace_with_casts(rewriter, op, new)
    return True


@canonical(linalg.Relayout)
def undo_relayout(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """pack(unpack(x))  ->  x,  and  unpack(pack(x))  ->  x, without padding"""
    inner = op.source.defined_by(linalg.Relayout)
    if inner is None or type(inner) is type(op) or inner.source.type is not op.dest.type:
        return False
    if any(isinstance(each, linalg.Pack) and each.padding_value for each in (op, inner)):
        return False
    is_same_layout = inner.inner_dims_pos == op.inner_dims_pos and list(inner.outer_order) == list(op.outer_order)
    if not is_same_layout or not all(map(same_entry, inner.tiles, op.tiles)):
        return False
    # An unpack may drop the end of the last tiles, and equal dynamic types do not show that it keeps them.
    if isinstance(op, linalg.Unpack) and not all(same_size(inner.source, op.dest, dim) for dim in op.inner_dims_pos):
        return False
    rewriter.replace(op, inner.source)
    return True


@canonical(linalg.Pack)
def drop_unused_padding(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """pack(x, padding)  ->  pack(x), if every tile is full"""
    sizes = [linalg.shape_of(op.source)[dim] for dim in op.inner_dims_pos]
    if op.padding_value is None or DYNAMIC in (*sizes, *op.static_inner_tiles) or op.surely_needs_padding:
        return False
    with rewriter.modifying(op):
        op.padding_value = None
    return True


@canonical(linalg.Unpack)
def unpack_over_update(op: linalg.Unpack, rewriter: Rewriter) -> bool:
    """unpack(x, update(dest))  ->  unpack(x, dest), since it overwrites everything"""
    dest = op.dest
    if not (isinstance(dest, OpResult) and isinstance(dest.op, DestinationStyle)):
        return False
    with rewriter.modifying(op):
        op.dest = dest.op.destination_of(dest)
    return True


def _only_trims_last_tiles(op: linalg.Unpack, extract: tensor.ExtractSlice) -> bool:
    if extract.dropped_dims or not all(same_entry(offset, 0) for offset in extract.offsets):
        return False
    tiles = dict(zip(op.inner_dims_pos, op.static_inner_tiles, strict=True))
    for dim, count in zip(op.outer_order, linalg.shape_of(op.source), strict=False):
        size, tile = linalg.shape_of(extract.result)[dim], tiles.get(dim, 1)
        if (
            DYNAMIC in (size, count, tile)
            or not 0 <= count * tile - size < tile
            or not same_entry(extract.strides[dim], 1)
        ):
            return False
    return True


@canonical(linalg.Unpack)
def slice_of_unpack(op: linalg.Unpack, rewriter: Rewriter) -> bool:
    """unpack(x, dest)[s]  ->  unpack(x, dest[s]), where the slice only drops padding"""
    extract = op.result.users[0] if op.result.has_one_use else None
    if not isinstance(extract, tensor.ExtractSlice) or not _only_trims_last_tiles(op, extract):
        return False
    rank = len(extract.sizes)
    part = extract.slice._replace(offsets=[0] * rank, strides=[1] * rank)
    with rewriter.modifying(op):
        op.dest = rewriter.emit(tensor.ExtractSlice.build(op.dest, part))
        op.result = op.dest.type
    rewriter.replace(extract, op.result)
    return True


@canonical(linalg.Relayout)
def share_untiled_sizes(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """pack(x, dest)  ->  pack(cast(x), cast(dest)), where one knows the size of a dimension that is not tiled"""
    unpacked, packed = list(linalg.shape_of(op.unpacked)), list(linalg.shape_of(op.packed))
    for position, dim in enumerate(op.outer_order):
        if dim not in op.inner_dims_pos:
            unpacked[dim] = packed[position] = max(unpacked[dim], packed[position])
    shapes = (unpacked, packed) if isinstance(op, linalg.Pack) else (packed, unpacked)
    ends = [
        cast_to(rewriter, end, tensor.type_of(end).with_shape(shape))
        for end, shape in zip((op.source, op.dest), shapes, strict=True)
    ]
    if ends == [op.source, op.dest]:
        return False
    replace_with_casts(rewriter, op, updating(op, (*ends, *op.operands[len(ends) :])))
    return True
