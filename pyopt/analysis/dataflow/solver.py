"""Runs analyses together with dead-code analysis, until none has work left."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from pyopt.analysis.dataflow.reachability import Jump, Reachability
from pyopt.interfaces.constants import constant_of
from pyopt.ir.core import Block, Op
from pyopt.rewrite.folding import Constants


class Analysis:
    """What the solver drives. Derive from one of the kinds in `sparse` and `dense`; an instance is solved once."""

    reachability: Reachability

    def __init__(self) -> None:
        self._pending: deque[Op] = deque()
        self._is_pending: set[Op] = set()

    def start(self, reachability: Reachability) -> None:
        self.reachability = reachability

    def reach(self, block: Block) -> None:
        """Called once for each block that may run."""

    def follow(self, jump: Jump) -> None:
        """Called once for each jump that may be taken."""

    def visit(self, op: Op) -> None:
        """Called for an op that may run, once it has been scheduled."""

    def constant_operands(self, op: Op) -> Constants | None:
        """What decides where control goes from `op`; None to wait until `reachability.reconsider` is called."""
        return [constant_of(value) for value in op.operands]

    def schedule(self, ops: Iterable[Op]) -> None:
        live = self.reachability.blocks
        for op in ops:
            if op not in self._is_pending and op.block in live:
                self._is_pending.add(op)
                self._pending.append(op)

    def settle(self) -> None:
        while self._pending:
            op = self._pending.popleft()
            self._is_pending.remove(op)
            self.visit(op)


def solve(root: Op, first: Analysis | None = None, *others: Analysis) -> Reachability:
    """Fill the analyses with facts about all that may run inside `root`. They hold until the IR changes.

    What `first` knows to be constant decides branches, as literal constants always do. The others follow in turn, so
    each may read the facts of those before it.
    """
    first = first or Analysis()
    reachability = Reachability(root, first)
    first.start(reachability)
    reachability.start()
    first.settle()
    while reachability.undecided:
        undecided, reachability.undecided = reachability.undecided, {}
        for op in undecided:
            if (constants := first.constant_operands(op)) is not None:
                reachability.decide(op, constants)
                first.settle()
    for analysis in others:
        analysis.start(reachability)
        for block in reachability.blocks:
            analysis.reach(block)
        for jump in reachability.jumps:
            analysis.follow(jump)
        analysis.settle()
    return reachability
