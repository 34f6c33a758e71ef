"""The sizes of a structured op's results."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.dialects.tensor.results import OfDestination
from pyopt.dialects.tensor.sizes import size_of, sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.shapes import ResultSizes
from pyopt.ir.core import OpResult, Value
from pyopt.rewrite.builder import Builder

implements(linalg.Relayout)(OfDestination)


@implements(linalg.Softmax)
class _OfInput(ResultSizes[linalg.Softmax]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        return sizes_of(b, self.subject.input)


@implements(linalg.StructuredOp)
class _OfLoops(ResultSizes[linalg.StructuredOp]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        op = self.subject
        # MLIR asks for every size of every operand first, which shows in the order of constants.
        asked = [sizes_of(b, value) if linalg.shape_of(value) else [] for value in op.operands]
        places = [self._place(result, dim) for dim in range(len(linalg.shape_of(result)))]
        return [
            asked[position][dim] if position < op.input_count else size_of(b, op.operands[position], dim)
            for position, dim in places
        ]

    def copied_from(self, result: OpResult, dim: int) -> tuple[Value, int]:
        position, dim = self._place(result, dim)
        return self.subject.operands[position], dim

    def _place(self, result: OpResult, dim: int) -> tuple[int, int]:
        """The position of an operand and its dimension: an input's, if that gives the size of the loop."""
        op = self.subject
        loop = op.destination_maps[result.index].dim_positions[dim]
        source = None if loop is None else op.loop_sources()[loop]
        return source if source and source[0] < op.input_count else (op.input_count + result.index, dim)
