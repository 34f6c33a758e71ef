"""Tiles of softmax and of the Winograd transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from pyopt.dialects import linalg
from pyopt.dialects.affine.compose import D0, composed_apply
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.structured import shape_of
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.tiling import Tile, Tileable, Tiled
from pyopt.ir.core import Op
from pyopt.rewrite.builder import Builder
from pyopt.transforms.tiling.parts import copy_on, part_of


def _tiled_on(b: Builder, op: DestinationStyle, parts: Sequence[Op]) -> Tiled:
    copy = copy_on(b, op, [part.results[0] for part in parts])
    return Tiled([copy], copy.results, parts)


@implements(linalg.Softmax)
class _Softmax(Tileable[linalg.Softmax]):
    @property
    def iterators(self) -> Sequence[str]:
        op = self.subject
        return [REDUCTION if dim == op.dimension else PARALLEL for dim in range(len(shape_of(op.input)))]

    def trip_counts(self, b: Builder) -> Sequence[Mixed]:
        with b.before(self.subject):
            return sizes_of(b, self.subject.input)

    def why_not_tiled(self, loops: Sequence[int]) -> str | None:
        along = self.subject.dimension
        return f"each element depends on all others along dimension {along}" if along in loops else None

    def tiled(self, b: Builder, tile: Tile) -> Tiled | str:
        return _tiled_on(b, self.subject, [part_of(b, value, tile) for value in self.subject.operands])


WinogradT = TypeVar("WinogradT", bound=linalg.Winograd)


class _Winograd(Tileable[WinogradT]):
    #: The operand over whose dimensions the loops run, and those of them that stay whole.
    domain: ClassVar[int]
    whole: ClassVar[tuple[int, ...]] = (0, 1)

    @property
    def iterators(self) -> Sequence[str]:
        return [PARALLEL] * len(self._shape)

    @property
    def _shape(self) -> tuple[int, ...]:
        return shape_of(self.subject.operands[self.domain])

    def trip_counts(self, b: Builder) -> Sequence[Mixed]:
        return sizes_of(b, self.subject.operands[self.domain])

    def why_not_tiled(self, loops: Sequence[int]) -> str | None:
        return None if set(loops).isdisjoint(self.whole) else "the height and width of a transform stay whole"

    def _in_domain(self, tile: Tile) -> Tile:
        offsets = [0 if dim in self.whole else offset for dim, offset in enumerate(tile.offsets)]
        return Tile(offsets, [self._shape[dim] if dim in self.whole else size for dim, size in enumerate(tile.sizes)])

    def _in_image(self, b: Builder, tile: Tile, overlap: int) -> Tile:
        """The rows and columns of the image that some tiles cover. An axis of extent 1 is not transformed."""
        m, _ = self.subject.sizes
        is_transformed = [extent != 1 for extent in self._shape[:2]]
        offsets = [
            composed_apply(b, D0 * m if is_transformed[axis] else D0, [tile.offsets[2 + axis]]) for axis in (0, 1)
        ]
        spans = [composed_apply(b, D0 * m + overlap, [size]) for size in tile.sizes[2:4]]
        sizes = [spans[axis] if is_transformed[axis] else tile.sizes[2 + axis] for axis in (0, 1)]
        return Tile([tile.offsets[4], *offsets, tile.offsets[5]], [tile.sizes[4], *sizes, tile.sizes[5]])

    def source_tile(self, b: Builder, tile: Tile) -> Tile:
        return self._in_domain(tile)

    def tiled(self, b: Builder, tile: Tile) -> Tiled | str:
        op = self.subject
        source = part_of(b, op.source, self.source_tile(b, tile))
        return _tiled_on(b, op, [source, part_of(b, op.output, self.result_tile(b, 0, tile))])


@implements(linalg.WinogradFilterTransform)
class _Filter(_Winograd[linalg.WinogradFilterTransform]):
    domain, whole = 0, (1, 2)

    def result_tile(self, b: Builder, index: int, tile: Tile) -> Tile:
        extents = shape_of(self.subject.output)[:2]
        return Tile([0, 0, tile.offsets[3], tile.offsets[0]], [*extents, tile.sizes[3], tile.sizes[0]])


@implements(linalg.WinogradInputTransform)
class _Input(_Winograd[linalg.WinogradInputTransform]):
    domain = 1

    def source_tile(self, b: Builder, tile: Tile) -> Tile:
        return self._in_image(b, tile, overlap=self.subject.sizes[1] - 1)

    def result_tile(self, b: Builder, index: int, tile: Tile) -> Tile:
        return self._in_domain(tile)


@implements(linalg.WinogradOutputTransform)
class _Output(_Winograd[linalg.WinogradOutputTransform]):
    domain = 0

    def result_tile(self, b: Builder, index: int, tile: Tile) -> Tile:
        return self._in_image(b, tile, overlap=0)
