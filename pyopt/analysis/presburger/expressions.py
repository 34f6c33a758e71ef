"""From affine expressions to rows, and from the rows of a system back to expressions."""

from __future__ import annotations

import math
from collections.abc import Sequence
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
    strongest,
    without,
)
from pyopt.analysis.presburger.shadows import constant_bounds, lower_rows, remove_implied, upper_rows
from pyopt.analysis.presburger.system import System
from pyopt.ir.affine.expr import (
    AffineAdd,
    AffineBinary,
    AffineCeilDiv,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMod,
    AffineMul,
    AffineSymbol,
)
from pyopt.ir.affine.map import AffineFunction, IntegerSet, affine_dims, affine_symbols
from pyopt.ir.affine.simplify import ZERO, simplify


def rows_of(function: AffineFunction, inputs: Sequence[Variable]) -> list[Row]:
    """One for each result. A product of inputs, or a division by one, raises `UndecidedError`."""

    def flatten(expr: AffineExpr) -> Row:
        if isinstance(expr, AffineDim | AffineSymbol):
            return {inputs[expr.position + expr.is_symbolic * function.dim_count]: 1}
        if not isinstance(expr, AffineBinary):
            return shifted({}, expr.constant or 0)
        lhs, rhs = flatten(expr.lhs), flatten(expr.rhs)
        if isinstance(expr, AffineAdd):
            return added(lhs, rhs)
        number = rhs.get(ONE, 0)
        if not is_constant(rhs) or (number < 1 and not isinstance(expr, AffineMul)):
            raise UndecidedError
        if isinstance(expr, AffineMul):
            return scaled(lhs, number)
        if isinstance(expr, AffineMod):
            return added(lhs, floor_divided(lhs, number), -number)
        if isinstance(expr, AffineCeilDiv):
            common = math.gcd(number, *lhs.values())
            lhs = shifted(lhs, number - common)
        return floor_divided(lhs, number)

    return [flatten(result) for result in function.results]


class Limits(NamedTuple):
    """A variable is at least each of `lowers`, and below each of `uppers`."""

    lowers: tuple[AffineExpr, ...] = ()
    uppers: tuple[AffineExpr, ...] = ()

    @property
    def only_value(self) -> AffineExpr | None:
        is_point = len(self.lowers) == 1 and self.uppers == (self.lowers[0] + 1,)
        return self.lowers[0] if is_point else None


