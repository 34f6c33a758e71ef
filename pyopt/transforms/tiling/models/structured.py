"""A tile of a structured op is the same op on the parts of its operands that the tile reaches."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.dialects import affine, linalg
from pyopt.dialects.affine.compose import D0, S0, folded_apply, folded_max, sum_of
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.linalg.structured import shape_of
from pyopt.dialects.tensor.sizes import size_of, sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.mixed import Mixed, with_constants
from pyopt.interfaces.tiling import Tile, Tileable, Tiled
from pyopt.ir.affine.expr import AffineConstant, AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import linear_form
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import TensorType
from pyopt.rewrite.builder import Builder
from pyopt.transforms.tiling.parts import copy_on, is_zero, part_of


def trip_counts_of(b: Builder, op: linalg.StructuredOp) -> list[Mixed]:
    """Every size of every operand is asked for, as in MLIR's text."""
    sizes = [sizes_of(b, value) if shape_of(value) else [] for value in op.operands]
    return with_constants([sizes[position][dim] for position, dim in op.loop_sources()])


def _loops_in(index: AffineExpr) -> set[int]:
    return {each.position for each in index.walk() if isinstance(each, AffineDim)}


def _is_rising(index: AffineExpr) -> bool:
    """Whether it is a sum of loops with positive factors, so that a box of iterations reaches a range of elements."""
    terms = linear_form(index)
    return terms is not None and all(factor >= 0 for factor in terms.values())


def _misfit(op: linalg.StructuredOp, loops: Collection[int]) -> str | None:
    for index in [index for map in op.maps for index in map.results]:
        if not _is_rising(index) and not _loops_in(index).isdisjoint(loops):
            return f"a tile of its subscript '{index}' is not a range that starts where the tile does"
    return None


def last_iterations(b: Builder, tile: Tile) -> list[Mixed]:
    return [folded_apply(b, D0 - 1, [size]) for size in tile.sizes]


def reached(b: Builder, value: Value, map: AffineMap, tile: Tile, last: Sequence[Mixed]) -> Tile:
    """The elements of an operand that a tile reaches. `last` has each size of the tile, less one."""
    offsets, sizes = list[Mixed](), list[Mixed]()
    for dim, index in enumerate(map.results):
        if not _loops_in(index) or not _is_rising(index):
            offsets.append(0)
            sizes.append(size_of(b, value, dim))
            continue
        # The copy keeps the constant of its subscript, so the part starts that much earlier.
        start = index.substitute([AffineConstant(0)] * map.dim_count)
        offsets.append(folded_apply(b, map.replace(results=(index - start,)), tile.offsets))
        size = folded_apply(b, S0 + 1, [folded_apply(b, map.replace(results=(index,)), last)])
        sizes.append(folded_max(b, [0, size]) if _may_fall_below_zero(index, tile) else size)
    return Tile(offsets, sizes)


def _may_fall_below_zero(index: AffineExpr, tile: Tile) -> bool:
    """The extent of a strided subscript does so in an empty tile. A size that may be 0 is a `max` with that."""
    may_be_empty = [not isinstance(size, int) and isinstance(size.op, affine.Max) for size in tile.sizes]
    return (index.substitute([AffineConstant(-int(each)) for each in may_be_empty]).constant or 0) < -1


def tiled_operands(b: Builder, op: linalg.StructuredOp, count: int, tile: Tile) -> tuple[list[Value], list[Op]]:
    """The parts of its first `count` operands, and the ops that take them."""
    last, parts = last_iterations(b, tile), {}
    for position, (value, map) in enumerate(zip(op.operands[:count], op.maps, strict=False)):
        is_updated = position >= op.input_count and isinstance(value.type, TensorType)
        if is_updated or any(_loops_in(index) for index in map.results):
            parts[position] = reached(b, value, map, tile, last)
    slices = {position: part_of(b, op.operands[position], part) for position, part in parts.items()}
    values = [slices[place].results[0] if place in slices else value for place, value in enumerate(op.operands[:count])]
    return values, list(slices.values())


def shift_indices(b: Builder, op: linalg.StructuredOp, offsets: Sequence[Mixed]) -> None:
    for index in op.index_ops:
        uses = list(reversed(index.result.uses))
        with b.after(index):
            shifted = index_value(b, sum_of(b, [index.result, offsets[index.dim]]))
        for user, position in uses:
            user.set_operand(position, shifted)


@implements(linalg.StructuredOp)
class _Structured(Tileable[linalg.StructuredOp]):
    @property
    def iterators(self) -> Sequence[str]:
        return self.subject.iterators

    def trip_counts(self, b: Builder) -> Sequence[Mixed]:
        with b.before(self.subject):
            return trip_counts_of(b, self.subject)

    def why_not_tiled(self, loops: Sequence[int]) -> str | None:
        return _misfit(self.subject, loops)

    def tiled(self, b: Builder, tile: Tile) -> Tiled | str:
        op = self.subject
        if problem := _misfit(op, [loop for loop, offset in enumerate(tile.offsets) if not is_zero(offset)]):
            return problem
        operands, slices = tiled_operands(b, op, len(op.operands), tile)
        copy = copy_on(b, op, operands)
        shift_indices(b, copy, tile.offsets)
        return Tiled([copy], copy.results, slices)

    def result_tile(self, b: Builder, index: int, tile: Tile) -> Tile:
        op = self.subject
        return reached(b, op.destinations[index], op.destination_maps[index], tile, last_iterations(b, tile))

    def tile_for_result(self, b: Builder, index: int, elements: Tile) -> Tile | str:
        return self.tile_for_operand(b, self.subject.input_count + index, elements)

    def tile_for_operand(self, b: Builder, position: int, elements: Tile) -> Tile | str:
        map = self.subject.maps[position]
        if not map.is_projected_permutation():
            return "its subscripts there are not distinct loops"
        sizes = list(self.trip_counts(b))
        offsets: list[Mixed] = [0] * len(sizes)
        for loop, offset, size in zip(map.dim_positions, *elements, strict=True):
            assert loop is not None
            offsets[loop], sizes[loop] = offset, size
        return Tile(offsets, sizes)
