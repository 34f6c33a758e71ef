"""The bounds of the values that affine ops define."""

from __future__ import annotations

import math

from pyopt.analysis.presburger.rows import Row, added, floor_divided, shifted
from pyopt.analysis.value_bounds import Bounded, Facts
from pyopt.dialects.affine.control import For
from pyopt.dialects.affine.indexing import DelinearizeIndex, LinearizeIndex, MapApplication, Max, Min
from pyopt.interfaces.attached import implements
from pyopt.ir.core import Value


@implements(MapApplication)
class _Application(Bounded[MapApplication]):
    def bound(self, value: Value, facts: Facts) -> None:
        op = self.subject
        for row in facts.of_map(op.map, op.inputs):
            is_only = len(op.map.results) == 1
            if is_only or isinstance(op, Min):
                facts.at_most({value: 1}, row)
            if is_only or isinstance(op, Max):
                facts.at_most(row, {value: 1})


@implements(For)
class _Loop(Bounded[For]):
    def bound(self, value: Value, facts: Facts) -> None:
        if value is self.subject.induction_variable:
            for row in facts.of_map(*self.subject.lower_bound):
                facts.at_most(row, {value: 1})
            for row in facts.of_map(*self.subject.upper_bound):
                facts.at_most({value: 1}, shifted(row, -1))


@implements(DelinearizeIndex)
class _Digits(Bounded[DelinearizeIndex]):
    def bound(self, value: Value, facts: Facts) -> None:
        op = self.subject
        position = op.results.index(value)
        if (size := op.padded_basis[position]) is not None:
            facts.at_most({value: 1}, shifted(facts.of(size), -1))
        if position:
            facts.at_most({}, {value: 1})
        sizes = [each for each in op.inner_basis if isinstance(each, int)]
        if len(sizes) == len(op.inner_basis):
            rest = facts.of(op.linear_index)
            if position:
                period = math.prod(sizes[position - 1 :])
                rest = added(rest, floor_divided(rest, period), -period)
            facts.equal({value: 1}, floor_divided(rest, math.prod(sizes[position:])))


@implements(LinearizeIndex)
class _Index(Bounded[LinearizeIndex]):
    def bound(self, value: Value, facts: Facts) -> None:
        op = self.subject
        sizes = [each for each in op.inner_basis if isinstance(each, int)]
        if len(sizes) == len(op.inner_basis):
            total: Row = {}
            for position, digit in enumerate(op.digits):
                total = added(total, facts.of(digit), math.prod(sizes[position:]))
            facts.equal({value: 1}, total)
