"""What can be proved about index values and the sizes of shaped values, from the ops that define them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pyopt.analysis.presburger.expressions import Formulas, rows_of
from pyopt.analysis.presburger.rows import Row, UndecidedError, added, difference, shifted
from pyopt.analysis.presburger.shadows import exact_bounds, project_out
from pyopt.analysis.presburger.system import System
from pyopt.interfaces.attached import Interface, implementation_of
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.control_flow import LoopLike
from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.interfaces.shape_queries import DimLike
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import simplify
from pyopt.ir.core import OpT, Value
from pyopt.ir.shaped import DYNAMIC, ShapedType
from pyopt.ir.types import INDEX
from pyopt.ir.values import owner_of

#: One question follows the definitions of at most this many values.
MAX_VALUES = 64


class Size(NamedTuple):
    value: Value
    dim: int


class Bounded(Interface[OpT]):
    """An op that says how its results and region arguments stand to other values."""

    topic = "bounds"

    def bound(self, value: Value, facts: Facts) -> None:
        """Tell `facts` about a value of index type."""

    def size(self, value: Value, dim: int, facts: Facts) -> Row | None:
        """What a dynamic size equals."""
        return None


class Facts:
    """Linear facts about the values that it has been asked about. As in MLIR, index arithmetic does not overflow."""

    def __init__(self, is_given: Callable[[Value], bool] = lambda value: False) -> None:
        """It does not look at what defines a value that `is_given`."""
        self._is_given = is_given
        self._system = System()
        self._mentioned: dict[Value, None] = {}
        self._seen: set[Value | Size] = set()

    def of(self, entry: Mixed) -> Row:
        number = entry if isinstance(entry, int) else constant_integer(entry)
        if number is not None:
            return shifted({}, number)
        assert isinstance(entry, Value)
        self._mentioned[entry] = None
        if entry.type is INDEX and not self._is_given(entry) and self._is_new(entry):
            with suppress(UndecidedError):
                self._learn(entry)
        return {entry: 1}

    def of_map(self, map: AffineMap, inputs: Sequence[Value]) -> list[Row]:
        """Raises `UndecidedError` if it is not linear."""
        self._mentioned.update((value, None) for value in inputs if constant_integer(value) is None)
        for value in inputs:
            self.equal({value: 1}, self.of(value))
        return rows_of(map, inputs)

    def size(self, value: Value, dim: int) -> Row:
        if isinstance(value.type, ShapedType) and value.type.shape[dim] != DYNAMIC:
            return self.of(value.type.shape[dim])
        row: Row = {Size(value, dim): 1}
        if self._is_new(Size(value, dim)):
            self.at_most({}, row)
            bounded = implementation_of(Bounded, value.op) if value.op else None
            if bounded and (size := bounded.size(value, dim, self)) is not None:
                self.equal(row, size)
        return row

    def _is_new(self, quantity: Value | Size) -> bool:
        is_new = quantity not in self._seen and len(self._seen) < MAX_VALUES
        if is_new:
            self._seen.add(quantity)
        return is_new

    def _learn(self, value: Value) -> None:
        owner = owner_of(value)
        if bounded := implementation_of(Bounded, owner):
            bounded.bound(value, self)
        elif isinstance(owner, DimLike):
            dim = owner.known_dim
            self.at_most({}, {value: 1})
            if dim is not None:
                self.equal({value: 1}, self.size(owner.source, dim))
        elif isinstance(owner, LoopLike) and value in owner.induction_variables and owner.ranges:
            lower, upper, step = owner.ranges[owner.induction_variables.index(value)]
            self.at_most(self.of(lower), {value: 1})
            self.at_most({value: 1}, shifted(self.of(upper), -1))
            if (stride := known_integer(step) or 1) > 1:
                self.equal({value: 1}, added(self.of(lower), {(value, "iteration"): 1}, stride))

    def equal(self, first: Row, second: Row) -> None:
        self._system.require_zero(difference(first, second))

    def at_most(self, first: Row, second: Row) -> None:
        self._system.require_nonnegative(difference(second, first))

    def proves_at_most(self, first: Row, second: Row) -> bool:
        with suppress(UndecidedError):
            return self._system.implies(difference(second, first))
        return False

    def range_of(self, row: Row) -> tuple[int | None, int | None]:
        """Its least and its greatest value, where those are known."""
        with suppress(UndecidedError):
            return exact_bounds(self._system, row)
        return None, None

    def greatest(self, row: Row) -> tuple[AffineMap, list[Value]] | None:
        """A formula in given values that `row` never exceeds, with its inputs."""
        system, bounded = self._system.copy(), object()
        system.require_zero(difference({bounded: 1}, row))
        given = [each for each in self._mentioned if self._is_given(each)]
        with suppress(UndecidedError):
            project_out(system, [each for each in system.variables if each is not bounded and each not in given])
            limits = Formulas(system, (), given).stated_limits(bounded).uppers
            for limit in sorted(limits, key=lambda limit: limit.constant is None):
                return AffineMap(0, len(given), (simplify(limit - 1),)), given
        return None


def range_of(value: Value) -> tuple[int | None, int | None]:
    """Numbers that an index is never below and never above, by the ops and loops that define it; None for unknown."""
    facts = Facts()
    return facts.range_of(facts.of(value))


def is_nonnegative(value: Value) -> bool:
    facts = Facts()
    return facts.proves_at_most({}, facts.of(value))
