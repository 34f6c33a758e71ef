"""A bound on the ops that a pass may copy, so that a small input cannot ask for unbounded work."""

from __future__ import annotations

from pyopt.ir.core import Op

#: A pass may copy this many ops, and some more for each that it was given.
BASE_ALLOWANCE, ALLOWANCE_PER_OP = 200_000, 10


class CopyBudget:
    def __init__(self, root: Op, advice: str) -> None:
        self._limit = BASE_ALLOWANCE + ALLOWANCE_PER_OP * len(root.walk())
        self._spent = 0
        self._advice = advice

    def spend(self, count: int, culprit: Op, action: str) -> None:
        """Call it before copying `count` ops. Past the limit, it is an error at `culprit`."""
        self._spent += count
        if self._spent > self._limit:
            limit = f"the limit is {BASE_ALLOWANCE}, plus {ALLOWANCE_PER_OP} for each op of the input"
            raise culprit.plain_error(f"{action} would copy too many ops: {limit}").hint(self._advice)
