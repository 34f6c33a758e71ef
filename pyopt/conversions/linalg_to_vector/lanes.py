"""The iterations of a structured op as the lanes of a vector, and the masks that switch off the lanes beyond them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.linalg_to_vector.transfers import mask_up_to
from pyopt.dialects import linalg, memref, tensor, vector
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.vector.common import Dimension, vector_with
from pyopt.interfaces.destination import is_tensor
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC, VectorType
from pyopt.ir.types import Type
from pyopt.rewrite.builder import Builder


class Lanes:
    def __init__(self, op: linalg.StructuredOp, b: Builder, dims: Sequence[Dimension], *, assumes_fit: bool) -> None:
        """With `assumes_fit`, a dynamic trip count is taken to be that of its lanes."""
        self.b, self.dims, self.assumes_fit = b, dims, assumes_fit
        self.static_counts = op.static_trip_counts()
        self.loops = tuple(range(len(dims)))
        self._counts = [self._trip_count(op, loop) for loop in self.loops]
        self._masks: dict[tuple[int, ...], Value] = {}

    def _trip_count(self, op: linalg.StructuredOp, loop: int) -> Value:
        if self.static_counts[loop] != DYNAMIC:
            return index_value(self.b, self.static_counts[loop])
        sources = [(value, map) for value, map in zip(op.operands, op.maps, strict=True) if loop in map.dim_positions]
        value, map = min(sources, key=lambda source: not source[1].is_projected_permutation())
        dim = index_value(self.b, map.dim_positions.index(loop))
        return self.b.emit((tensor.Dim if is_tensor(value.type) else memref.Dim)(value, dim))

    def type(self, element: Type, loops: Sequence[int] | None = None) -> VectorType:
        """The vector that spans these loops, or all."""
        return vector_with(self.dims if loops is None else [self.dims[loop] for loop in loops], element)

    def is_assumed(self, loop: int) -> bool:
        return self.assumes_fit and self.static_counts[loop] == DYNAMIC

    def mask(self, loops: Sequence[int]) -> Value | None:
        if all(self.is_assumed(loop) or self.dims[loop] == (self.static_counts[loop], False) for loop in loops):
            return None
        if (key := tuple(loops)) not in self._masks:
            self._masks[key] = mask_up_to(
                self.b, [self._counts[loop] for loop in key], [self.dims[loop] for loop in key]
            )
        return self._masks[key]

    def spread(self, value: Value, type: VectorType | None = None) -> Value:
        """A scalar or a vector of the last loops, in all lanes."""
        type = (type or self.type(value.type.scalar)).with_element(value.type.scalar)
        return self.b.fold(vector.Broadcast(value, type)) if type.rank else value


def loops_of(map: AffineMap) -> list[int]:
    return [loop for loop in map.dim_positions if loop is not None]
