"""Proves that a planned fusion keeps every dependence, or finds two accesses whose order it may change.

An *instance* is one run of an access in the fused nest: an iteration of the hosts, and one of the source that the
slice has there. Instances run in the order of their hosts, and within one slice in the order of the source.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from pyopt.analysis.presburger.rows import (
    Row,
    UndecidedError,
    Variable,
    difference,
    renamed,
    shifted,
)
from pyopt.analysis.presburger.system import System
from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.dependences import Primed, comes_before, may_be_satisfied, primes
from pyopt.dialects.affine.analysis.domains import Domain
from pyopt.dialects.affine.analysis.loops import common_loops, enclosing_loops, enclosing_ops, induction_variables
from pyopt.dialects.affine.analysis.touches import Memory, Touch, without_repeats
from pyopt.interfaces.effects import is_allocation
from pyopt.interfaces.views import behind_views
from pyopt.ir.core import Op, Value
from pyopt.transforms.affine.fusion.graph import ops_between
from pyopt.transforms.affine.fusion.slices import Slice

Hazard = tuple[Touch, Touch]


class Plan(NamedTuple):
    source: affine.For
    host: affine.For
    slice: Slice
    #: The fused nest will stand before this op, or be this op.
    place: Op
    is_source_removed: bool
    #: The memrefs for which the slice and the host get a buffer of their own.
    private: Collection[Value] = ()


class _Run(NamedTuple):
    """Some runs of an access, under names of their own."""

    touch: Touch
    points: System
    subscripts: Sequence[Row]
    number: int

    def name(self, variable: Variable) -> Variable:
        return Primed(variable, self.number)


def _ordered(pairs: System, first: _Run, second: _Run, variables: Sequence[Value], *, or_equal: bool) -> list[System]:
    """The pairs in which `first` has the lexicographically smaller `variables`."""
    gaps = [{second.name(variable): 1, first.name(variable): -1} for variable in variables]
    cases = [pairs.where(gaps[:depth], [shifted(gap, -1)]) for depth, gap in enumerate(gaps)]
    return [*cases, pairs.where(gaps)] if or_equal else cases


def _any(systems: Sequence[System]) -> bool:
    return any(map(may_be_satisfied, systems))


class Checker:
    def __init__(self, plan: Plan, memory: Memory) -> None:
        self.plan, self.memory = plan, memory
        self.outer = induction_variables(plan.source)
        self.hosts = plan.slice.host_variables[len(enclosing_loops(plan.source)) :]
        self.own, self.theirs = memory.touches_in(plan.source), memory.touches_in(plan.host)
        self.is_source_first = plan.source.is_before(plan.host)

    def hazard(self) -> Hazard | None:
        try:
            return next(self._hazards(), None)
        except UndecidedError:
            return self.own[0], self.theirs[0]

    def _hazards(self) -> Iterator[Hazard]:
        yield from self._against_bystanders()
        for touch in self.own:
            yield from self._against_source(touch)
            yield from self._against_host(touch)
        for touch in (*self.own, *self.theirs):
            if not touch.is_write and touch.memref in self.plan.private and not self._gets_its_value(touch):
                yield self._writes_to(touch)[0], touch

    # Sets of runs

    def _original(self, touch: Touch, number: int) -> _Run:
        return self._named(touch, *(touch.elements or (touch.domain, ())), number)

    def _named(self, touch: Touch, points: System, subscripts: Sequence[Row], number: int) -> _Run:
        names = primes(points, number, self.outer)
        return _Run(touch, points.renamed(names), [renamed(row, names) for row in subscripts], number)

    def _instances(self, touch: Touch, number: int) -> _Run:
        """Those of an access of the source. That they are among its iterations is checked apart."""
        points, subscripts = touch.elements or (touch.domain, ())
        return self._named(touch, points & self._sliced(touch.op), subscripts, number)

    def _sliced(self, op: Op) -> Domain:
        """The iterations that the slice gives the loops around `op`."""
        slice, domain = self.plan.slice, Domain()
        domain.add_values(slice.inputs)
        for loop in enclosing_loops(op)[len(enclosing_loops(self.plan.source)) :]:
            variable = loop.induction_variable
            domain.dims.append(variable)
            lowers, uppers = slice.limits.get(loop, ((), ()))
            lower, upper = (
                slice.bound(lowers) if lowers else loop.lower_bound,
                slice.bound(uppers) if uppers else loop.upper_bound,
            )
            domain.add_bounds(variable, lower, upper, loop.step)
        return domain

    def _meeting(self, first: _Run, second: _Run) -> System:
        pairs = first.points & second.points
        if self.memory.have_comparable_subscripts(first.touch, second.touch):
            return pairs.where(map(difference, first.subscripts, second.subscripts))
        return pairs

    def _in_source_order(self, pairs: System, first: _Run, second: _Run) -> list[System]:
        ops = first.touch.op, second.touch.op
        variables = [each for each, other in zip(*map(induction_variables, ops), strict=False) if each is other]
        return _ordered(pairs, first, second, variables[len(self.outer) :], or_equal=comes_before(*ops))

    def _in_one_slice(self, pairs: System, first: _Run, second: _Run) -> System:
        return _ordered(pairs, first, second, self.hosts, or_equal=True)[-1]

    def _is_in_slice(self, pairs: Sequence[System], run: _Run, of: _Run) -> bool:
        """Whether in each pair, the iteration of `run` belongs to the slice at the hosts of `of`."""
        sliced = self._sliced(run.touch.op)
        names = primes(sliced, run.number, self.outer) | {each: of.name(each) for each in self.hosts}
        return all(each.is_covered_by([sliced.renamed(names)]) for each in pairs)

    def _is_run_at_all(self, pairs: Sequence[System], run: _Run) -> bool:
        return self._is_in_slice(pairs, run, run._replace(number=3))

    def _is_repeated(self, touch: Touch) -> bool:
        """Whether an iteration of it runs more than once."""
        first, second = self._instances(touch, 1), self._instances(touch, 2)
        variables = induction_variables(touch.op)[len(self.outer) :]
        same = _ordered(first.points & second.points, first, second, variables, or_equal=True)[-1]
        return not self.plan.is_source_removed or _any(_ordered(same, first, second, self.hosts, or_equal=False))

    def _writes_to(self, touch: Touch) -> list[Touch]:
        return [other for other in self.own if other.is_write and self.memory.may_meet(touch, other)]

    def _is_fresh(self, memref: Value | None) -> bool:
        """Whether it holds nothing when the source starts."""
        maker = memref.op if memref else None
        if not (memref and maker and is_allocation(memref)):
            return False
        block = self.plan.source.block
        if self.plan.source.contains(maker):
            return True
        users = [block.ancestor_of(user) for user in memref.users] if block and maker.block is block else [None]
        return all(user and not user.is_before(self.plan.source) for user in users)

    # What stands between and after

    def _against_bystanders(self) -> Iterator[Hazard]:
        plan = self.plan
        first, last = (plan.source, plan.host) if self.is_source_first else (plan.host, plan.source)
        is_passed = True
        for op in ops_between(first, last):
            is_passed &= op is not plan.place
            moved = self.own if is_passed == self.is_source_first else self.theirs
            for other in self.memory.touches_in(op):
                for touch in moved:
                    is_copy = touch in self.own and not plan.is_source_removed
                    is_harmless = (is_copy or touch.memref in plan.private) and not other.is_write
                    if not is_harmless and self.memory.may_conflict(touch, other) and self._may_meet(touch, other):
                        yield touch, other

    def _may_meet(self, touch: Touch, other: Touch) -> bool:
        return may_be_satisfied(self._meeting(self._original(touch, 1), self._original(other, 2)))

    def _later(self) -> Iterator[Touch]:
        """Those after the source, but for the host's."""
        op: Op | None = self.plan.source
        while op and (op := op.next):
            yield from () if op is self.plan.host else self.memory.touches_in(op)

    def _is_seen_later(self, write: Touch) -> bool:
        """Whether anything but the host may read what it writes."""
        memref = write.memref and behind_views(write.memref)
        block = self.plan.source.block
        if not (memref and memref.op and is_allocation(memref)):
            return True
        if self.plan.source.contains(memref.op):
            return False
        others = [
            user for user in memref.users if not (self.plan.source.contains(user) or self.plan.host.contains(user))
        ]
        if any(not isinstance(user, affine.Load | affine.Store) and not _only_frees(user) for user in others):
            return True
        loads = [user for user in others if isinstance(user, affine.Load)]
        is_here = memref.op.block is block
        if not is_here and self.outer and not self._is_private_in_effect(memref):
            return True
        foreign = [load for load in loads if not (is_here and block and block.ancestor_of(load))]
        if not all(map(self._is_rewritten_before, foreign)):
            return True
        nests = [(load, block and block.ancestor_of(load)) for load in loads]
        later = [load for load, nest in nests if nest and self.plan.source.is_before(nest)]
        return any(self._may_meet(write, each) for each in self.memory.touches_in(*later))

    def _is_rewritten_before(self, load: affine.Load) -> bool:
        """Whether the nests before it in another block write all that it reads."""
        nest = next(iter(enclosing_ops(load)), load)
        if not nest.block or nest.block.ancestor_of(self.plan.source):
            return False
        (read,) = self.memory.touches_in(load)
        touches = self.memory.touches_in(*takewhile(lambda op: op is not nest, nest.block))
        writes = [each for each in touches if each.is_write and each.memref is load.memref and each.is_exact]
        reader = self._original(read, 2)
        return bool(read.elements) and reader.points.is_covered_by(
            [self._meeting(self._original(each, 1), reader) for each in writes]
        )

    def _is_private_in_effect(self, memref: Value) -> bool:
        reads = [touch for touch in (*self.own, *self.theirs) if touch.memref is memref and not touch.is_write]
        return all(map(self._is_written_in_slice, reads))

    # The source against itself

    def _against_source(self, touch: Touch) -> Iterator[Hazard]:
        original = self._original(touch, 1)
        sliced = self._sliced(touch.op)
        is_plain = all(
            isinstance(op, affine.For) for op in enclosing_ops(touch.op)[len(enclosing_ops(self.plan.source)) :]
        )
        if not (sliced.is_exact and (not is_plain or sliced.is_covered_by([touch.domain]))):
            yield touch, touch
        is_needed = touch.is_write and self.plan.is_source_removed and self._is_seen_later(touch)
        if is_needed and (touch.memref in self.plan.private or not self._is_run_at_all([original.points], original)):
            yield touch, next((each for each in self._later() if self.memory.may_meet(touch, each)), touch)
        for sink in self.own:
            if self.memory.may_conflict(touch, sink) and not self._keeps_order(touch, sink):
                yield touch, sink

    def _keeps_order(self, source: Touch, sink: Touch) -> bool:
        is_opaque = not self.memory.have_comparable_subscripts(source, sink)
        if is_opaque and self._is_repeated(source):
            return False
        first, second = self._original(source, 1), self._instances(sink, 2)
        needed = [
            each
            for each in self._in_source_order(self._meeting(first, second), first, second)
            if may_be_satisfied(each)
        ]
        if not (self._is_repeated(source) or self._is_repeated(sink) or sink.memref in self.plan.private):
            first = self._instances(source, 1)
            pairs = self._in_source_order(self._meeting(first, second), first, second)
            swapped = [case for each in pairs for case in _ordered(each, second, first, self.hosts, or_equal=False)]
            return not _any(swapped) and (not source.is_write or self._is_run_at_all(needed, first))
        # Each slice must work alone: it makes all that it reads, and leaves the final values.
        if not sink.is_write:
            return self._is_in_slice(needed, first, second)
        if not source.is_write:
            return source.memref in self.plan.private or not needed or self._is_written_in_slice(source)
        first, second = self._instances(source, 1), self._original(sink, 2)
        later = self._in_source_order(self._meeting(first, second), first, second)
        return self._is_in_slice(later, second, first)

    def _is_written_in_slice(self, read: Touch) -> bool:
        """Whether each instance of `read` follows a write to its element in the same iteration of the hosts."""
        is_own = read in self.own
        reader = self._instances(read, 2) if is_own else self._original(read, 2)
        covers = []
        for write in self._writes_to(read):
            if self.memory.have_comparable_subscripts(write, read) and write.is_exact:
                writer = self._instances(write, 1)
                pairs = self._in_one_slice(self._meeting(writer, reader), writer, reader)
                covers += self._in_source_order(pairs, writer, reader) if is_own else [pairs]
        return reader.points.is_covered_by(covers)

    def _gets_its_value(self, read: Touch) -> bool:
        """Whether a private buffer has what `read` wants, or the shared one had nothing for it either."""
        if self._is_written_in_slice(read):
            return True
        reader = self._original(read, 2)
        for write in [
            each for each in self.theirs if each.is_write and each.memref is read.memref and read in self.theirs
        ]:
            writer = self._original(write, 1)
            if _any(_ordered(self._meeting(writer, reader), writer, reader, self.hosts, or_equal=False)):
                return False
        return self._is_fresh(read.memref)

    # The source against the host

    def _against_host(self, touch: Touch) -> Iterator[Hazard]:
        end = self.plan.slice.hosts[-1].body.entry.terminator
        others = [other for other in self.theirs if self.memory.may_conflict(touch, other)]
        for _, side in groupby(others, lambda other: comes_before(other.op, end)):
            for other in without_repeats(side):
                if not self._stays_apart(touch, other):
                    yield (touch, other) if self.is_source_first else (other, touch)

    def _stays_apart(self, own: Touch, theirs: Touch) -> bool:
        instance, original, other = self._instances(own, 1), self._original(own, 1), self._original(theirs, 2)
        depth = len(self.plan.slice.hosts)
        if len(common_loops([theirs.op, self.plan.slice.hosts[-1].body.entry.terminator])) < depth:
            return own.memref not in self.plan.private and self._stays_apart_outside(instance, original, other)
        needed = [self._meeting(original, other)]
        if own.memref in self.plan.private:
            return theirs.is_write or self._is_in_slice(needed, original, other)
        early, late = (instance, other) if self.is_source_first else (other, instance)
        is_swapped = _any(_ordered(self._meeting(instance, other), late, early, self.hosts, or_equal=False))
        if theirs.is_write or not self.is_source_first:
            return not is_swapped
        # A value may be written again after it is read, if it was also written before.
        if is_swapped and self.plan.is_source_removed:
            return self._is_in_slice(needed, original, other)
        return not self.plan.is_source_removed or self._is_run_at_all(needed, original)

    def _stays_apart_outside(self, instance: _Run, original: _Run, other: _Run) -> bool:
        """For an access of the host that is not inside the loop that takes the slice."""
        end = self.plan.slice.hosts[-1].body.entry.terminator
        shared = self.hosts[: len(common_loops([other.touch.op, end])) - len(enclosing_loops(self.plan.source))]
        early, late = (instance, other) if self.is_source_first else (other, instance)
        is_text_swapped = comes_before(other.touch.op, end) == self.is_source_first
        if _any(_ordered(self._meeting(instance, other), late, early, shared, or_equal=is_text_swapped)):
            return False
        is_flow = instance.touch.is_write and not other.touch.is_write and self.plan.is_source_removed
        return not is_flow or self._is_run_at_all([self._meeting(original, other)], original)


def _only_frees(op: Op) -> bool:
    return [effect.kind for effect in op.effects() or ()] == ["free"]
