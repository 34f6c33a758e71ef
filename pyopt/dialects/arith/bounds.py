"""The bounds of the indices that arith ops compute."""

from __future__ import annotations

from pyopt.analysis.presburger.rows import ONE, added, floor_divided, is_constant, scaled
from pyopt.analysis.value_bounds import Bounded, Facts
from pyopt.dialects import arith
from pyopt.interfaces.attached import implements
from pyopt.ir.core import Value


@implements(arith.AddI, arith.SubI, arith.MulI, arith.FloorDivSI)
class _Linear(Bounded[arith.IntBinary]):
    def bound(self, value: Value, facts: Facts) -> None:
        op = self.subject
        lhs, rhs = facts.of(op.lhs), facts.of(op.rhs)
        if isinstance(op, arith.AddI | arith.SubI):
            facts.equal({value: 1}, added(lhs, rhs, 1 if isinstance(op, arith.AddI) else -1))
        elif isinstance(op, arith.MulI):
            for number, other in ((lhs, rhs), (rhs, lhs)):
                if is_constant(number):
                    facts.equal({value: 1}, scaled(other, number.get(ONE, 0)))
        elif is_constant(rhs) and rhs.get(ONE, 0) > 0:
            facts.equal({value: 1}, floor_divided(lhs, rhs[ONE]))


@implements(arith.MinSI, arith.MaxSI)
class _Extremum(Bounded[arith.IntBinary]):
    def bound(self, value: Value, facts: Facts) -> None:
        for row in map(facts.of, self.subject.operands):
            facts.at_most(*(({value: 1}, row) if isinstance(self.subject, arith.MinSI) else (row, {value: 1})))


@implements(arith.Select)
class _Choice(Bounded[arith.Select]):
    def bound(self, value: Value, facts: Facts) -> None:
        first, second = map(facts.of, self.subject.operands[1:])
        for low, high in ((first, second), (second, first)):
            if facts.proves_at_most(low, high):
                facts.at_most(low, {value: 1})
                facts.at_most({value: 1}, high)
