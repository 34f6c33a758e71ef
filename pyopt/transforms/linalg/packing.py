"""Splits loops of a Linalg op in two, and lays its operands out in tiles to match."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import affine, arith, linalg, tensor
from pyopt.dialects.affine.compose import D0, S0, folded_apply
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.contractions import contraction_loops
from pyopt.dialects.tensor.sizes import same_entry, sizes_of
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.ir.affine.expr import AffineDim
from pyopt.ir.affine.map import AffineMap, affine_dims
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import FloatType, IndexType, Type, is_signless_integer
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter


class Packed(NamedTuple):
    op: linalg.Generic
    packs: list[linalg.Pack]
    unpacks: list[linalg.Unpack]


def interchange(op: linalg.Generic, rewriter: Rewriter, order: Sequence[int]) -> linalg.Generic | Declined:
    """Loop `i` becomes the one that was at `order[i]`."""
    if len(order) != len(op.iterators) or not linalg.is_permutation(order):
        return Declined("the order is no permutation of its loops")
    to_old = AffineMap.selecting(linalg.inverse(order), len(order))
    with rewriter.modifying(op):
        op.indexing_maps = tuple([map.compose(to_old) for map in op.maps])
        op.iterator_types = tuple([op.iterators[loop] for loop in order])
    for index in op.index_ops:
        with rewriter.before(index):
            variables = [rewriter.emit(linalg.Index(loop)) for loop in range(len(order))]
            rewriter.replace_with(index, affine.Apply(to_old.replace(results=(to_old.results[index.dim],)), variables))
    return op


def detached_pack(
    b: Builder, source: Value, dims: Sequence[int], tiles: Sequence[Mixed], outer_order: Sequence[int] = ()
) -> linalg.Pack:
    """A detached op without padding, into a new tensor."""
    sizes: list[Mixed] = [
        b.emit(tensor.Dim(source, index_value(b, dim))) if size == DYNAMIC else size
        for dim, size in enumerate(linalg.shape_of(source))
    ]
    for dim, tile in zip(dims, tiles, strict=True):
        sizes[dim] = folded_apply(b, AffineDim(0).ceildiv(AffineDim(1)), [sizes[dim], tile])
    counts = [sizes[dim] for dim in outer_order or range(len(sizes))]
    dest = b.emit(tensor.Empty.build([*counts, *tiles], source.type.scalar))
    pack = linalg.Pack(source, dest, dynamic_part(tiles), static_part(tiles), tuple(dims))
    if outer_order:
        pack.outer_dims_perm = tuple(outer_order)
    return pack


def _has_zero(type: Type) -> bool:
    return isinstance(type, FloatType | IndexType) or is_signless_integer(type)


def why_not_packable(op: linalg.StructuredOp, loops: Sequence[int]) -> Declined | None:
    if not op.is_on_tensors:
        return Declined("it does not work on tensors")
    if op.index_ops:
        return Declined("its body uses linalg.index")
    for value, map in zip(op.operands, op.maps, strict=True):
        for loop in loops:
            subscripts = [result for result in map.results if AffineDim(loop) in result.walk()]
            if subscripts not in ([], [AffineDim(loop)]):
                return Declined(f"loop {loop} does not simply index one dimension of each operand")
            if subscripts and not _has_zero(value.type.scalar):
                return Declined(f"there is no zero of type '{value.type.scalar}' to pad with")
    return None


def pack(op: linalg.StructuredOp, rewriter: Rewriter, sizes: Sequence[Mixed]) -> Packed | Declined:
    """`sizes` has a tile size for each loop, or 0. Tiles are padded with zeros, which the body must bear."""
    if len(sizes) != len(op.iterators):
        return Declined("it needs one size for each loop")
    loops = [loop for loop, size in enumerate(sizes) if not same_entry(size, 0)]
    if refusal := why_not_packable(op, loops):
        return refusal
    inner_loops = dict(zip(loops, affine_dims(len(loops), len(sizes)), strict=True))
    maps, operands, packs = [], list(op.operands), {}
    for position, (value, map) in enumerate(zip(op.operands, op.maps, strict=True)):
        tiled = [loop for loop in loops if loop in map.dim_positions]
        maps.append(AffineMap(len(sizes) + len(loops), 0, (*map.results, *[inner_loops[loop] for loop in tiled])))
        if tiled:
            dims, tiles = [map.dim_positions.index(loop) for loop in tiled], [sizes[loop] for loop in tiled]
            packs[position] = new = detached_pack(rewriter, value, dims, tiles)
            if dynamic_part(tiles) or DYNAMIC in linalg.shape_of(value) or new.surely_needs_padding:
                new.padding_value = rewriter.emit(arith.Constant.of(0, value.type.scalar))
            operands[position] = rewriter.emit(new)
    iterators = [*op.iterators, *[op.iterators[loop] for loop in loops]]
    inputs, outputs = operands[: op.input_count], operands[op.input_count :]
    packed = rewriter.insert(linalg.Generic.build(inputs, outputs, maps, iterators, op.regions[0].take()))
    results: list[Value] = list(packed.results)
    unpacks = []
    for result in packed.results:
        if init := packs.get(packed.input_count + result.index):
            tiling = init.inner_tiles, init.static_inner_tiles, init.inner_dims_pos
            unpacks.append(rewriter.insert(linalg.Unpack(result, init.source, *tiling)))
            results[result.index] = unpacks[-1].result
    rewriter.replace(op, results)
    return Packed(packed, list(packs.values()), unpacks)


def pack_product(
    op: linalg.StructuredOp, rewriter: Rewriter, sizes: Sequence[Mixed], multiples: Sequence[int], order: Sequence[int]
) -> Packed | Declined:
    """Make the loops M, N and K of a matrix product the last three, at the places of `order`, and pack them.

    A loop with one of `multiples` becomes a single tile, whose size is rounded up to that.
    """
    roles = contraction_loops(op) if (op.input_count, len(op.operands)) == (2, 3) else None
    if not (roles and roles.m and roles.n and roles.k):
        return Declined("it needs a loop for each of M, N and K")
    loops = roles.m[-1], roles.n[-1], roles.k[-1]
    if refusal := why_not_packable(op, loops):
        return refusal
    generic = op if isinstance(op, linalg.Generic) else rewriter.replace_with(op, linalg.Generic.spelling_out(op))
    last, others = linalg.inverse(order), [loop for loop in range(len(generic.iterators)) if loop not in loops]
    interchange(generic, rewriter, [*others, *[loops[role] for role in last]])
    shapes = [sizes_of(rewriter, value) for value in generic.operands]
    tiles: list[Mixed] = [0] * len(others)
    for role, (position, dim) in zip(last, generic.loop_sources()[len(others) :], strict=True):
        if multiple := multiples and multiples[role]:
            tiles.append(folded_apply(rewriter, D0.ceildiv(S0) * S0, [shapes[position][dim], multiple]))
        else:
            tiles.append(sizes[role])
    return pack(generic, rewriter, tiles)


def transpose_packed(
    op: linalg.Generic, rewriter: Rewriter, position: int, outer: Sequence[int], inner: Sequence[int]
) -> Packed | Declined:
    """Permute the tiles of an operand, and the dimensions within each. Gives its new pack, and an output's unpack."""
    old = op.operands[position].defined_by(linalg.Pack)
    result = op.results[position - op.input_count] if position >= op.input_count else None
    unpacks = (
        [user for user in result.users if isinstance(user, linalg.Unpack) and user.source is result] if result else []
    )
    if old is None or not old.result.has_one_use or (result and len(unpacks) != len(result.uses)):
        return Declined("the operand is not packed, or its result not unpacked, for this op alone")
    if [sorted(outer), sorted(inner)] != [list(range(len(each))) for each in (old.outer_order, old.tiles)]:
        return Declined("the orders are no permutations of the outer and inner dimensions")
    dims, tiles = [old.inner_dims_pos[dim] for dim in inner], [old.tiles[dim] for dim in inner]
    with rewriter.before(old):
        new = detached_pack(rewriter, old.source, dims, tiles, [old.outer_order[dim] for dim in outer])
        new.padding_value = old.padding_value
        rewriter.replace_with(old, new)
    maps, order = list(op.maps), [*outer, *[len(outer) + dim for dim in inner]]
    maps[position] = AffineMap.selecting(order, len(order)).compose(maps[position])
    with rewriter.modifying(op):
        op.indexing_maps = tuple(maps)
        if result:
            result.type = new.result.type
    for unpack in unpacks:
        with rewriter.modifying(unpack):
            unpack.outer_dims_perm = tuple([unpack.outer_order[dim] for dim in outer])
            unpack.inner_dims_pos = tuple([unpack.inner_dims_pos[dim] for dim in inner])
            unpack.set_tiles([unpack.tiles[dim] for dim in inner])
    return Packed(op, [new], unpacks)
