"""Ops that stand for a nest of loops, and can compute a part of their work alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.interfaces.attached import Interface, SubjectT
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.slices import Slice
from pyopt.ir.core import Op, Value

if TYPE_CHECKING:
    from pyopt.rewrite.builder import Builder


class Tile(NamedTuple):
    """A box of iterations, or of elements."""

    offsets: Sequence[Mixed]
    sizes: Sequence[Mixed]

    @property
    def slice(self) -> Slice:
        return Slice(self.offsets, self.sizes, [1] * len(self.sizes))


class Tiled(NamedTuple):
    #: Those that do the work, the main one last.
    ops: Sequence[Op]
    #: A tile of each result.
    values: Sequence[Value]
    #: Those that take tiles of the operands, into which their producers may be fused.
    slices: Sequence[Op] = ()


class Tileable(Interface[SubjectT]):
    """Its loops start at 0 and have steps of 1. A method that may decline gives the reason."""

    topic = "tiling"

    @property
    def iterators(self) -> Sequence[str]:
        """ "parallel" or "reduction", for each loop."""
        raise NotImplementedError

    def trip_counts(self, b: Builder) -> Sequence[Mixed]:
        raise NotImplementedError

    def why_not_tiled(self, loops: Sequence[int]) -> str | None:
        """Why it cannot be cut along these loops. It is asked before anything is built."""
        return None

    def tiled(self, b: Builder, tile: Tile) -> Tiled | str:
        """Emit the ops that run just these iterations."""
        raise NotImplementedError

    def result_tile(self, b: Builder, index: int, tile: Tile) -> Tile:
        """The elements of a result that these iterations compute."""
        return tile

    def tile_for_result(self, b: Builder, index: int, elements: Tile) -> Tile | str:
        """The iterations that compute these elements of a result."""
        return "it cannot compute a given part of its result"

    def tile_for_operand(self, b: Builder, position: int, elements: Tile) -> Tile | str:
        """The iterations that use these elements of an operand."""
        return "it cannot work on a given part of its operand"
