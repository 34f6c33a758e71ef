"""What the inliner asks of a dialect."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.ir import registry
from pyopt.ir.core import Block, Op, Value


class InliningPolicy:
    """This one lets any op be inlined into any region, and inlines no call of its own dialect.

    A dialect that wants otherwise has a module `inlining` with a `POLICY`.
    """

    def can_inline_call(self, call: CallLike, callee: FunctionLike) -> bool:
        """Asked of the call's dialect."""
        return False

    def can_inline_into(self, call: CallLike, callee: FunctionLike) -> bool:
        """Asked of the dialect of the op around the call."""
        return True

    def can_inline_op(self, op: Op, call: CallLike) -> bool:
        """Asked of the dialect of each op of the callee."""
        return True

    def jump(self, destination: Block, values: Sequence[Value]) -> Op:
        """The branch that takes the place of a return; asked of the call's dialect."""
        raise NotImplementedError

    def adapt(self, call: CallLike, body: Sequence[Block]) -> None:
        """Change the callee's blocks once they stand in the caller; asked of the call's dialect."""


def inlining_policy(op: Op) -> InliningPolicy | None:
    """None for an unregistered op, about which nothing can be assumed."""
    return _policy_of(op.dialect) if op.registered else None


@cache
def _policy_of(dialect: str) -> InliningPolicy:
    module = registry.optional_module(dialect, "inlining")
    policy: InliningPolicy = module.POLICY if module else InliningPolicy()
    return policy
