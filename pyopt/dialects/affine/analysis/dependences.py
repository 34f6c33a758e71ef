"""Which iterations of two ops touch the same element, and in what order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from pyopt.analysis.presburger.rows import (
    Quotient,
    Row,
    UndecidedError,
    Variable,
    added,
    difference,
    floor_divided,
    renamed,
    scaled,
    shifted,
)
from pyopt.analysis.presburger.system import System
from pyopt.dialects import affine
from pyopt.dialects.affine.analysis.loops import enclosing_ops, induction_variables
from pyopt.dialects.affine.analysis.touches import Memory, Touch, without_repeats
from pyopt.dialects.affine.validity import is_symbol
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op, Value

#: How the sink's iteration of a loop may stand to the source's: later, the same, or earlier.
Direction = Literal["<", "=", ">"]


class Primed(NamedTuple):
    """A variable as another run of an op sees it."""

    variable: Variable
    run: int = 1


def is_varying(variable: Variable) -> bool:
    """Whether two iterations may see different values of it."""
    return not (isinstance(variable, Value) and is_symbol(variable))


def primes(system: System, run: int = 1, shared: Sequence[Variable] = ()) -> dict[Variable, Variable]:
    """New names for all that varies in it. Quotients follow their dividends by themselves."""
    lanes = [each for each in system.locals if not isinstance(each, Quotient)]
    varying = [each for each in (*system.dims, *system.symbols, *lanes) if is_varying(each) and each not in shared]
    return {each: Primed(each, run) for each in varying}


def may_be_satisfied(system: System) -> bool:
    try:
        return not system.is_empty()
    except UndecidedError:
        return True


def comes_before(first: Op, second: Op) -> bool:
    """Whether, in one iteration of all loops around both, `second` may run after `first`."""
    one, other = [*enclosing_ops(first), first], [*enclosing_ops(second), second]
    shared = [a for a, b in zip(one, other, strict=False) if a is b]
    if len(shared) in (len(one), len(other)):
        return first is not second
    a, b = one[len(shared)], other[len(shared)]
    if a.block is b.block:
        return a.is_before(b)
    return not (shared and isinstance(shared[-1], affine.If))


class Dependence:
    """The pairs of a source's and a sink's iterations that meet. The sink's variables are `Primed`.

    Where subscripts cannot be compared, every pair does, and it is not `is_exact`.
    """

    def __init__(self, source: Touch, sink: Touch, memory: Memory) -> None:
        self.source, self.sink = source, sink
        variables = zip(induction_variables(source.op), induction_variables(sink.op), strict=False)
        #: The induction variables around both.
        self.common = [one for one, other in variables if one is other]
        self.is_exact = memory.have_comparable_subscripts(source, sink)
        (first, written), (second, read) = (
            touch.elements if self.is_exact and touch.elements else (touch.domain, ()) for touch in (source, sink)
        )
        names = primes(second)
        self.pairs = first & second.renamed(names)
        for one, other in zip(written, read, strict=True):
            self.pairs.require_zero(difference(renamed(other, names), one))

    def distance(self, variable: Variable) -> Row:
        return {Primed(variable): 1, variable: -1}

    def at_depth(self, depth: int) -> System | None:
        """The pairs that agree in the loops outside the `depth`-th, and whose sink is later in that one.

        One past the common loops, the order is that of the text. None if there is no such pair.
        """
        if depth > len(self.common) and not comes_before(self.source.op, self.sink.op):
            return None
        distances = [self.distance(variable) for variable in self.common[:depth]]
        pairs = self.pairs.where(distances[: depth - 1], [shifted(row, -1) for row in distances[depth - 1 :]])
        return pairs if may_be_satisfied(pairs) else None

    def ordered(self, outer_count: int = 0) -> Iterator[System]:
        """Those of each depth, in one iteration of so many outer loops."""
        return filter(None, map(self.at_depth, range(outer_count + 1, len(self.common) + 2)))

    def may_go(self, pairs: System, variable: Variable, direction: Direction) -> bool:
        return may_be_satisfied(self._going(pairs, variable, direction))

    def _going(self, pairs: System, variable: Variable, direction: Direction) -> System:
        distance = self.distance(variable)
        if direction == "=":
            return pairs.where(zero=[distance])
        return pairs.where(nonnegative=[shifted(scaled(distance, 1 if direction == "<" else -1), -1)])

    def direction_vectors(self) -> list[str]:
        """Such as `<=>`: a sign for each common loop, for each way in which the sink follows the source."""
        directions: tuple[Direction, ...] = ("<", "=", ">")
        found = [("", pairs) for pairs in self.ordered()]
        for variable in self.common:
            refined = [
                (signs + each, self._going(pairs, variable, each)) for signs, pairs in found for each in directions
            ]
            found = [(signs, pairs) for signs, pairs in refined if may_be_satisfied(pairs)]
        return [signs for signs, _ in found]


def conflicts(touches: Sequence[Touch], memory: Memory, sinks: Iterable[Touch] | None = None) -> Iterator[Dependence]:
    """A dependence, perhaps an empty one, for each ordered pair that may meet and has a write."""
    others = touches if sinks is None else list(sinks)
    for source in touches:
        for sink in others:
            if memory.may_conflict(source, sink):
                yield Dependence(source, sink, memory)


def dependences_in(root: Op) -> list[tuple[Op, Op, str]]:
    """Each source and sink inside `root` that may touch one element, one of them writing it, with a direction vector.

    That has a sign for each affine loop around both: `<` where the sink's iteration is later, `=` or `>`.
    """
    memory = Memory()
    functions = groupby(memory.touches_in(root), lambda touch: touch.op.enclosing(FunctionLike))
    pairs = [each for _, touches in functions for each in conflicts(list(touches), memory)]
    return [(each.source.op, each.sink.op, signs) for each in pairs for signs in each.direction_vectors()]


def shared_touches(root: Op, memory: Memory) -> list[Touch]:
    """Those of `root`, but not of buffers that each of its iterations allocates for itself."""

    def is_local(memref: Value | None) -> bool:
        origins = memory.aliases.origins(memref) if memref else ()
        makers = [
            each.source.op if each.kind == "allocation" and isinstance(each.source, Value) else None for each in origins
        ]
        return bool(makers) and all(maker and root.contains(maker) for maker in makers)

    return [touch for touch in memory.touches_in(root) if not is_local(touch.memref)]


def carried_dependence(loop: affine.For, memory: Memory) -> Dependence | None:
    """One that joins two iterations of `loop`, if any may."""
    depth = len(induction_variables(loop)) + 1
    touches = without_repeats(shared_touches(loop, memory))
    return next((each for each in conflicts(touches, memory) if each.at_depth(depth)), None)


def dependence_against(nest: Sequence[affine.For], memory: Memory, schedule: Sequence[Row]) -> Dependence | None:
    """One that would be broken if a perfect nest ran in the lexicographic order of `schedule`, and then as it does."""
    outer_count = len(induction_variables(nest[0]))
    names: dict[Variable, Variable] = {loop.induction_variable: Primed(loop.induction_variable) for loop in nest}
    leads = [difference(row, renamed(row, names)) for row in schedule]
    for dependence in conflicts(without_repeats(shared_touches(nest[-1], memory)), memory):
        for pairs in filter(None, map(dependence.at_depth, range(outer_count + 1, outer_count + len(nest)))):
            cases = (pairs.where(leads[:level], [shifted(lead, -1)]) for level, lead in enumerate(leads))
            if any(map(may_be_satisfied, cases)):
                return dependence
    return None


def dependence_against_order(nest: Sequence[affine.For], memory: Memory, order: Sequence[int]) -> Dependence | None:
    return dependence_against(nest, memory, [{nest[position].induction_variable: 1} for position in order])


def dependence_against_tiles(nest: Sequence[affine.For], memory: Memory, sizes: Sequence[int]) -> Dependence | None:
    tiles = []
    for loop, size in zip(nest, sizes, strict=True):
        # Where the tiles start is left open, unless that is a number.
        start = loop.lower_map.single_constant
        offset: Row = {("start", loop): -1} if start is None else shifted({}, -start)
        tiles.append(floor_divided(added({loop.induction_variable: 1}, offset), size * loop.step))
    return dependence_against(nest, memory, tiles)
