"""The shape of loop nests, and how often a loop runs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from pyopt.analysis.presburger.rows import UndecidedError, shifted
from pyopt.analysis.value_bounds import Facts
from pyopt.dialects import affine
from pyopt.dialects.affine.compose import InputList, canonicalize_inputs, compose
from pyopt.ir.affine.simplify import simplify_map
from pyopt.ir.core import BlockArgument, Op, Region, Value


def enclosing_ops(op: Op) -> list[Op]:
    """The ops around it within its affine scope, outermost first."""
    found = []
    while (parent := op.parent) and not parent.affine_scope:
        found.append(op := parent)
    return found[::-1]


def analysis_scope(op: Op) -> Region | None:
    """The nearest region around it that belongs to no affine loop or condition."""
    while isinstance(parent := op.parent, affine.For | affine.Parallel | affine.If):
        op = parent
    return op.region


def enclosing_loops(op: Op) -> list[affine.For]:
    return [outer for outer in enclosing_ops(op) if isinstance(outer, affine.For)]


def common_loops(ops: Sequence[Op]) -> list[affine.For]:
    nests = zip(*map(enclosing_loops, ops), strict=False)
    return [loops[0] for loops in nests if all(loop is loops[0] for loop in loops)]


def induction_variables(op: Op) -> list[Value]:
    """Those of the sequential and parallel affine loops around it, outermost first."""
    loops = [outer for outer in enclosing_ops(op) if isinstance(outer, affine.For | affine.Parallel)]
    return [variable for loop in loops for variable in loop.induction_variables]


def loop_of(variable: object) -> affine.For | affine.Parallel | None:
    """The affine loop whose induction variable it is."""
    owner = variable.owner.parent if isinstance(variable, BlockArgument) else None
    return owner if isinstance(owner, affine.For | affine.Parallel) and variable in owner.induction_variables else None


def perfect_nest(loop: affine.For) -> list[affine.For]:
    """`loop`, and each loop that is all there is in the one before."""
    nest = [loop]
    while isinstance(inner := nest[-1].body.entry.first, affine.For) and inner.next is nest[-1].body.entry.last:
        nest.append(inner)
    return nest


def trip_counts(loop: affine.For) -> affine.Bound | None:
    """The number of iterations is the least of these, or 0."""
    if len(loop.lower_map.results) != 1:
        return None
    inputs = InputList()
    uppers, (lower,) = inputs.absorb(*compose(*loop.upper_bound)), inputs.absorb(*compose(*loop.lower_bound))
    spans, values = canonicalize_inputs(*inputs.bind(loop.upper_map, [upper - lower for upper in uppers]))
    counts = tuple([span.ceildiv(loop.step) for span in simplify_map(spans).results])
    return affine.Bound(spans.replace(results=counts), values)


def trip_count(loop: affine.For) -> int | None:
    if (count := loop.constant_trip_count) is not None:
        return count
    counts = trip_counts(loop)
    numbers = [result.constant for result in counts.map.results] if counts else [None]
    return None if None in numbers else max(min(number or 0 for number in numbers), 0)


def surely_runs(loop: affine.For) -> bool:
    if (count := trip_count(loop)) is not None:
        return count > 0
    facts = Facts()
    with suppress(UndecidedError):
        pairs = product(facts.of_map(*loop.lower_bound), facts.of_map(*loop.upper_bound))
        return all(facts.proves_at_most(shifted(lower, 1), upper) for lower, upper in pairs)
    return False


def trip_count_divisor(loop: affine.For) -> int:
    """The greatest number known to divide its trip count; 0 if that is 0."""
    counts = trip_counts(loop)
    return math.gcd(*[result.known_divisor for result in counts.map.results]) if counts else 1
