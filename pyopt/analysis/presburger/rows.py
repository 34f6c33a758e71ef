"""Linear forms over integer variables. A row is never changed once it is made."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

Variable = Hashable
#: The coefficient of each variable that occurs. That of `ONE` is the constant.
Row = Mapping[Variable, int]
ONE: Variable = None


class UndecidedError(Exception):
    """A question is not linear, or its answer costs more than the budget."""


class Quotient(NamedTuple):
    """A variable that equals `dividend floordiv divisor`."""

    terms: frozenset[tuple[Variable, int]]
    divisor: int

    @property
    def dividend(self) -> Row:
        return dict(self.terms)

    def definition(self) -> list[Row]:
        """The two inequalities that leave it one value."""
        remainder = added(self.dividend, {self: -self.divisor})
        return [remainder, shifted(scaled(remainder, -1), self.divisor - 1)]


def floor_divided(row: Row, divisor: int) -> Row:
    common = math.gcd(divisor, *row.values())
    dividend = {variable: factor // common for variable, factor in row.items()}
    return dividend if common == divisor else {Quotient(frozenset(dividend.items()), divisor // common): 1}


def scaled(row: Row, factor: int) -> Row:
    return {variable: own * factor for variable, own in row.items()} if factor else {}


def added(first: Row, second: Row, factor: int = 1) -> Row:
    """first + second * factor"""
    total = dict(first)
    for variable, own in second.items():
        if value := total.get(variable, 0) + own * factor:
            total[variable] = value
        else:
            total.pop(variable, None)
    return total


def difference(first: Row, second: Row) -> Row:
    return added(first, second, -1)


def shifted(row: Row, amount: int) -> Row:
    return added(row, {ONE: amount})


def without(row: Row, variable: Variable) -> Row:
    return {other: factor for other, factor in row.items() if other != variable}


def violated(inequality: Row) -> Row:
    """The inequality that holds just where this one does not."""
    return shifted(scaled(inequality, -1), -1)


def is_constant(row: Row) -> bool:
    return len(row) == (ONE in row)


def stride_of(row: Row) -> int:
    """The greatest common divisor of its coefficients, without the constant."""
    return math.gcd(*[factor for variable, factor in row.items() if variable is not ONE])


def tightened(inequality: Row) -> Row:
    """2x - 1 >= 0  ->  x - 1 >= 0"""
    stride = stride_of(inequality)
    if stride < 2:
        return inequality
    return {variable: factor // stride for variable, factor in inequality.items() if factor // stride}


def reduced(row: Row) -> Row:
    common = math.gcd(*row.values())
    return row if common < 2 else {variable: factor // common for variable, factor in row.items()}


def cancelled(row: Row, pivot: Row, variable: Variable) -> Row:
    """A positive multiple of `row`, plus the multiple of `pivot` that takes `variable` out of it."""
    if variable not in row:
        return row
    multiple = math.lcm(row[variable], pivot[variable])
    factor = multiple // abs(row[variable])
    return added(scaled(row, factor), pivot, -row[variable] * factor // pivot[variable])


def substituted(row: Row, variable: Variable, replacement: Row) -> Row:
    return added(without(row, variable), replacement, row[variable]) if variable in row else row


def renamed_variable(variable: Variable, names: Mapping[Variable, Variable]) -> Variable:
    if variable in names:
        return names[variable]
    if isinstance(variable, Quotient):
        return Quotient(frozenset(renamed(variable.dividend, names).items()), variable.divisor)
    return variable


def renamed(row: Row, names: Mapping[Variable, Variable]) -> Row:
    total: dict[Variable, int] = {}
    for variable, factor in row.items():
        name = renamed_variable(variable, names)
        total[name] = total.get(name, 0) + factor
    return {variable: factor for variable, factor in total.items() if factor}


def variables_in(rows: Iterable[Row]) -> list[Variable]:
    """All that occur, each after those in its dividend."""
    found: dict[Variable, None] = {}
    for row in rows:
        for variable in row:
            if variable not in found:
                if isinstance(variable, Quotient):
                    found.update(dict.fromkeys(variables_in([variable.dividend])))
                found[variable] = None
    found.pop(ONE, None)
    return list(found)


def strongest(inequalities: Iterable[Row]) -> list[Row]:
    """Without those that always hold, and with only the tightest of those that differ in their constant."""
    best: dict[frozenset[tuple[Variable, int]], Row] = {}
    for row in map(tightened, inequalities):
        constant = row.get(ONE, 0)
        if constant >= 0 and is_constant(row):
            continue
        slope = frozenset(row.items() - {(ONE, constant)})
        if slope not in best or constant < best[slope].get(ONE, 0):
            best.pop(slope, None)
            best[slope] = row
    return list(best.values())