class Formulas:
    """Expressions for the variables of a system, over those chosen as the `dims` and `symbols` of a map."""

    def __init__(self, system: System, dims: Sequence[Variable], symbols: Sequence[Variable] = ()) -> None:
        self.system = system
        self._dims = dims
        inputs = (*affine_dims(len(dims)), *affine_symbols(len(symbols)))
        self.known: dict[Variable, AffineExpr] = dict(zip((*dims, *symbols), inputs, strict=True))

    def of(self, row: Row) -> AffineExpr | None:
        """None if it has a variable without an expression."""
        if any(each is not ONE and each not in self.known for each in row):
            return None
        terms = [self.known[each] * row[each] for each in self.system.variables if each in row]
        return sum(terms, start=ZERO + 0) + row.get(ONE, 0)

    def bound(self, row: Row, variable: Variable) -> AffineExpr | None:
        """The least value that a lower bound allows, or the first that an upper one excludes."""
        factor, rest = row[variable], without(row, variable)
        if (expr := self.of(scaled(rest, -1) if factor > 0 else rest)) is None:
            return None
        return (expr + (factor - 1)) // factor if factor > 0 else expr // -factor + 1

    def name_quotients(self) -> None:
        """Find an expression for each local that is the quotient of known variables."""
        for variable in self.system.locals:
            if expr := self._as_quotient(variable):
                self.known[variable] = expr

    def solve(self) -> None:
        """Find an expression for each variable that is a constant, remainder, quotient or sum of known ones."""
        self.system.equalities = [reduced(row) for row in self.system.equalities]
        pending = [each for each in self.system.variables if each not in self.known]
        bounds = {each: constant_bounds(self.system, each) for each in pending}
        count = -1
        while count != len(self.known):
            count = len(self.known)
            for variable in pending:
                if variable not in self.known and (expr := self._recognized(variable, *bounds[variable])):
                    self.known[variable] = expr

    def _recognized(self, variable: Variable, low: int | None, high: int | None) -> AffineExpr | None:
        if low is not None and low == high:
            return AffineConstant(low)
        remainder = self._as_remainder(variable, high + 1) if low == 0 and high and high > 0 else None
        return remainder or self._as_quotient(variable) or self._from_equality(variable)

    def _as_remainder(self, variable: Variable, modulus: int) -> AffineExpr | None:
        """n = r + modulus * q, with 0 <= r < modulus"""
        for row in self.system.equalities:
            if variable not in row or ONE in row:
                continue
            unit = abs(row[variable])
            rest = scaled(without(row, variable), -row[variable] // unit)
            quotients = [each for each, factor in rest.items() if factor % (modulus * unit) == 0]
            total = self.of({each: factor for each, factor in rest.items() if each not in quotients})
            if not (quotients and total and isinstance(dividend := simplify(total // unit), AffineDim)):
                continue
            if len(quotients) == 1 and abs(factor := rest[quotients[0]]) == modulus * unit:
                self.known.setdefault(quotients[0], dividend // modulus * (-1 if factor > 0 else 1))
            low, high = constant_bounds(self.system, self._dims[dividend.position])
            return (
                dividend if low is not None and low >= 0 and high is not None and high < modulus else dividend % modulus
            )
        return None

    def _as_quotient(self, variable: Variable) -> AffineExpr | None:
        """n - c < divisor * q <= n, with c at most divisor"""
        for upper in upper_rows(self.system, variable):
            for lower in lower_rows(self.system, variable):
                gap, divisor = added(lower, upper), lower[variable]
                if not (is_constant(gap) and 0 <= gap.get(ONE, 0) < divisor):
                    continue
                dividend = shifted(without(upper, variable), divisor - 1 - gap.get(ONE, 0))
                common = math.gcd(divisor, *without(dividend, ONE).values())
                if expr := self.of({each: factor // common for each, factor in dividend.items()}):
                    return expr // (divisor // common)
        return None

    def _from_equality(self, variable: Variable) -> AffineExpr | None:
        row = next((row for row in self.system.equalities if variable in row), None)
        if row is None or (rest := self.of(without(row, variable))) is None:
            return None
        return -rest // row[variable] if row[variable] > 0 else rest // -row[variable]

    def stated_limits(self, variable: Variable, system: System | None = None) -> Limits:
        """The bounds that rows set in terms of known variables alone."""
        system = system or self.system
        equalities = [scaled(row, 1 if row[variable] > 0 else -1) for row in system.equalities if variable in row]
        lowers = [*lower_rows(system, variable), *equalities]
        uppers = [*upper_rows(system, variable), *[scaled(row, -1) for row in equalities]]
        return Limits(*[tuple(filter(None, [self.bound(row, variable) for row in rows])) for rows in (lowers, uppers)])


def as_set(system: System) -> IntegerSet | None:
    """Without the rows that another plainly implies; None if one of its locals has no formula."""
    formulas = Formulas(system, system.dims, system.symbols)
    system.inequalities = strongest(system.inequalities)
    formulas.name_quotients()
    results = [formulas.of(row) for row in (*system.equalities, *system.inequalities)]
    if None in results:
        return None
    flags = (True,) * len(system.equalities) + (False,) * len(system.inequalities)
    return IntegerSet(len(system.dims), len(system.symbols), tuple(filter(None, results)) or (ZERO,), flags or (True,))


def limits_of(system: System, variables: Sequence[Variable], dims: Sequence[Variable]) -> list[Limits]:
    """Loop bounds for `variables`, in terms of `dims` and the system's symbols: one on each side where it can."""
    formulas, inputs_only = Formulas(system, dims, system.symbols), Formulas(system, dims, system.symbols)
    formulas.solve()
    lean = None
    found = []
    for variable in variables:
        if variable in formulas.known:
            value = simplify(formulas.known[variable])
            found.append(Limits((value,), (value + 1,)))
            continue
        if lean is None and not system.locals:
            remove_implied(lean := system.copy())
        lowers, uppers = inputs_only.stated_limits(variable, lean) if lean else Limits()
        low, high = constant_bounds(system, variable)
        if len(lowers) != 1 and low is not None:
            lowers = (AffineConstant(low),)
        if len(uppers) != 1 and high is not None:
            uppers = (AffineConstant(high + 1),)
        found.append(Limits(lowers, uppers))
    return found
