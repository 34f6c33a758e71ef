"""Every way in which the ops of a nest touch memory, whether by affine subscripts or not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pyopt.analysis.aliases import Aliases
from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.presburger.expressions import rows_of
from pyopt.analysis.presburger.rows import Row, UndecidedError, added, shifted
from pyopt.analysis.value_bounds import Facts
from pyopt.dialects.affine.access import Access, Read, Write
from pyopt.dialects.affine.analysis.domains import Domain, domain_of
from pyopt.dialects.affine.compose import compose
from pyopt.dialects.memref.layouts import type_of
from pyopt.interfaces.calls import CallLike, FunctionLike
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.views import behind_views
from pyopt.ir.core import Op, Value
from pyopt.ir.shaped import MemRefType, VectorType
from pyopt.ir.symbols import Symbol
from pyopt.ir.values import types_of


class Touch:
    """A read or write of `memref`. Without one it is of the world outside: output, or the globals of a callee."""

    def __init__(self, op: Op, memref: Value | None, *, is_write: bool) -> None:
        self.op, self.memref, self.is_write = op, memref, is_write

    @cached_property
    def domain(self) -> Domain:
        return domain_of(self.op)

    @property
    def is_exact(self) -> bool:
        """Whether `elements` holds just what it touches."""
        return self.elements is not None and self.elements[0].is_exact

    @cached_property
    def elements(self) -> tuple[Domain, Sequence[Row]] | None:
        """Its iterations, with a local for each dimension of a vector, and its subscripts; None if not linear."""
        if not isinstance(self.op, Access):
            return None
        domain = domain_of(self.op)
        try:
            return domain, subscripts_of(self.op, domain)
        except UndecidedError:
            return None


class Lane(NamedTuple):
    """A position along one dimension of the vector that an op moves."""

    access: Op
    dim: int


def subscripts_of(access: Access, domain: Domain) -> list[Row]:
    """Those of each element that it touches. `domain` gains the variables that they need."""
    rows = domain.rows(access.map, access.inputs)
    moved = moved_value(access).type
    lanes = moved.shape if isinstance(moved, VectorType) and moved is not type_of(access.memref).element else ()
    if len(lanes) > len(rows):
        raise UndecidedError
    for dim, count in enumerate(lanes, len(rows) - len(lanes)):
        lane = Lane(access, dim)
        domain.require_nonnegative({lane: 1})
        domain.require_nonnegative(shifted({lane: -1}, count - 1))
        rows[dim] = added(rows[dim], {lane: 1})
    for row in rows:
        domain.declare(row)
    return rows


def place_key(access: Access) -> Hashable:
    """The same for two accesses to one memref whose subscripts are equal, however they are written."""
    map, inputs = compose(access.map, access.inputs)
    try:
        return access.memref, *[frozenset(row.items()) for row in rows_of(map, inputs)]
    except UndecidedError:
        return access.memref, map, *inputs


def without_repeats(touches: Iterable[Touch], keeping: int = 1) -> list[Touch]:
    """The first of those that do the same in the same iterations: all that a question about iterations needs."""
    counts, kept = Counter[Hashable](), []
    for touch in touches:
        op = touch.op
        key = (op.block, touch.is_write, moved_value(op).type, op.map, *op.inputs) if isinstance(op, Access) else touch
        counts[touch.memref, key] += 1
        if counts[touch.memref, key] <= keeping:
            kept.append(touch)
    return kept


def is_in_bounds(access: Access) -> bool:
    """Whether its subscripts are valid even where no loop between it and their definitions runs."""
    facts = Facts()
    with suppress(UndecidedError):
        return all(
            facts.proves_at_most({}, row) and facts.proves_at_most(shifted(row, 1), facts.size(access.memref, dim))
            for dim, row in enumerate(facts.of_map(access.map, access.inputs))
        )
    return False


def moved_value(access: Access) -> Value:
    """What it loads or stores."""
    return access.value if isinstance(access, Write) else access.results[0]


class Memory:
    """Finds touches and says which may meet. Its answers last until a memref is made, or changes its source.

    By default, as in MLIR, a caller outside the module is trusted to pass arguments that do not overlap, and an op of
    an unregistered dialect to touch only its operands.
    """

    def __init__(self, aliases: Aliases | None = None) -> None:
        self.aliases = aliases or Aliases(trusts_callers=True)
        self._calls = CallGraph()
        self._reaches_world: dict[FunctionLike, bool] = {}
        self._meetings: dict[tuple[Value, Value], bool] = {}
        self._revisits: dict[Value, bool] = {}

    def touches_in(self, *roots: Op) -> list[Touch]:
        """In the order of the text."""
        return [touch for root in roots for op in root.walk() for touch in self._touches_of(op)]

    def _touches_of(self, op: Op) -> Iterator[Touch]:
        if isinstance(op, Read | Write):
            yield Touch(op, op.memref, is_write=isinstance(op, Write))
        elif (effects := op.effects()) is not None:
            for kind, value in effects:
                if kind != "allocate":
                    yield Touch(op, value if value and is_buffer(value.type) else None, is_write=kind != "read")
        elif not (op.recursive_effects or isinstance(op, Symbol)):
            for operand in [each for each in op.operands if is_buffer(each.type)]:
                yield Touch(op, operand, is_write=True)
            if self._may_reach_world(op):
                yield Touch(op, None, is_write=True)

    def _may_reach_world(self, op: Op) -> bool:
        if not isinstance(op, CallLike):
            return op.registered and not any(map(is_buffer, types_of(op.operands)))
        if (callee := self._calls.callee_of(op)) is None:
            return True
        if callee not in self._reaches_world:
            self._reaches_world[callee] = True
            touches = self.touches_in(*[inner for block in callee.function_body for inner in block])
            self._reaches_world[callee] = any(self._may_be_global(touch.memref) for touch in touches)
        return self._reaches_world[callee]

    def _may_be_global(self, memref: Value | None) -> bool:
        return memref is None or any(origin.kind == "global" for origin in self.aliases.origins(memref))

    def may_meet(self, first: Touch, second: Touch) -> bool:
        """Whether they may touch the same memory, whatever their subscripts."""
        if first.memref is None or second.memref is None:
            outside, other = (first, second) if first.memref is None else (second, first)
            return other.memref is None or (isinstance(outside.op, CallLike) and self._may_be_global(other.memref))
        return self.may_alias(first.memref, second.memref)

    def may_alias(self, first: Value, second: Value) -> bool:
        if first is second:
            return True
        if (first, second) not in self._meetings:
            origins = self.aliases.origins(first) | self.aliases.origins(second)
            is_opaque = any(each.kind == "unknown" and _is_unregistered(each.source) for each in origins)
            verdict = (
                behind_views(first) is behind_views(second) if is_opaque else self.aliases.may_alias(first, second)
            )
            self._meetings[first, second] = verdict
        return self._meetings[first, second]

    def may_conflict(self, first: Touch, second: Touch) -> bool:
        return (first.is_write or second.is_write) and self.may_meet(first, second)

    def have_comparable_subscripts(self, first: Touch, second: Touch) -> bool:
        """Whether they meet just where their subscripts are equal."""
        memref = first.memref
        if memref is None or memref is not second.memref or not (first.elements and second.elements):
            return False
        if memref not in self._revisits:
            is_strided = isinstance(memref.type, MemRefType) and memref.type.strided is not None
            self._revisits[memref] = is_strided and self.aliases.may_revisit(memref)
        return not self._revisits[memref]


def _is_unregistered(source: Value | Op) -> bool:
    return isinstance(source, Value) and source.op is not None and not source.op.registered
