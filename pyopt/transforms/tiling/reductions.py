"""A reduction becomes several partial ones, which can run side by side, and one that merges their results."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from pyopt.dialects import arith, bufferization, linalg, tensor
from pyopt.dialects.affine.compose import S0, S1, folded_apply
from pyopt.dialects.arith.combiners import neutral_element
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.generic import empty_payload
from pyopt.dialects.linalg.roles import combiner_of
from pyopt.dialects.linalg.structured import shape_of
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.mixed import Mixed, dynamic_part, static_part
from pyopt.interfaces.reassociation import groups_of_lengths
from pyopt.interfaces.tiling import Tile, Tiled
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.attributes import Attribute, FloatAttr
from pyopt.ir.core import Op, Region, Value
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import I1
from pyopt.rewrite.builder import Builder
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.tiling.models.structured import shift_indices, tiled_operands
from pyopt.transforms.tiling.nests import Cuts, build_nest, why_not_cut, with_sizes
from pyopt.transforms.tiling.parts import copy_on, tileable

T = TypeVar("T")


class PartialReduction(NamedTuple):
    #: What the partial results start from.
    fills: Sequence[Op]
    partial: Op
    merges: Sequence[Op]
    loop: Op | None = None


NO_NEUTRAL = Declined("an output is not reduced by one op that has a neutral element")


def _combiners(op: linalg.StructuredOp) -> list[Op] | Declined:
    if not op.is_on_tensors:
        return Declined("it does not work on tensors")
    combiners = [combiner_of(op, output) for output in range(len(op.destinations))]
    if not all(combiner and neutral_element(combiner) for combiner in combiners):
        return NO_NEUTRAL
    if not all(map.is_projected_permutation() for map in op.destination_maps):
        return Declined("the subscripts of an output are not distinct loops")
    return [combiner for combiner in combiners if combiner]


def _neutral_fill(b: Builder, combiner: Op, blank: Op) -> linalg.Fill:
    neutral = neutral_element(combiner)
    assert neutral
    destination = b.emit(blank)
    return b.insert(linalg.Fill.build([b.emit(arith.Constant(_without_sign_of_zero(neutral)))], destination))


def _without_sign_of_zero(neutral: Attribute) -> Attribute:
    """Sums start from +0, as in MLIR's text."""
    return FloatAttr.of(0, neutral.type) if isinstance(neutral, FloatAttr) and neutral.value == 0 else neutral


def _merging_body(b: Builder, merge: linalg.StructuredOp, combiner: Op) -> None:
    with b.at_end(merge.payload):
        copy = b.clone(combiner)
        copy.set_operands(merge.payload.arguments)
        b.insert(linalg.Yield(copy.results))


