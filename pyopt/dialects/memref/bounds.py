"""The sizes of the memrefs that ops make."""

from __future__ import annotations

from pyopt.analysis.presburger.rows import Row
from pyopt.analysis.value_bounds import Bounded, Facts
from pyopt.dialects import memref
from pyopt.interfaces.attached import implements
from pyopt.ir.core import Value
from pyopt.ir.shaped import ShapedType


@implements(memref.Alloc, memref.Alloca)
class _New(Bounded[memref.Alloc | memref.Alloca]):
    def size(self, value: Value, dim: int, facts: Facts) -> Row | None:
        return facts.of(self.subject.sizes[dim])


@implements(memref.SubView)
class _Part(Bounded[memref.SubView]):
    def size(self, value: Value, dim: int, facts: Facts) -> Row | None:
        return facts.of(self.subject.result_sizes[dim])


@implements(memref.Cast)
class _Cast(Bounded[memref.Cast]):
    def size(self, value: Value, dim: int, facts: Facts) -> Row | None:
        source = self.subject.source
        return facts.size(source, dim) if isinstance(source.type, ShapedType) else None
