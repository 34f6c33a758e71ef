"""Ops that say whose memory their results refer to."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.core import Op, Value


class ViewLike(Op):
    """An op whose first result refers to the memory of one of its operands."""

    @property
    def view_source(self) -> Value:
        return self.operands[0]

    @property
    def keeps_elements_apart(self) -> bool:
        """Whether different subscripts of the view stand for different subscripts of its source."""
        return False


class PassesOn(Op):
    """An op each of whose results is one of its operands, as with a select."""

    def sources_of(self, result_index: int) -> Sequence[Value]:
        raise NotImplementedError


class GlobalReference(Op):
    """An op whose result is the memory of a symbol, which no other symbol shares."""

    @property
    def referenced_global(self) -> str:
        raise NotImplementedError


def behind_views(value: Value) -> Value:
    """The value whose memory `value` refers to, through any number of views."""
    while isinstance(value.op, ViewLike):
        value = value.op.view_source
    return value
