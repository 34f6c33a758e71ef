"""The sizes of a structured op's results."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.dialects.tensor.results import OfDestination
from pyopt.dialects.tensor.sizes import size_of, sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.shapes import ResultSizes
from pyopt.ir.core import OpResult
from pyopt.rewrite.builder import Builder

implements(linalg.Relayout)(OfDestination)


@implements(linalg.Softmax)
class _OfInput(ResultSizes[linalg.Softmax]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        return sizes_of(b, self.subject.input)


@implements(linalg.StructuredOp)
class _OfLoops(ResultSizes[linalg.StructuredOp]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        """From the inputs, where they give the size of a loop."""
        op = self.subject
        operand_sizes = [sizes_of(b, value) if linalg.shape_of(value) else [] for value in op.operands]
        sources = op.loop_sources()
        sizes = []
        for dim, loop in enumerate(op.destination_maps[result.index].dim_positions):
            source = None if loop is None else sources[loop]
            if source and source[0] < op.input_count:
                position, operand_dim = source
                sizes.append(operand_sizes[position][operand_dim])
            else:
                sizes.append(size_of(b, op.destination_of(result), dim))
        return sizes
