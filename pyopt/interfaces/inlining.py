"""What the inliner asks of a call, of the op around it, and of the ops of its callee."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.attached import Interface, SubjectT
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.ir.core import Block, CloneMap, Op, Value
from pyopt.ir.diagnostics import Diagnostic


class InlinableCall(Interface[SubjectT]):
    """A call that can give way to the body of its callee. Any other call stays."""

    topic = "inlining"

    def can_inline(self, callee: FunctionLike) -> bool:
        return True

    def jump(self, destination: Block, values: Sequence[Value]) -> Op:
        """The branch that takes the place of a return."""
        raise NotImplementedError

    def passed_values(self, callee: FunctionLike) -> Sequence[Value]:
        """What stands for the callee's arguments in the copy of its body. It may insert ops before the call."""
        assert isinstance(self.subject, CallLike)
        return self.subject.call_operands

    def annotate(self, callee: FunctionLike, copies: CloneMap) -> None:
        """Tell the copy, which is still exact, what is known of the call and of the callee's arguments."""

    def adapt(self, body: Sequence[Block]) -> None:
        """Change the callee's blocks once they stand in the caller."""


class InliningLimits(Interface[SubjectT]):
    """An op that may object to inlining. Any other registered op has no objection."""

    topic = "inlining"

    def can_host(self, call: CallLike, callee: FunctionLike) -> bool:
        """Asked of the op directly around the call."""
        return True

    def can_move_to(self, call: CallLike) -> bool:
        """Asked of each op of the callee."""
        return True

    def warning_for(self, call: CallLike) -> Diagnostic | None:
        """Asked of each op of a callee that is about to be inlined."""
        return None