def tile_reduction(
    op: linalg.StructuredOp, b: Rewriter, cuts: Cuts, order: Sequence[int] = ()
) -> PartialReduction | Declined:
    """Each cut loop gives the outputs a dimension: for the places in a tile or, if tiles run at once, for the tiles.

    Those dimensions stand in the order of the loops, unless `order` lists them in another.
    """
    if isinstance(model := tileable(op), Declined):
        return model
    if refusal := why_not_cut(model, cuts):
        return refusal
    if isinstance(combiners := _combiners(op), Declined):
        return combiners
    loops = cuts.loops
    if not loops:
        return Declined("no loop is cut")
    counts = model.trip_counts(b)
    b.after(op)
    cuts = with_sizes(b, cuts, counts)
    extents = [_partial_extent(b, cuts, loop, count) for loop, count in enumerate(counts)]
    added_dims = [AffineDim(loop) for loop in dict.fromkeys((*order, *loops)) if loop in loops]
    maps = [map.replace(results=(*map.results, *added_dims)) for map in op.destination_maps]
    fills = [
        _neutral_fill(b, combiner, tensor.Empty.build(_picked(extents, map), combiner.results[0].type))
        for combiner, map in zip(combiners, maps, strict=True)
    ]

    def partial_places(tile: Tile, variables: Sequence[Value]) -> list[Tile]:
        offsets, sizes = list(tile.offsets), list(tile.sizes)
        for loop, variable in zip(loops, variables, strict=True):
            if not cuts.is_parallel:
                offsets[loop] = 0
            else:
                number = variable if cuts.threads else folded_apply(b, S0 // S1, [variable, cuts.sizes[loop]])
                offsets[loop], sizes[loop] = number, 1
        return [Tile(_picked(offsets, map), _picked(sizes, map)) for map in maps]

    def body(tile: Tile, variables: Sequence[Value], tensors: Sequence[Value]) -> tuple[Tiled, Sequence[Tile]]:
        places = partial_places(tile, variables)
        inputs, _ = tiled_operands(b, op, op.input_count, tile)
        outputs = []
        for whole, place in zip(tensors, places, strict=True):
            shape = static_part(place.sizes[: -len(loops)] if cuts.is_parallel else place.sizes)
            outputs.append(b.emit(tensor.ExtractSlice.build(whole, place.slice, TensorType(shape, whole.type.scalar))))
        if cuts.is_parallel:
            partial = copy_on(b, op, [*inputs, *outputs])
        else:
            iterators = [PARALLEL if loop in loops else iterator for loop, iterator in enumerate(op.iterators)]
            partial = b.insert(linalg.Generic.build(inputs, outputs, [*op.input_maps, *maps], iterators, Region()))
            b.clone_region(op.regions[0], partial.regions[0])
        shift_indices(b, partial, tile.offsets)
        return Tiled([partial], partial.results), partial_places(tile, variables)

    nest = build_nest(b, counts, cuts, [fill.results[0] for fill in fills], body)
    merges = []
    for partials, init, combiner in zip(nest.results, op.destinations, combiners, strict=True):
        added = tuple(range(len(shape_of(init)), len(shape_of(partials))))
        merges.append(b.insert(linalg.Reduce([partials, init], [init.type], empty_payload([partials, init]), added)))
        _merging_body(b, merges[-1], combiner)
    b.replace(op, [merge.results[0] for merge in merges])
    return PartialReduction(fills, nest.tiled.ops[0], merges, nest.loops[0])


def _picked(entries: Sequence[Mixed], map: AffineMap) -> list[Mixed]:
    return [entries[loop] for loop in map.dim_positions if loop is not None]


def _partial_extent(b: Builder, cuts: Cuts, loop: int, count: Mixed) -> Mixed:
    if loop not in cuts.loops:
        return count
    if cuts.threads or not cuts.is_parallel:
        return (cuts.threads or cuts.sizes)[loop]
    return folded_apply(b, S0.ceildiv(S1), [count, cuts.sizes[loop]])


class Splitting(NamedTuple):
    factor: int
    #: Where the outputs get their new dimension.
    dimension: int
    #: Whether neighbouring terms go to different partial results.
    inner_parallel: bool = False
    #: Whether the inputs keep their shapes, and are indexed by `outer * factor + inner`.
    by_scaling: bool = False
    allocates: bool = False


def split_reduction(op: linalg.StructuredOp, b: Rewriter, how: Splitting) -> PartialReduction | Declined:
    """sum over k  ->  sum over i of (sum over j),  where k = i * n + j"""
    summed = [loop for loop, iterator in enumerate(op.iterators) if iterator == REDUCTION]
    if how.factor <= 1:
        return Declined("the factor must exceed 1")
    if not summed or (summed[1:] and not how.by_scaling):
        return Declined("it needs exactly one reduction loop")
    loop, length = summed[0], op.static_trip_counts()[summed[0]]
    if length == DYNAMIC or length % how.factor:
        return Declined("the factor does not divide the length of the reduction")
    if isinstance(combiners := _combiners(op), Declined):
        return combiners
    if len(combiners) != 1 or op.index_ops:
        return Declined("it has several outputs, or uses linalg.index")
    (init,), (combiner,) = op.destinations, combiners
    if not 0 <= how.dimension <= len(shape_of(init)):
        return Declined("its output has no such dimension")
    if not how.by_scaling and any(None in map.dim_positions for map in op.input_maps):
        return Declined("the subscripts of an input are not plain loops")
    # The new loop is the parallel one.
    new = loop if how.by_scaling else loop + 1 if how.inner_parallel else how.dimension
    renumbered = [AffineDim(each + (each >= new)) for each in range(len(op.iterators))]

    def moved(map: AffineMap, loops: Sequence[AffineExpr] = renumbered) -> AffineMap:
        return map.substitute(loops, (), len(loops) + 1, 0)

    if how.by_scaling:
        scaled = [*renumbered[:loop], AffineDim(loop) * how.factor + AffineDim(loop + 1), *renumbered[loop + 1 :]]
        inputs, maps = list(op.input_values), [moved(map, scaled) for map in op.input_maps]
    else:
        pairs = [
            _expanded(b, value, moved(map), renumbered[loop], new, how)
            for value, map in zip(op.input_values, op.maps, strict=False)
        ]
        inputs, maps = [value for value, _ in pairs], [map for _, map in pairs]
    sizes = _with_entry(sizes_of(b, init), how.dimension, length // how.factor if how.by_scaling else how.factor)
    type = TensorType(static_part(sizes), init.type.scalar)
    blank = bufferization.AllocTensor if how.allocates else tensor.Empty
    fill = _neutral_fill(b, combiner, blank(type, dynamic_part(sizes)))
    body = op.regions[0].take()
    if how.by_scaling:
        # An unread input gives the two loops their sizes.
        inputs.append(b.emit(tensor.Empty.build([length // how.factor, how.factor], I1)))
        maps.append(AffineMap.selecting([loop, loop + 1], len(renumbered) + 1))
        *arguments, accumulator = body.arguments
        body.entry.set_arguments([*arguments, body.entry.add_argument(I1, op.loc), accumulator])
    output_map = moved(op.maps[-1])
    maps.append(output_map.replace(results=tuple(_with_entry(output_map.results, how.dimension, AffineDim(new)))))
    partial = b.insert(linalg.Generic.build(inputs, fill.results, maps, _with_entry(op.iterators, new, PARALLEL), body))
    kept = AffineMap.selecting([dim for dim in range(type.rank) if dim != how.dimension], type.rank)
    iterators = _with_entry([PARALLEL] * (type.rank - 1), how.dimension, REDUCTION)
    merge = b.insert(linalg.Generic.build(partial.results, [init], [AffineMap.identity(type.rank), kept], iterators))
    _merging_body(b, merge, combiner)
    b.replace(op, merge.results)
    return PartialReduction([fill], partial, [merge])


def _with_entry(entries: Sequence[T], position: int, entry: T) -> list[T]:
    return [*entries[:position], entry, *entries[position:]]


def _expanded(
    b: Builder, value: Value, map: AffineMap, summed: AffineDim, new: int, how: Splitting
) -> tuple[Value, AffineMap]:
    """An input with two dimensions for each that the reduction indexes, and its map."""
    if summed not in map.results:
        return value, map
    groups: list[list[tuple[AffineExpr, Mixed]]] = []
    for index, size in zip(map.results, sizes_of(b, value), strict=True):
        if index is summed:
            halves: list[tuple[AffineExpr, Mixed]] = [
                (AffineDim(new), how.factor),
                (index, _share(b, size, how.factor)),
            ]
            groups.append(halves[::-1] if how.inner_parallel else halves)
        else:
            groups.append([(index, size)])
    indices, sizes = zip(*chain(*groups), strict=True)
    expansion = tensor.ExpandShape.build(value, groups_of_lengths(len(group) for group in groups), sizes)
    return b.emit(expansion), map.replace(results=indices)


def _share(b: Builder, size: Mixed, factor: int) -> Mixed:
    return folded_apply(b, S0 // factor, [size])
