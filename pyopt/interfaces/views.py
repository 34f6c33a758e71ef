"""Ops that give another view of the same memory."""

from __future__ import annotations

from pyopt.ir.core import Op, Value


class ViewLike(Op):
    """An op whose first result refers to the memory of one of its operands."""

    @property
    def view_source(self) -> Value:
        return self.operands[0]


def behind_views(value: Value) -> Value:
    """The value whose memory `value` refers to, through any number of views."""
    while isinstance(value.op, ViewLike):
        value = value.op.view_source
    return value
