"""The sizes of a newly allocated tensor."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import bufferization
from pyopt.dialects.tensor.results import OfDestination
from pyopt.dialects.tensor.sizes import sizes_of
from pyopt.interfaces.attached import implements
from pyopt.interfaces.mixed import Mixed
from pyopt.interfaces.shapes import ResultSizes
from pyopt.ir.core import OpResult
from pyopt.rewrite.builder import Builder

implements(bufferization.MaterializeInDestination)(OfDestination)


@implements(bufferization.AllocTensor)
class _Allocated(ResultSizes[bufferization.AllocTensor]):
    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        op = self.subject
        return sizes_of(b, op.copy) if op.copy else op.sizes
