"""Tiles of `linalg.pack`, `linalg.unpack` and `tensor.pad`. Their loops run over the result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.analysis.value_bounds import range_of
from pyopt.dialects import affine, arith, linalg, scf, tensor
from pyopt.dialects.affine.compose import (
    D0,
    D1,
    S0,
    composed_apply,
    difference_of,
    folded_apply,
    folded_max,
    folded_min,
    sum_of,
)
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.linalg.generic import inverse
from pyopt.dialects.linalg.structured import shape_of
from pyopt.dialects.tensor.results import reified_sizes
from pyopt.dialects.tensor.sizes import cast_to, padding_outside, same_entry, size_of, sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, static_part
from pyopt.interfaces.tiling import Tile, Tileable, Tiled
from pyopt.ir.core import Block, Region, Value
from pyopt.ir.shaped import TensorType
from pyopt.ir.types import INDEX
from pyopt.rewrite.builder import Builder
from pyopt.transforms.tiling.parts import copy_on, is_zero, part_of, permuted


def _tile_by_dim(op: linalg.Relayout) -> dict[int, Mixed]:
    return dict(zip(op.inner_dims_pos, op.tiles, strict=True))


class _Relayout(Tileable[linalg.Relayout]):
    @property
    def iterators(self) -> Sequence[str]:
        return [PARALLEL] * len(shape_of(self.subject.unpacked))

    def trip_counts(self, b: Builder) -> Sequence[Mixed]:
        return sizes_of(b, self.subject.dest)[: len(self.iterators)]

    def _copy_on(self, b: Builder, source: Value, dest: Value) -> linalg.Relayout:
        return copy_on(b, self.subject, [source, dest, *self.subject.operands[2:]])


@implements(linalg.Pack)
class _Pack(_Relayout):
    def tiled(self, b: Builder, tile: Tile) -> Tiled | str:
        op = self.subject
        assert isinstance(op, linalg.Pack)
        offsets, sizes = (permuted(entries, inverse(op.outer_dims_perm)) for entries in tile)
        inner = _tile_by_dim(op)
        for dim, extent in enumerate(sizes_of(b, op.source)):
            if dim in inner:
                offsets[dim] = folded_apply(b, D0 * S0, [offsets[dim], inner[dim]])
                sizes[dim] = folded_apply(b, D0 * S0, [sizes[dim], inner[dim]])
            if op.padding_value:
                sizes[dim] = folded_min(b, [sizes[dim], difference_of(b, extent, offsets[dim])])
        source = part_of(b, op.source, Tile(offsets, sizes))
        dest = part_of(b, op.dest, self.result_tile(b, 0, tile))
        copy = self._copy_on(b, *source.results, *dest.results)
        return Tiled([copy], copy.results, [source, dest])

    def result_tile(self, b: Builder, index: int, tile: Tile) -> Tile:
        inner = sizes_of(b, self.subject.dest)[len(tile.sizes) :]
        return Tile([*tile.offsets, *[0] * len(inner)], [*tile.sizes, *inner])

    def tile_for_result(self, b: Builder, index: int, elements: Tile) -> Tile | str:
        rank = len(self.iterators)
        if not all(map(is_zero, elements.offsets[rank:])) or not all(
            map(same_entry, elements.sizes[rank:], self.subject.tiles)
        ):
            return "the part cuts through its inner tiles"
        return Tile(elements.offsets[:rank], elements.sizes[:rank])


def _is_multiple(entry: Mixed, factor: int) -> bool:
    if (number := known_integer(entry)) is not None:
        return number % factor == 0
    assert isinstance(entry, Value)
    if isinstance(entry.op, affine.Apply):
        return entry.op.map.results[0].known_divisor % factor == 0
    loop = entry.block.parent if entry.block and not entry.op else None
    if isinstance(loop, LoopLike) and loop.ranges and entry in loop.induction_variables:
        lower, _, step = loop.ranges[loop.induction_variables.index(entry)]
        return _is_multiple(lower, factor) and _is_multiple(step, factor)
    return factor == 1


class _Cover(NamedTuple):
    """The inner tiles that hold a range of one dimension."""

    first: Mixed
    tiles: Mixed
    #: Where the range starts among their elements, and how many those are.
    skipped: Mixed
    elements: Mixed
    is_exact: bool = True


def _cover(b: Builder, offset: Mixed, size: Mixed, inner: Mixed | None) -> _Cover:
    if inner is None:
        return _Cover(offset, size, 0, size)
    largest, length = size if isinstance(size, int) else range_of(size)[1], known_integer(inner)
    if largest is not None and length and largest % length == 0 and _is_multiple(offset, length):
        first = folded_apply(b, D0 // D1, [offset, inner])
        return _Cover(first, 1 if largest == length else folded_apply(b, D0.ceildiv(D1), [size, inner]), 0, size)
    first, skipped = _divided(b, offset, inner)
    last, _ = _divided(b, difference_of(b, sum_of(b, [offset, size]), 1), inner)
    count = sum_of(b, [difference_of(b, last, first), 1])
    return _Cover(
        first, count, skipped, b.fold(arith.MulI(index_value(b, count), index_value(b, inner))), is_exact=False
    )


def _divided(b: Builder, dividend: Mixed, divisor: Mixed) -> tuple[Value, Value]:
    values = index_value(b, dividend), index_value(b, divisor)
    return composed_apply(b, D0 // D1, values), composed_apply(b, D0 % D1, values)


@implements(linalg.Unpack)
class _Unpack(_Relayout):
    def tiled(self, b: Builder, tile: Tile) -> Tiled | str:
        op, inner = self.subject, _tile_by_dim(self.subject)
        covers = [_cover(b, *bounds, inner.get(dim)) for dim, bounds in enumerate(zip(*tile, strict=True))]
        outer = permuted(covers, op.outer_dims_perm)
        packed = Tile(
            [*[each.first for each in outer], *[0] * len(inner)], [*[each.tiles for each in outer], *op.tiles]
        )
        source = part_of(b, op.source, packed)
        if all(each.is_exact for each in covers):
            dest = part_of(b, op.dest, tile)
            copy = self._copy_on(b, *source.results, *dest.results)
            return Tiled([copy], copy.results, [source, dest])
        spacious = b.emit(tensor.Empty.build([each.elements for each in covers], op.dest.type.scalar))
        copy = self._copy_on(b, source.results[0], spacious)
        wanted = part_of(b, copy.result, Tile([each.skipped for each in covers], tile.sizes))
        return Tiled([copy], wanted.results, [source])

    def tile_for_result(self, b: Builder, index: int, elements: Tile) -> Tile | str:
        return elements


@implements(tensor.Pad)
class _Pad(Tileable[tensor.Pad]):
    @property
    def iterators(self) -> Sequence[str]:
        return [PARALLEL] * len(self.subject.static_low)

    def trip_counts(self, b: Builder) -> Sequence[Mixed]:
        return reified_sizes(b, self.subject.result) or ()

    def why_not_tiled(self, loops: Sequence[int]) -> str | None:
        return None if self.subject.uniform_value else "its padding is not one value"

    def tiled(self, b: Builder, tile: Tile) -> Tiled | str:
        return self.why_not_tiled(()) or pad_of_part(b, self.subject, tile)

    def tile_for_result(self, b: Builder, index: int, elements: Tile) -> Tile | str:
        return elements


def pad_of_part(b: Builder, op: tensor.Pad, tile: Tile) -> Tiled:
    """pad(x)[tile]  ->  pad(x[what of it lies in the tile]),  or only padding where none does"""
    offsets, lengths, lows, highs = list(tile.offsets), list(tile.sizes), op.low, op.high
    is_outside, may_be_outside = False, None
    for dim, (offset, size, low, high) in enumerate(zip(*tile, op.low, op.high, strict=True)):
        if is_zero(low) and is_zero(high):
            continue
        extent = size_of(b, op.source, dim)
        lows[dim] = 0 if is_zero(low) else folded_max(b, [0, difference_of(b, low, offset)])
        start = offset if is_zero(low) else folded_max(b, [difference_of(b, offset, low), 0])
        offsets[dim] = folded_min(b, [start, extent])
        length = folded_min(b, [difference_of(b, extent, offsets[dim]), difference_of(b, size, lows[dim])])
        lengths[dim] = length = length if is_zero(low) else folded_max(b, [length, 0])
        is_outside |= is_zero(length)
        if not is_outside:
            is_empty = b.emit(arith.CmpI("eq", index_value(b, length), index_value(b, 0)))
            may_be_outside = b.emit(arith.OrI(is_empty, may_be_outside)) if may_be_outside else is_empty
        highs[dim] = 0 if is_zero(high) else difference_of(b, difference_of(b, size, length), lows[dim])
    type = TensorType(static_part(tile.sizes), op.result.type.scalar)

    def only_padding() -> Tiled:
        filler = b.insert(tensor.Generate(Region(Block([INDEX] * type.rank)), type, dynamic_part(tile.sizes)))
        with b.at_end(filler.body.entry):
            b.insert(tensor.Yield(padding_outside(b, op)))
        return Tiled([filler], filler.results)

    def padded_part() -> Tiled:
        part = part_of(b, op.source, Tile(offsets, lengths))
        pad = tensor.Pad.build(part.results[0], lows, highs, Region())
        op.body.clone_into(pad.body, {})
        pad.nofold, pad.attributes = op.nofold, op.attributes
        return Tiled([b.insert(pad)], [cast_to(b, pad.result, type)], [part])

    if is_outside or may_be_outside is None:
        return only_padding() if is_outside else padded_part()
    choice = b.insert(scf.If.build(may_be_outside, [type]))
    for region, emit in zip(choice.regions, (only_padding, padded_part), strict=True):
        with b.at_end(region.entry):
            tiled = emit()
            b.insert(scf.Yield(tiled.values))
    return tiled._replace(values=choice.results)
