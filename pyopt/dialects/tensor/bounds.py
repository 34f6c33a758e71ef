"""The sizes of the tensors that ops make."""

from __future__ import annotations

from pyopt.analysis.presburger.rows import Row
from pyopt.analysis.value_bounds import Bounded, Facts
from pyopt.dialects import tensor
from pyopt.interfaces.attached import implements
from pyopt.interfaces.slices import without_dims
from pyopt.ir.core import Value
from pyopt.ir.shaped import ShapedType


@implements(tensor.Empty)
class _New(Bounded[tensor.Empty]):
    def size(self, value: Value, dim: int, facts: Facts) -> Row | None:
        return facts.of(self.subject.sizes[dim])


@implements(tensor.ExtractSlice)
class _Part(Bounded[tensor.ExtractSlice]):
    def size(self, value: Value, dim: int, facts: Facts) -> Row | None:
        return facts.of(without_dims(self.subject.sizes, self.subject.dropped_dims)[dim])


@implements(tensor.Cast)
class _Cast(Bounded[tensor.Cast]):
    def size(self, value: Value, dim: int, facts: Facts) -> Row | None:
        source = self.subject.source
        return facts.size(source, dim) if isinstance(source.type, ShapedType) else None
