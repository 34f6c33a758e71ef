"""Projections and bounds that stay one conjunction, by Gaussian and Fourier-Motzkin elimination.

They may gain points, but never lose any. Their rows come in the order that MLIR's do, since bounds are printed.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from pyopt.analysis.presburger.omega import BUDGET
from pyopt.analysis.presburger.rows import (
    ONE,
    Row,
    UndecidedError,
    Variable,
    added,
    cancelled,
    difference,
    is_constant,
    reduced,
    scaled,
    shifted,
    strongest,
    substituted,
    tightened,
    without,
)
from pyopt.analysis.presburger.system import System


def project_out(system: System, variables: Sequence[Variable]) -> None:
    remaining = [each for each in variables if not _substitute(system, each)]
    while remaining:
        variable = min(remaining, key=lambda each: len(lower_rows(system, each)) * len(upper_rows(system, each)))
        remaining.remove(variable)
        if not _substitute(system, variable):
            _combine_bounds(system, variable)


def _substitute(system: System, variable: Variable) -> bool:
    pivot = next((row for row in system.equalities if variable in row), None)
    if pivot is None and any(variable in row for row in system.inequalities):
        return False
    if pivot:
        others = [row for row in system.equalities if row is not pivot]
        system.equalities = [reduced(cancelled(row, pivot, variable)) for row in others]
        system.inequalities = [tightened(cancelled(tightened(row), pivot, variable)) for row in system.inequalities]
    system.remove_variable(variable)
    return True


def _combine_bounds(system: System, variable: Variable) -> None:
    system.inequalities = [tightened(row) for row in system.inequalities]
    lowers, uppers = lower_rows(system, variable), upper_rows(system, variable)
    if len(lowers) * len(uppers) > BUDGET // 100:
        raise UndecidedError
    combined = [cancelled(upper, lower, variable) for upper in uppers for lower in lowers]
    system.inequalities = strongest(combined + [row for row in system.inequalities if variable not in row])
    system.remove_variable(variable)


def lower_rows(system: System, variable: Variable) -> list[Row]:
    return [row for row in system.inequalities if row.get(variable, 0) > 0]


def upper_rows(system: System, variable: Variable) -> list[Row]:
    return [row for row in system.inequalities if row.get(variable, 0) < 0]


def constant_bounds(system: System, variable: Variable) -> tuple[int | None, int | None]:
    """Numbers that `variable` is never below, and never above."""
    alone = system.copy()
    variables = system.variables
    position = variables.index(variable)
    project_out(alone, variables[:position])
    project_out(alone, variables[position + 1 :])
    for row in alone.equalities:
        if variable in row:
            value = -row.get(ONE, 0) // row[variable]
            return value, value
    lowest = [-(row.get(ONE, 0) // row[variable]) for row in lower_rows(alone, variable)]
    highest = [row.get(ONE, 0) // -row[variable] for row in upper_rows(alone, variable)]
    return max(lowest, default=None), min(highest, default=None)


def exact_bounds(system: System, row: Row) -> tuple[int | None, int | None]:
    """The least and the greatest value of `row`; None where there is none."""
    if system.is_empty():
        return None, None
    value = object()
    low, high = constant_bounds(system.where(zero=[{**row, value: -1}]), value)
    least = None if low is None else _least(system, row, low)
    return least, None if high is None else -_least(system, scaled(row, -1), -high)


def _least(system: System, row: Row, start: int) -> int:
    """Given that it is never below `start`."""

    def exceeds(limit: int) -> bool:
        return system.implies(shifted(row, -limit - 1))

    end = next(start + 2**power - 1 for power in count() if not exceeds(start + 2**power - 1))
    while start < end:
        middle = (start + end) // 2
        start, end = (middle + 1, end) if exceeds(middle) else (start, middle)
    return start


def fold_constants(system: System, variables: Sequence[Variable]) -> None:
    """Remove each of `variables` that an equality sets to a number."""
    for variable in variables:
        row = next(
            (
                row
                for row in system.equalities
                if abs(row.get(variable, 0)) == 1 and is_constant(without(row, variable))
            ),
            None,
        )
        if row:
            value = scaled(without(row, variable), -row[variable])
            system.equalities = [substituted(each, variable, value) for each in system.equalities]
            system.inequalities = [substituted(each, variable, value) for each in system.inequalities]
            system.remove_variable(variable)


def remove_implied(system: System) -> None:
    """Remove each inequality that the others imply, the first ones first."""
    position = 0
    while position < len(system.inequalities):
        row = system.inequalities.pop(position)
        if not system.implies(row):
            system.inequalities.insert(position, row)
            position += 1


class Extent(NamedTuple):
    """A dimension takes at most `size` values, between the bounds that two inequalities set."""

    size: int
    lower: Row
    upper: Row


def extent_of(system: System, dim: Variable) -> Extent | None:
    """The closest pair of bounds that lie a constant apart, and mention no other dimension."""
    others = {*system.dims} - {dim}
    for row in system.equalities:
        if abs(row.get(dim, 0)) == 1 and others.isdisjoint(row):
            return Extent(1, scaled(row, row[dim]), scaled(row, -row[dim]))
    extents = [
        Extent(max(0, -(-(gap.get(ONE, 0) + 1) // lower[dim])), lower, upper)
        for upper in upper_rows(system, dim)
        for lower in lower_rows(system, dim)
        if others.isdisjoint(lower) and is_constant(gap := added(lower, upper))
    ]
    return min(extents, key=lambda extent: extent.size, default=None)


def bounding_box(first: System, second: System) -> System | None:
    """A box around two systems of the same dimensions, without locals; None if either has no constant extents."""
    box = System(first.dims, dict.fromkeys(first.symbols + second.symbols))
    for dim in first.dims:
        one, other = extent_of(first, dim), extent_of(second, dim)
        if one is None or other is None or one.lower[dim] != other.lower[dim]:
            return None
        for side, rows in enumerate([(one.lower, other.lower), (one.upper, other.upper)]):
            sign = -1 if side else 1
            if is_constant(difference(*rows)):
                box.inequalities.append(max(rows, key=lambda row: row.get(ONE, 0)))
                continue
            ends = [constant_bounds(system, dim)[side] for system in (first, second)]
            if None in ends:
                return None
            box.inequalities.append(added({dim: sign}, {ONE: max(-sign * (end or 0) for end in ends)}))
    box.equalities = [row for row in first.equalities if row in second.equalities]
    box.inequalities = strongest(box.inequalities + [row for row in first.inequalities if row in second.inequalities])
    return box
