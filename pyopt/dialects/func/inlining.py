"""How calls of func are inlined."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import cf
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.inlining import InliningPolicy
from pyopt.ir.core import Block, Op, Value


class _FuncPolicy(InliningPolicy):
    def can_inline_call(self, call: CallLike, callee: FunctionLike) -> bool:
        return not (call.get_attribute("no_inline") or callee.get_attribute("no_inline"))

    def jump(self, destination: Block, values: Sequence[Value]) -> Op:
        return cf.Br(destination, values)


POLICY = _FuncPolicy()
