"""Which values may affect what the program does or returns."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cache

from pyopt.analysis.dataflow.reachability import Jump
from pyopt.analysis.dataflow.sparse import SparseBackward
from pyopt.interfaces.calls import FunctionLike
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.effects import is_effect_free, is_removable
from pyopt.ir.core import Block, Op, Value


class Liveness(SparseBackward[bool]):
    """The live values are those with a fact. All that is passed to a function is live, unless that is `changeable`."""

    def __init__(self, changeable: Collection[Op]) -> None:
        super().__init__()
        self._changeable = changeable
        self._is_effect_free = cache(is_effect_free)

    def is_live(self, value: Value) -> bool:
        return value in self.facts

    def matters(self, op: Op) -> bool:
        return any(map(self.is_live, op.results)) or not self._is_effect_free(op)

    def unknown(self, value: Value) -> bool:
        return True

    def join(self, known: bool, new: bool) -> bool:
        return True

    def follow(self, jump: Jump) -> None:
        super().follow(jump)
        owner = jump.end.parent if isinstance(jump.end, Block) and jump.end.is_entry else None
        if isinstance(owner, FunctionLike) and owner not in self._changeable:
            for operand in jump.operands:
                self.learn(operand, True)

    def transfer(self, op: Op, results: Sequence[bool | None]) -> Sequence[bool | None] | None:
        return None if any(results) or not is_removable(op) else [None] * len(op.operands)

    def steering(self, op: Op, operand: Value) -> bool | None:
        steered = op.parent if op.terminator and not op.successors else op
        return not isinstance(steered, RegionBranch) or self.matters(steered) or None

    def _dependents(self, value: Value) -> Iterable[Op]:
        exits = value.op.exits() if isinstance(value.op, RegionBranch) else []
        return [*super()._dependents(value), *exits]
