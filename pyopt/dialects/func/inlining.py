"""How calls of func are inlined."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import cf
from pyopt.dialects.func.ops import CallOp
from pyopt.interfaces.attached import implements
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.inlining import InlinableCall
from pyopt.ir.core import Block, Op, Value


@implements("func", CallOp)
class _Call(InlinableCall[CallLike]):
    def can_inline(self, callee: FunctionLike) -> bool:
        return not (self.subject.get_attribute("no_inline") or callee.get_attribute("no_inline"))

    def jump(self, destination: Block, values: Sequence[Value]) -> Op:
        return cf.Br(destination, values)
