"""Ops that can give the sizes of their results in terms of their operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.interfaces.attached import Interface, SubjectT
from pyopt.interfaces.mixed import Mixed
from pyopt.ir.core import OpResult, Value

if TYPE_CHECKING:
    from pyopt.rewrite.builder import Builder


class ResultSizes(Interface[SubjectT]):
    topic = "shapes"

    def sizes(self, result: OpResult, b: Builder) -> Sequence[Mixed]:
        """The size of each dimension, computed without using `result`."""
        raise NotImplementedError

    def copied_from(self, result: OpResult, dim: int) -> tuple[Value, int] | None:
        """The operand, and its dimension, whose size `sizes` simply passes on; if there is one."""
        return None
