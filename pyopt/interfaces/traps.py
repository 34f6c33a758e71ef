"""Ops that MLIR calls speculatable, although some operands make them fault."""

from __future__ import annotations

from pyopt.interfaces.attached import Interface, SubjectT, implementation_of
from pyopt.ir.core import Op


class Trapping(Interface[SubjectT]):
    """It stands apart from `Op.is_speculatable`, which also decides what is a valid affine symbol."""

    topic = "traps"

    def may_trap(self) -> bool:
        """Whether it may fault, or promise what is false, for all that its types and constant operands show."""
        return True


def may_trap(op: Op) -> bool:
    """Whether a speculatable op, or one inside it, should still run only where the program runs it."""
    return any((trapping := implementation_of(Trapping, inner)) and trapping.may_trap() for inner in op.walk())
