"""The tensor ops that may reach outside a tensor, or give it a shape that it does not have."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.interfaces.attached import implements
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.traps import Trapping
from pyopt.ir.core import Op
from pyopt.ir.shaped import DYNAMIC


def _is_within(extent: int, offset: Mixed, size: Mixed = 1, stride: Mixed = 1) -> bool:
    first, count, step = map(known_integer, (offset, size, stride))
    if first is None or count is None or step is None or extent == DYNAMIC:
        return False
    return 0 <= first < extent and 0 <= first + (count - 1) * step < extent


@implements(tensor.Extract, tensor.Insert)
class _Element(Trapping[tensor.Extract | tensor.Insert]):
    def may_trap(self) -> bool:
        op = self.subject
        whole = op.tensor if isinstance(op, tensor.Extract) else op.dest
        return not all(map(_is_within, tensor.type_of(whole).shape, op.indices))


@implements(tensor.TensorSlice)
class _Slice(Trapping[tensor.TensorSlice]):
    def may_trap(self) -> bool:
        return not all(map(_is_within, tensor.type_of(self.subject.whole).shape, *self.subject.slice))


@implements(tensor.Cast)
class _Cast(Trapping[tensor.Cast]):
    def may_trap(self) -> bool:
        return not (self.subject.only_forgets or self.subject.source.type is self.subject.result.type)


@implements(tensor.ExpandShape, tensor.Concat, tensor.Pad, tensor.Splat, tensor.Generate)
class _OfGivenSizes(Trapping[Op]):
    def may_trap(self) -> bool:
        return any(DYNAMIC in tensor.type_of(result).shape for result in self.subject.results)


@implements(tensor.Gather, tensor.Scatter, tensor.Reshape)
class _ByContents(Trapping[Op]): ...
