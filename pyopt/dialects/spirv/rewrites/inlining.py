"""How calls of spirv are inlined."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import spirv
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import CallLike
from pyopt.interfaces.inlining import InlinableCall, InliningLimits
from pyopt.ir.core import Block, Op
from pyopt.ir.values import Value


@implements(spirv.FunctionCall)
class _Call(InlinableCall[spirv.FunctionCall]):
    def jump(self, destination: Block, values: Sequence[Value]) -> Op:
        return spirv.Branch(destination, values)


@implements(spirv.Selection, spirv.Loop)
class _Construct(InliningLimits[spirv.Construct]):
    def can_move_to(self, call: CallLike) -> bool:
        """A return from inside would have to branch out of its region."""
        return not any(isinstance(op, spirv.Return | spirv.ReturnValue) for op in self.subject.walk())


@implements(spirv.Kill)
class _Kill(InliningLimits[spirv.Kill]):
    def can_move_to(self, call: CallLike) -> bool:
        """It may not stand in the continuing block of a loop."""
        return False
