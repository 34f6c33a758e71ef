"""The iterations of one nest that an iteration of another nest's outer loops needs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from pyopt.analysis.presburger.expressions import Limits, limits_of, rows_of
from pyopt.analysis.presburger.rows import UndecidedError, Variable, difference, shifted
from pyopt.analysis.presburger.shadows import bounding_box, fold_constants, project_out
from pyopt.analysis.presburger.system import System
from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.dependences import Dependence, Primed, may_be_satisfied
from pyopt.dialects.affine.analysis.domains import Domain, domain_of_loops
from pyopt.dialects.affine.analysis.loops import common_loops, enclosing_loops, loop_of, trip_count
from pyopt.dialects.affine.analysis.touches import Lane, Memory, Touch
from pyopt.ir.affine.expr import AffineDim, AffineExpr
from pyopt.ir.affine.map import AffineMap
from pyopt.ir.affine.simplify import simplify
from pyopt.ir.core import Value
from pyopt.transforms.affine.parallelize import is_parallel
from pyopt.transforms.affine.reductions import reductions_of

_BARRIER = "slice_fusion_barrier"


class Slice:
    """New bounds for some loops of a source nest, to run it inside the last of `hosts`.

    The dimensions of the bounds are the variables of `hosts`, which include any loops around both nests.
    """

    def __init__(self, limits: dict[affine.For, Limits], hosts: Sequence[affine.For], symbols: Sequence[Value]) -> None:
        self.limits, self.hosts, self.symbols = limits, hosts, symbols

    @property
    def host_variables(self) -> list[Value]:
        return [host.induction_variable for host in self.hosts]

    @property
    def inputs(self) -> list[Value]:
        return [*self.host_variables, *self.symbols]

    def bound(self, results: Sequence[AffineExpr]) -> affine.Bound:
        return affine.Bound(AffineMap(len(self.hosts), len(self.symbols), tuple(results)), self.inputs)

    def restrict(self, domain: Domain) -> None:
        """Add its bounds on those of its loops that `domain` has."""
        domain.add_values(self.inputs)
        for loop, limits in self.limits.items():
            variable = loop.induction_variable
            if variable not in domain.variables:
                continue
            if limits.only_value:
                domain.require_zero(difference({variable: 1}, *rows_of(*self.bound(limits.lowers))))
            elif all(limits):
                for row in rows_of(*self.bound(limits.lowers)):
                    domain.require_nonnegative(difference({variable: 1}, row))
                for row in rows_of(*self.bound(limits.uppers)):
                    domain.require_nonnegative(shifted(difference(row, {variable: 1}), -1))
            else:
                domain.add_range(variable)

    def system(self) -> Domain:
        """Its dimensions are the variables of its loops."""
        variables: list[Variable] = [loop.induction_variable for loop in self.limits]
        domain = Domain(variables, self.inputs)
        for variable in self.host_variables:
            domain.add_range(variable)
        self.restrict(domain)
        domain.dims, domain.symbols = (
            variables,
            [each for each in domain.dims + domain.symbols if each not in variables],
        )
        return domain

    def trip_counts(self) -> dict[affine.For, int] | None:
        counts = {}
        for loop, (lowers, uppers) in self.limits.items():
            if lowers and uppers:
                count = simplify(uppers[0] - lowers[0]).constant if len(lowers) == len(uppers) == 1 else None
            else:
                lower, upper = loop.lower_map.single_constant, loop.upper_map.single_constant
                count = trip_count(loop) if lower is None or upper is None else upper - lower
            if count is None:
                return None
            counts[loop] = count
        return counts

    @property
    def runs_once(self) -> bool:
        counts = self.trip_counts()
        return counts is not None and math.prod(counts.values()) == 1

    def _matches_hosts(self) -> bool | None:
        """If each loop just follows a host, and both have constant bounds: whether those are the same."""
        for loop, limits in self.limits.items():
            if not isinstance(value := limits.only_value, AffineDim):
                return None
            host = self.hosts[value.position]
            if not (loop.ranges and host.ranges):
                return None
            if loop.ranges != host.ranges:
                return False
        return True

    def is_valid(self) -> bool:
        """Whether it runs only iterations that the source has."""
        if self._matches_hosts():
            return True
        source = domain_of_loops(list(self.limits))
        return not (source.symbols or source.locals) and self.system().is_covered_by([source])

    @cached_property
    def is_maximal(self) -> bool:
        """Whether it is plain that it runs every iteration of the source."""
        if (verdict := self._matches_hosts()) is not None:
            return verdict
        values = [limits.only_value for limits in self.limits.values()]
        if any(value and value.constant is None and not isinstance(value, AffineDim) for value in values):
            return False
        source = domain_of_loops(list(self.limits))
        covered = self.system()
        covered.dims, covered.symbols = covered.dims + self.host_variables, list(self.symbols)
        with suppress(UndecidedError):
            return len(self.hosts) <= len(source.dims) + self._outer_count and source.is_covered_by([covered])
        return False

    @property
    def _outer_count(self) -> int:
        return len(enclosing_loops(next(iter(self.limits))))


def slice_for(
    sources: Sequence[Touch], sinks: Sequence[Touch], outer_count: int, depth: int, memory: Memory
) -> Slice | None:
    """A box around the iterations of `sources` that meet `sinks`, in one iteration of `depth` loops around those."""
    union: System | None = None
    met = []
    try:
        for source in sources:
            for sink in [sink for sink in sinks if sink.memref is source.memref]:
                if depth > len(enclosing_loops(sink.op)):
                    return None
                dependence = Dependence(source, sink, memory)
                pairs = dependence.pairs.where(map(dependence.distance, dependence.common))
                if not may_be_satisfied(pairs):
                    continue
                if not dependence.is_exact:
                    return None
                met.append(sink.op)
                own = _slice_of_pair(dependence, outer_count, depth, memory).system()
                union = own if union is None else _united(union, own)
                if union is None:
                    return None
        hosts = common_loops(met)[:depth]
        if union is None or len(hosts) < depth:
            return None
        found = _slice_of(union, [each for each in union.dims if isinstance(each, Value)], hosts)
        return found if found.is_valid() else None
    except UndecidedError:
        return None


def _slice_of(system: System, variables: Sequence[Value], hosts: Sequence[affine.For]) -> Slice:
    host_variables = [host.induction_variable for host in hosts]
    named = (*variables, *host_variables)
    symbols = [each for each in system.symbols if isinstance(each, Value) and each not in named and not loop_of(each)]
    system.locals += [each for each in system.dims + system.symbols if each not in (*named, *symbols)]
    system.dims, system.symbols = list(named), list(symbols)
    loops = [loop for loop in map(loop_of, variables) if isinstance(loop, affine.For)]
    return Slice(dict(zip(loops, limits_of(system, variables, host_variables), strict=True)), hosts, symbols)


def _slice_of_pair(dependence: Dependence, outer_count: int, depth: int, memory: Memory) -> Slice:
    loops, sink_loops = enclosing_loops(dependence.source.op)[outer_count:], enclosing_loops(dependence.sink.op)
    variables = [loop.induction_variable for loop in sink_loops]
    pairs = dependence.pairs.renamed({Primed(variable): variable for variable in variables})
    # Vectors are matched by their first elements.
    lanes = [each for each in pairs.locals if isinstance(each, Lane | Primed)]
    pairs.equalities += [{lane: 1} for lane in lanes]
    fold_constants(pairs, lanes)
    project_out(pairs, variables[depth:])
    found = _slice_of(pairs, [loop.induction_variable for loop in loops], sink_loops[:depth])
    are_reads = not (dependence.source.is_write or dependence.sink.is_write)
    for position, loop in enumerate(loops):
        is_sequential = are_reads and bool(loop.inits or not is_parallel(loop, memory))
        if not (is_sequential or _BARRIER in loop.attributes):
            continue
        is_innermost = depth - outer_count >= len(loops)
        if is_parallel_reduction(loop, memory) and is_innermost and found.runs_once and found.is_maximal:
            continue
        return Slice(found.limits | dict.fromkeys(loops[position:], Limits()), found.hosts, found.symbols)
    return found


def is_parallel_reduction(loop: affine.For, memory: Memory) -> bool:
    return bool(reductions_of(loop)) and is_parallel(loop, memory)


def _united(first: System, second: System) -> System | None:
    """A loop that only one of them has keeps its whole range in the other."""
    dims = list(dict.fromkeys(first.dims + second.dims))
    for system in (first, second):
        missing = [each for each in dims if each not in system.dims and isinstance(each, Value)]
        system.dims = list(dims)
        for variable in missing:
            assert isinstance(system, Domain)
            system.add_range(variable)
    box = None if first.locals or second.locals else bounding_box(first, second)
    return box and Domain.like(box)
