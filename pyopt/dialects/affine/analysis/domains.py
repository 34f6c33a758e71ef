"""The iterations in which an op runs, as a system whose variables are the values of the IR."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pyopt.analysis.presburger.expressions import rows_of
from pyopt.analysis.presburger.rows import Row, UndecidedError, added, difference, floor_divided, shifted, violated
from pyopt.analysis.presburger.system import System
from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.loops import enclosing_ops, induction_variables, loop_of
from pyopt.dialects.affine.compose import compose
from pyopt.ir.affine.map import AffineFunction, AffineMap
from pyopt.ir.core import Op, Value


class Domain(System):
    """Induction variables are dimensions, and other values symbols.

    A bound or condition that is not linear is left out, so that it holds more points than it should; it is then no
    longer `is_exact`.
    """

    is_exact = True

    @staticmethod
    def like(system: System) -> Domain:
        domain = Domain()
        vars(domain).update(vars(system))
        return domain

    def rows(self, function: AffineFunction, inputs: Sequence[Value]) -> list[Row]:
        """Its results, with the `affine.apply` ops behind `inputs` absorbed. Their loops join the domain."""
        map, values = AffineMap(function.dim_count, function.symbol_count, function.results), inputs
        if inputs:
            map, values = compose(map, inputs)
        self.add_values(values)
        return rows_of(map, values)

    def add_values(self, values: Iterable[Value]) -> None:
        for value in values:
            if value in self.dims or value in self.symbols:
                continue
            (self.dims if loop_of(value) else self.symbols).append(value)
            self.add_range(value)

    def add_range(self, variable: Value) -> None:
        """The bounds and step of the loop whose induction variable it is, if it is one."""
        loop = loop_of(variable)
        if isinstance(loop, affine.For):
            self.add_bounds(variable, loop.lower_bound, loop.upper_bound, loop.step)
        elif loop:
            position = loop.induction_variables.index(variable)
            self.add_bounds(variable, loop.lower_bounds[position], loop.upper_bounds[position], loop.steps[position])

    def add_bounds(self, variable: Value, lower: affine.Bound, upper: affine.Bound, step: int) -> None:
        starts, ends = self._linear_rows(*lower), self._linear_rows(*upper)
        if step != 1 and len(starts) == len(lower.map.results) == 1:
            distance = difference({variable: 1}, starts[0])
            self.require_zero(added(distance, floor_divided(distance, step), -step))
        elif step != 1:
            self.is_exact = False
        for start in starts:
            self.require_nonnegative(difference({variable: 1}, start))
        for end in ends:
            self.require_nonnegative(shifted(difference(end, {variable: 1}), -1))

    def _linear_rows(self, function: AffineFunction, inputs: Sequence[Value]) -> list[Row]:
        with suppress(UndecidedError):
            return self.rows(function, inputs)
        self.is_exact = False
        return []

    def add_condition(self, condition: affine.If, *, holds: bool) -> None:
        set = condition.condition
        rows = self._linear_rows(set, condition.inputs)
        if holds:
            for row, is_equality in zip(rows, set.equalities, strict=False):
                (self.require_zero if is_equality else self.require_nonnegative)(row)
        elif rows and set.equalities == (False,):
            self.require_nonnegative(violated(rows[0]))
        else:
            self.is_exact = False


def domain_of(op: Op) -> Domain:
    """Its dimensions are the induction variables around `op`, outermost first."""
    domain = Domain(induction_variables(op))
    around = enclosing_ops(op)
    for outer, inner in zip(around, [*around[1:], op], strict=False):
        if isinstance(outer, affine.For | affine.Parallel):
            for variable in outer.induction_variables:
                domain.add_range(variable)
        elif isinstance(outer, affine.If):
            domain.add_condition(outer, holds=inner.region is outer.then_region)
        else:
            domain.is_exact = False
    return domain


def domain_of_loops(loops: Sequence[affine.For]) -> Domain:
    """Its dimensions are the variables of `loops`, then any others that their bounds mention."""
    domain = Domain([loop.induction_variable for loop in loops])
    for loop in loops:
        domain.add_range(loop.induction_variable)
    return domain
