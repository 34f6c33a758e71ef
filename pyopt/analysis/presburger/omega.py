"""Exact elimination of integer variables, by Pugh's Omega test (Supercomputing 1991).

Eliminating some variables from a conjunction leaves a union of conjunctions over the others, in which a stride shows
as a `Quotient`. A variable with few values is tried at each instead. Eliminating all of them leaves something just if
the conjunction has a solution.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pyopt.analysis.presburger.rows import (
    ONE,
    Row,
    UndecidedError,
    Variable,
    added,
    floor_divided,
    is_constant,
    reduced,
    scaled,
    shifted,
    stride_of,
    strongest,
    substituted,
    without,
)

#: One question may look at this many rows in all.
BUDGET = 100_000
_ROUNDS = 4


class Conjunction(NamedTuple):
    """Each equality is zero, and each inequality at least zero."""

    equalities: Sequence[Row]
    inequalities: Sequence[Row]


class Eliminator:
    """It has one budget for all that it is asked."""

    def __init__(self) -> None:
        self._budget = BUDGET

    def spend(self, rows: int) -> None:
        self._budget -= rows
        if self._budget < 0:
            raise UndecidedError

    def has_solution(self, problem: Conjunction) -> bool:
        variables = {variable for rows in problem for row in rows for variable in row} - {ONE}
        return next(self.pieces(problem, variables), None) is not None

    def pieces(self, problem: Conjunction, hidden: Collection[Variable]) -> Iterator[Conjunction]:
        """Conjunctions without `hidden`, whose union is where some values of those satisfy `problem`."""
        while current := self._normalized(problem):
            equalities, inequalities = current
            if equality := next((row for row in equalities if any(each in hidden for each in row)), None):
                problem = _solved(current, equality, hidden)
                continue
            candidates = dict.fromkeys(each for row in inequalities for each in row if each in hidden)
            if not candidates:
                yield current
                return
            variable = min(candidates, key=lambda each: _cost(inequalities, each))
            if _is_exact(inequalities, variable):
                problem = self._shadow(current, variable, dark=False)
                continue
            narrowest, values = _narrowest(inequalities, candidates)
            if values is not None and len(values) <= _cost(inequalities, variable)[0] + 1:
                for value in values:
                    yield from self.pieces(
                        Conjunction([shifted({narrowest: 1}, -value), *equalities], inequalities), hidden
                    )
                return
            yield from self.pieces(self._shadow(current, variable, dark=True), hidden)
            if self.has_solution(self._shadow(current, variable, dark=False)):
                for splinter in _splinters(inequalities, variable):
                    yield from self.pieces(Conjunction([splinter, *equalities], inequalities), hidden)
            return

    def _normalized(self, problem: Conjunction) -> Conjunction | None:
        """None if one row, or two opposite ones, cannot hold. Opposite rows that meet become an equality."""
        self.spend(1 + len(problem.equalities) + len(problem.inequalities))
        equalities = [reduced(row) for row in problem.equalities if row]
        if any(stride_of(row) != 1 for row in equalities):
            return None
        inequalities = strongest(problem.inequalities)
        if any(map(is_constant, inequalities)):
            return None
        by_slope: dict[frozenset[tuple[Variable, int]], Row] = {}
        for row in inequalities:
            slope = without(row, ONE)
            opposite = frozenset(scaled(slope, -1).items())
            gap = row.get(ONE, 0) + by_slope[opposite].get(ONE, 0) if opposite in by_slope else None
            if gap is not None and gap < 0:
                return None
            if gap == 0:
                equalities.append(by_slope.pop(opposite))
            else:
                by_slope[frozenset(slope.items())] = row
        return Conjunction(equalities, list(by_slope.values()))

    def _shadow(self, problem: Conjunction, variable: Variable, *, dark: bool) -> Conjunction:
        """Where each lower bound is below each upper one; if `dark`, so far below that an integer lies between."""
        lowers, uppers = _bounds(problem.inequalities, variable)
        self.spend(len(lowers) * len(uppers))
        rows = [row for row in problem.inequalities if variable not in row]
        for lower in lowers:
            for upper in uppers:
                a, b = lower[variable], -upper[variable]
                row = added(scaled(lower, b), upper, a)
                rows.append(shifted(row, -(a - 1) * (b - 1)) if dark else row)
        return Conjunction(problem.equalities, rows)


def _solved(problem: Conjunction, equality: Row, hidden: Collection[Variable]) -> Conjunction:
    """One step towards solving `equality`: a variable goes, or its coefficients shrink as in Euclid's algorithm."""
    unknowns = [each for each in equality if each in hidden]
    variable = min(unknowns, key=lambda each: abs(equality[each]))
    if equality[variable] < 0:
        equality = scaled(equality, -1)
    factor = equality[variable]
    if factor == 1 or len(unknowns) == 1:
        replacement = floor_divided(scaled(without(equality, variable), -1), factor)
    else:
        multiples = {each: equality[each] // factor for each in unknowns if each != variable}
        replacement = added({variable: 1}, multiples, -1)
    return Conjunction(*[[substituted(row, variable, replacement) for row in rows] for rows in problem])


def _bounds(inequalities: Sequence[Row], variable: Variable) -> tuple[list[Row], list[Row]]:
    mentioning = [row for row in inequalities if variable in row]
    return [row for row in mentioning if row[variable] > 0], [row for row in mentioning if row[variable] < 0]


def _is_exact(inequalities: Sequence[Row], variable: Variable) -> bool:
    return any(all(abs(row[variable]) == 1 for row in side) for side in _bounds(inequalities, variable))


def _cost(inequalities: Sequence[Row], variable: Variable) -> tuple[int, int]:
    lowers, uppers = _bounds(inequalities, variable)
    spread = min(sum(abs(row[variable]) - 1 for row in side) for side in (lowers, uppers))
    return spread, len(lowers) * len(uppers)


def _narrowest(inequalities: Sequence[Row], candidates: Collection[Variable]) -> tuple[Variable, range | None]:
    """The candidate with the fewest values that passing bounds from row to row leaves it, and those values."""
    # The greatest value of each variable, with a sign of 1, and of its negation, with -1.
    greatest: dict[tuple[Variable, int], int] = {}
    for row in list(inequalities) * _ROUNDS:
        terms = [(each, 1 if factor > 0 else -1, abs(factor)) for each, factor in row.items() if each is not ONE]
        for variable, sign, size in terms:
            others = [(each, own_sign, own_size) for each, own_sign, own_size in terms if each != variable]
            if all((each, own_sign) in greatest for each, own_sign, _ in others):
                reach = row.get(ONE, 0) + sum(
                    greatest[each, own_sign] * own_size for each, own_sign, own_size in others
                )
                greatest[variable, -sign] = min(reach // size, greatest.get((variable, -sign), reach // size))
    bounded = [each for each in candidates if (each, 1) in greatest and (each, -1) in greatest]
    if not bounded:
        return None, None
    best = min(bounded, key=lambda each: greatest[each, 1] + greatest[each, -1])
    return best, range(-greatest[best, -1], min(greatest[best, 1] + 1, BUDGET - greatest[best, -1]))


def _splinters(inequalities: Sequence[Row], variable: Variable) -> Iterator[Row]:
    """A solution outside the dark shadow lies close to one of the bounds on either side."""
    near, far = sorted(_bounds(inequalities, variable), key=lambda side: sum(abs(row[variable]) for row in side))
    steepest = max(abs(row[variable]) for row in far)
    for row in near:
        factor = abs(row[variable])
        for distance in range((steepest * factor - steepest - factor) // steepest + 1):
            yield shifted(row, -distance)
