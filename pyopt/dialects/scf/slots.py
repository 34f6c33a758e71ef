"""How `--mem2reg=through-regions` takes a slot's value through conditionals and loops."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import scf
from pyopt.interfaces.attached import implements
from pyopt.interfaces.slots import Carrier
from pyopt.ir.core import Block, Op, OpResult, Value

Through = Callable[[Block, Value], Value]


def _pass(op: Op, value: Value) -> None:
    op.set_operands((*op.operands, value))


def _add_result(op: Op, like: Value) -> Value:
    result = OpResult(like.type, op, len(op.results))
    op.results = (*op.results, result)
    return result


@implements(scf.If, scf.IndexSwitch)
class _Choice(Carrier[Op]):
    def carry(self, value: Value, through: Through) -> Value:
        op = self.subject
        for region in op.regions:
            if region.is_empty:
                region.insert(Block()).insert(scf.Yield.create(loc=op.loc))
            _pass(region.entry.terminator, through(region.entry, value))
        return _add_result(op, value)


@implements(scf.For, scf.While)
class _Loop(Carrier[Op]):
    def carry(self, value: Value, through: Through) -> Value:
        op = self.subject
        _pass(op, value)
        for region in op.regions:
            _pass(region.entry.terminator, through(region.entry, region.entry.add_argument(value.type, op.loc)))
        return _add_result(op, value)
