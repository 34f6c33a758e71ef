"""The ops that only move elements: pads, packs, insertions and copies."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.linalg_to_vector.transfers import (
    fixed,
    mask_up_to,
    read_whole,
    why_not_covered,
    write_of,
    write_whole,
)
from pyopt.dialects import arith, linalg, memref, tensor, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tensor.results import result_sizes
from pyopt.dialects.tensor.sizes import is_size_of, padding_outside, same_entry, sizes_of
from pyopt.dialects.vector.common import Dimension, dimensions, vector_with
from pyopt.dialects.vector.masking import under_mask
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.reassociation import Reassociation, collapsed_shape
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value, types_of
from pyopt.ir.shaped import DYNAMIC, MemRefType
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.linalg.relayouts import Strips
from pyopt.transforms.tiling.parts import permuted

Vectorized = Sequence[Value] | Declined


def vectorize_pad(op: tensor.Pad, b: Builder, dims: Sequence[Dimension]) -> Vectorized:
    shape = linalg.shape_of(op.result)
    if not op.uniform_value or not all(
        same_entry(low, 0) or size == 1 for low, size in zip(op.low, shape, strict=True)
    ):
        return Declined("it must pad at the end, with one value")
    if refusal := why_not_covered(shape, dims):
        return refusal
    sizes = result_sizes(b, op.result)
    whole = read_whole(b, op.source, dims, padding_outside(b, op))
    return write_whole(b, whole, b.emit(tensor.Empty.build(sizes, whole.type.scalar)))


def _packed_dims(op: linalg.Relayout, given: Sequence[Dimension]) -> Sequence[Dimension] | Declined:
    shape = linalg.shape_of(op.packed)
    if not given and DYNAMIC in (*shape, *linalg.shape_of(op.unpacked)):
        return Declined("it needs vector sizes, or static shapes")
    dims = given or fixed(shape)
    if refusal := why_not_covered(shape, dims):
        return refusal
    tiles = zip(op.tiles, dims[len(op.outer_order) :], strict=True)
    if any(known_integer(tile) is not None and dim != (known_integer(tile), False) for tile, dim in tiles):
        return Declined("the vector sizes of its tiles must be those of the tiles")
    return dims


def _joined(dims: Sequence[Dimension], groups: Reassociation) -> list[Dimension]:
    sizes = collapsed_shape([size for size, _ in dims], groups)
    return [(size, any(dims[dim][1] for dim in group)) for size, group in zip(sizes, groups, strict=True)]


def vectorize_pack(op: linalg.Pack, b: Builder, given: Sequence[Dimension]) -> Vectorized:
    """The sizes are those of the packed side."""
    if None in map(known_integer, op.tiles):
        return Declined("its tiles have dynamic sizes")
    if isinstance(dims := _packed_dims(op, given), Declined):
        return dims
    strips = Strips.of(op)
    stripped = permuted(dims, strips.order)
    whole = read_whole(b, op.source, _joined(stripped, strips.groups), op.padding_value, masking=bool(given))
    whole = b.emit(vector.ShapeCast(whole, vector_with(stripped, whole.type.scalar)))
    return write_whole(b, b.emit(vector.Transpose.build(whole, linalg.inverse(strips.order))), op.dest)


def vectorize_unpack(op: linalg.Unpack, b: Builder, given: Sequence[Dimension]) -> Vectorized:
    """The sizes are those of the packed side. That of a dynamic tile must be its size at run time."""
    if isinstance(dims := _packed_dims(op, given), Declined):
        return dims
    strips = Strips.of(op)
    whole = b.emit(vector.Transpose.build(read_whole(b, op.source, dims, None, masking=bool(given)), strips.order))
    whole = b.emit(
        vector.ShapeCast(whole, vector_with(_joined(dimensions(whole.type), strips.groups), whole.type.scalar))
    )
    return write_whole(b, whole, op.dest, masking=bool(given))


def _filling_of(value: Value) -> Value | None:
    """The scalar that is each element of a tensor."""
    if fill := value.defined_by(linalg.Fill):
        return fill.value if fill.value.type is value.type.scalar else None
    write = value.defined_by(vector.TransferWrite)
    if not write or write.mask or dimensions(write.value.type) != fixed(linalg.shape_of(value)):
        return None
    spread = write.value.defined_by(vector.Broadcast)
    is_whole = write.permutation_map.is_identity and all(same_entry(index, 0) for index in write.indices)
    return spread.source if spread and is_whole and spread.source.type is value.type.scalar else None


def vectorize_insertion(op: tensor.InsertSlice, b: Builder, given: Sequence[Dimension]) -> Vectorized:
    """Without sizes, a dynamic part is written up to the end of a destination that holds one value throughout."""
    shape, padding = linalg.shape_of(op.source), _filling_of(op.dest)
    kept = op.kept_dims
    rooms = [linalg.shape_of(op.dest)[dim] for dim in kept]
    dims = given or fixed([room if size == DYNAMIC else size for size, room in zip(shape, rooms, strict=True)])
    if not given and DYNAMIC in shape and not padding:
        return Declined("it needs vector sizes, a static source, or a destination that is filled with one value")
    if refusal := why_not_covered(shape, dims) or (not op.has_unit_strides and Declined("it has strides")):
        return refusal
    padding = padding or b.emit(arith.Constant.of(0, op.source.type.scalar))
    index_value(b, 0)  # MLIR's text has it.
    part = read_whole(b, op.source, dims, padding, masking=bool(given))
    starts = [index_value(b, offset) for offset in op.offsets]
    in_bounds = [
        bool(given) or (room != DYNAMIC and (size != DYNAMIC or same_entry(op.offsets[dim], 0)))
        for dim, size, room in zip(kept, shape, rooms, strict=True)
    ]
    write = write_of(part, op.dest, starts, AffineMap.selecting(kept, len(starts)), in_bounds)
    needs_mask = given and list(dims) != fixed(shape)
    return under_mask(b, write, mask_up_to(b, _written_sizes(op, b, kept, dims), dims) if needs_mask else None).results


def _written_sizes(op: tensor.InsertSlice, b: Builder, kept: Sequence[int], dims: Sequence[Dimension]) -> list[Mixed]:
    """Those of the part or, as in MLIR, of the destination, where that selects the same lanes."""
    rooms, sizes = sizes_of(b, op.dest), op.sizes
    return [
        rooms[dim] if is_size_of(sizes[dim], op.dest, dim) or lanes == (sizes[dim], False) else sizes[dim]
        for dim, lanes in zip(kept, dims, strict=True)
    ]


def vectorize_copy(op: memref.Copy, b: Rewriter) -> bool:
    """copy(a, b)  ->  write(read(a), b)"""
    types = [type for type in types_of(op.operands) if isinstance(type, MemRefType) and type.is_static]
    if len(types) != 2 or not types[0].element.is_vector_element or 0 in types[0].shape:
        return False
    whole = read_whole(b, op.source, fixed(types[0].shape), None)
    if not types[0].rank:
        whole = b.emit(vector.Broadcast(b.emit(vector.Extract.build(whole, [])), whole.type))
    write_whole(b, whole, op.target)
    b.erase(op)
    return True
