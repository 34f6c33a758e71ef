"""The sizes of results, in terms of operands."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor, tosa
from pyopt.dialects.arith.indices import index_value
from pyopt.dialects.tosa.shapes import sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.shapes import ResultSizes
from pyopt.ir.core import OpResult, Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.rewrite.builder import Builder


@implements(tosa.Transpose)
class _Permuted(ResultSizes[tosa.Transpose]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        op = self.subject
        shape = sizes_of(op.input, len(op.perms))
        return [
            b.emit(tensor.Dim(op.input, index_value(b, axis))) if shape[axis] == DYNAMIC else shape[axis]
            for axis in op.perms
        ]

    def copied_from(self, result: OpResult, dim: int) -> tuple[Value, int]:
        return self.subject.input, self.subject.perms[dim]
