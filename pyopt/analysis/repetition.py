"""Which ops may run more than once in one call of their function."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.control_flow import LoopLike
from pyopt.ir.core import Block, Op, Region
from pyopt.support.graphs import nodes_on_cycles


class Repetition:
    """The answers last until branches change."""

    def __init__(self) -> None:
        self._cycles: dict[Region, set[Block]] = {}

    def loops_around(self, op: Op) -> Iterator[LoopLike | Block]:
        """Innermost first: each loop op around it, and each block around it to which branches lead back."""
        while (block := op.block) and (region := block.region) and region.op:
            if block.uses:
                if region not in self._cycles:
                    self._cycles[region] = nodes_on_cycles({each: each.successors for each in region})
                if block in self._cycles[region]:
                    yield block
            op = region.op
            if isinstance(op, FunctionLike):
                return
            if isinstance(op, LoopLike):
                yield op
