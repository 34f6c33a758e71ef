"""A conjunction of linear constraints, and the exact questions about its integer points."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from pyopt.analysis.presburger.omega import Conjunction, Eliminator
from pyopt.analysis.presburger.rows import (
    ONE,
    Quotient,
    Row,
    Variable,
    renamed,
    renamed_variable,
    scaled,
    variables_in,
    violated,
)


class System:
    """The points of `dims`, for given `symbols`, at which some values of `locals` satisfy all rows.

    A relation is a system whose dimensions are those of both its sides. The order of variables and rows decides that
    of the terms in the bounds that are printed. A question that costs too much raises `UndecidedError`.
    """

    def __init__(self, dims: Iterable[Variable] = (), symbols: Iterable[Variable] = ()) -> None:
        self.dims, self.symbols = list(dims), list(symbols)
        self.locals: list[Variable] = []
        self.equalities: list[Row] = []
        self.inequalities: list[Row] = []

    @property
    def variables(self) -> list[Variable]:
        return self.dims + self.symbols + self.locals

    def copy(self) -> System:
        return self.renamed({})

    def renamed(self, names: Mapping[Variable, Variable]) -> System:
        new = System()
        for source, target in ((self.dims, new.dims), (self.symbols, new.symbols), (self.locals, new.locals)):
            target += dict.fromkeys([renamed_variable(each, names) for each in source]) if names else source
        for rows, copies in ((self.equalities, new.equalities), (self.inequalities, new.inequalities)):
            copies += [renamed(row, names) for row in rows] if names else rows
        return new

    def declare(self, row: Row) -> None:
        """Make a local of each new variable in `row`; a quotient comes with its definition."""
        known = set(self.variables)
        for variable in variables_in([row]):
            if variable not in known:
                self.locals.append(variable)
                if isinstance(variable, Quotient):
                    self.inequalities += variable.definition()

    def require_zero(self, row: Row) -> None:
        self.declare(row)
        self.equalities.append(row)

    def require_nonnegative(self, row: Row) -> None:
        self.declare(row)
        self.inequalities.append(row)

    def where(self, zero: Iterable[Row] = (), nonnegative: Iterable[Row] = ()) -> System:
        """A copy with more constraints."""
        new = self.copy()
        for row in zero:
            new.require_zero(row)
        for row in nonnegative:
            new.require_nonnegative(row)
        return new

    def __and__(self, other: System) -> System:
        """Variables of the same name are one, locals included."""
        new = System(dict.fromkeys(self.dims + other.dims))
        new.symbols = [each for each in dict.fromkeys(self.symbols + other.symbols) if each not in new.dims]
        named = {*new.dims, *new.symbols}
        new.locals = [each for each in dict.fromkeys(self.locals + other.locals) if each not in named]
        new.equalities = self.equalities + other.equalities
        new.inequalities = self.inequalities + other.inequalities
        return new

    def remove_variable(self, variable: Variable) -> None:
        """It must occur in no row."""
        for group in (self.dims, self.symbols, self.locals):
            if variable in group:
                group.remove(variable)

    def is_empty(self) -> bool:
        return not Eliminator().has_solution(Conjunction(self.equalities, self.inequalities))

    def implies(self, inequality: Row) -> bool:
        return self.where(nonnegative=[violated(inequality)]).is_empty()

    def projected(self, kept: Collection[Variable]) -> Iterator[System]:
        """Systems over `kept` whose union is exactly its shadow on those. Their only locals are quotients."""
        hidden = {each for each in self.variables if not _depends_only_on(each, kept)}
        for equalities, inequalities in Eliminator().pieces(Conjunction(self.equalities, self.inequalities), hidden):
            yield System(dict.fromkeys(kept)).where(equalities, inequalities)

    def is_covered_by(self, others: Iterable[System]) -> bool:
        """Whether each of its points extends to one of some other system, for the same symbols."""
        eliminator, known, remaining = Eliminator(), self.variables, [self]
        for other in others:
            for piece in other.projected([each for each in (*known, *other.symbols) if not isinstance(each, Quotient)]):
                parts = [part for each in remaining for part in _outside(each, piece)]
                remaining = [p for p in parts if eliminator.has_solution(Conjunction(p.equalities, p.inequalities))]
                if not remaining:
                    return True
        return all(each.is_empty() for each in remaining)


def _depends_only_on(variable: Variable, kept: Collection[Variable]) -> bool:
    if isinstance(variable, Quotient) and variable not in kept:
        return all(each is ONE or _depends_only_on(each, kept) for each in variable.dividend)
    return variable in kept


def _outside(system: System, other: System) -> Iterator[System]:
    """Disjoint systems that together hold its points outside `other`, whose locals must be quotients."""
    definitions = [row for each in other.locals if isinstance(each, Quotient) for row in each.definition()]
    halves: Sequence[Row] = [half for row in other.equalities for half in (row, scaled(row, -1))]
    for row in (*halves, *other.inequalities):
        if row not in definitions and row not in system.inequalities:
            yield system.where(nonnegative=[violated(row)])
            system = system.where(nonnegative=[row])
