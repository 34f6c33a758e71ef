"""A linalg op reaches outside an operand whose dynamic size disagrees with the others."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.interfaces.attached import implements
from pyopt.interfaces.traps import Trapping
from pyopt.ir.shaped import DYNAMIC


@implements(linalg.StructuredOp)
class _Structured(Trapping[linalg.StructuredOp]):
    def may_trap(self) -> bool:
        op = self.subject
        if not any(DYNAMIC in linalg.shape_of(value) for value in op.operands):
            return False
        # With one tensor seen through one permutation, as in a fill, there is nothing to disagree with.
        views = {(value, map) for value, map in zip(op.operands, op.maps, strict=True) if map.results}
        return len(views) > 1 or not all(map.is_permutation for _, map in views)


@implements(linalg.Pack)
class _Pack(Trapping[linalg.Pack]):
    def may_trap(self) -> bool:
        # Padding makes up for any size of a tiled dimension.
        op = self.subject
        untiled = [(position, dim) for position, dim in enumerate(op.outer_order) if dim not in op.inner_dims_pos]
        source, dest = linalg.shape_of(op.source), linalg.shape_of(op.dest)
        return any(DYNAMIC in (dest[position], source[dim]) for position, dim in untiled)
