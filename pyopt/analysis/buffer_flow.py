"""How buffers flow through the views, selects, branches and regions of one function.

`Aliases` asks whether two buffers may overlap. This asks from which *allocation* a buffer comes, and where one goes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple, TypeVar

from pyopt.interfaces.branches import Branch
from pyopt.interfaces.calls import CallLike, is_parameter
from pyopt.interfaces.control_flow import RegionBranch
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.effects import is_allocation
from pyopt.interfaces.views import PassesOn, ViewLike, behind_views
from pyopt.ir.core import BlockArgument, Op, Value

T = TypeVar("T")


def buffers_among(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if is_buffer(value.type)]


def freeing_ops(buffer: Value) -> list[Op]:
    return [user for user in buffer.users if ("free", buffer) in (user.effects() or ())]


def _may_return_its_operand(op: Op) -> bool:
    """That includes an op which frees one buffer and gives another, as `realloc` does."""
    frees = bool(op.results) and any(effect.kind == "free" for effect in op.effects() or ())
    return frees or isinstance(op, CallLike) or not op.registered


def _known_flows(op: Op) -> Iterable[tuple[Value, Value]] | None:
    """Each operand that `op` passes on, with a value that takes it; None if the op does not tell."""
    if isinstance(op, ViewLike):
        return [(op.view_source, op.results[0])]
    if isinstance(op, PassesOn):
        return [(source, result) for result in op.results for source in op.sources_of(result.index)]
    if isinstance(op, Branch):
        edges = [(op.successor_operands(index), block.arguments) for index, block in enumerate(op.successors)]
    elif isinstance(op, RegionBranch):
        return [pair for edge in op.edges() for pair in zip(edge.operands, edge.inputs, strict=True)]
    else:
        return None
    return [pair for passed, taken in edges for pair in zip(passed, taken, strict=True)]


class Roots(NamedTuple):
    """The buffers behind which a trace cannot see."""

    values: frozenset[Value]
    are_allocations: bool
    #: Each is an allocation or a parameter of the function.
    are_known: bool


class BufferFlow:
    def __init__(self, root: Op) -> None:
        self._sources: dict[Value, list[Value]] = {}
        self._receivers: dict[Value, list[Value]] = {}
        #: The results that may be an operand of their op, and may as well be new memory.
        self._opaque: set[Value] = set()
        self._roots: dict[Value, Roots] = {}
        self._buffers: list[Value] = []
        for op in root.walk():
            arguments = [argument for region in op.regions for block in region for argument in block.arguments]
            self._buffers += buffers_among([*op.results, *arguments])
            flows = _known_flows(op)
            if flows is None and _may_return_its_operand(op):
                self._opaque.update(op.results)
                flows = product(op.operands, op.results)
            for source, receiver in flows or ():
                if is_buffer(source.type) and is_buffer(receiver.type):
                    self._sources.setdefault(receiver, []).append(source)
                    self._receivers.setdefault(source, []).append(receiver)

    def aliases(self, buffer: Value) -> list[Value]:
        """`buffer`, and every value into which it may flow."""
        found, seen = [buffer], {buffer}
        for value in found:
            fresh = [receiver for receiver in dict.fromkeys(self._receivers.get(value, ())) if receiver not in seen]
            found += fresh
            seen.update(fresh)
        return found

    def summarize(self, own: Callable[[Value], T], join: Callable[[T, T], T]) -> dict[Value, T]:
        """For each buffer, the `join` of what `own` gives for all its `aliases`."""
        facts = {buffer: own(buffer) for buffer in self._buffers}
        pending = dict.fromkeys(self._buffers)
        while pending:
            receiver, _ = pending.popitem()
            for source in self._sources.get(receiver, ()):
                if source in facts and (joined := join(facts[source], facts[receiver])) != facts[source]:
                    facts[source], pending[source] = joined, None
        return facts

    def roots(self, buffer: Value) -> Roots:
        buffer = behind_views(buffer)
        # In the order of the text, each trace soon meets buffers whose roots are known.
        for each in (buffer,) if self._roots else (*self._buffers, buffer):
            if each not in self._roots:
                self._roots[each] = self._trace(each)
        return self._roots[buffer]

    def _trace(self, buffer: Value) -> Roots:
        parts, pending, seen = [], [buffer], {buffer}
        for value in pending:
            if known := self._roots.get(value):
                parts.append(known)
                continue
            if value in self._opaque or value not in self._sources:
                is_new = is_allocation(value)
                parts.append(Roots(frozenset([value]), is_new, is_new or is_parameter(value)))
            fresh = [source for source in dict.fromkeys(self._sources.get(value, ())) if source not in seen]
            pending += fresh
            seen.update(fresh)
        values = frozenset[Value]().union(*[part.values for part in parts])
        return Roots(values, all(part.are_allocations for part in parts), all(part.are_known for part in parts))

    def same_allocation(self, first: Value, second: Value) -> bool | None:
        """None if only a run can tell."""
        if behind_views(first) is behind_views(second):
            return True
        one, other = self.roots(first), self.roots(second)
        if not one.values.isdisjoint(other.values):
            return len(one.values) == len(other.values) == 1 or None
        are_apart = (one.are_allocations and other.are_known) or (other.are_allocations and one.are_known)
        return False if are_apart else None

    def may_share(self, first: Value, second: Value) -> bool:
        one, other = behind_views(first), behind_views(second)
        return not (_is_younger(one, other) or _is_younger(other, one) or self.same_allocation(one, other) is False)


def _is_younger(allocation: Value, argument: Value) -> bool:
    """Whether the first is allocated after the block of the second has been entered."""
    if not (allocation.op and isinstance(argument, BlockArgument) and is_allocation(allocation)):
        return False
    return argument.owner.ancestor_of(allocation.op) is not None


class BufferList:
    """Finds those of many buffers that may share an allocation with another, without comparing it with each."""

    #: A buffer with more roots than this is compared with all others.
    _MAX_INDEXED_ROOTS = 16

    def __init__(self, flow: BufferFlow, buffers: Sequence[Value]) -> None:
        self._flow, self._buffers = flow, buffers
        self._by_root: dict[Value, list[int]] = {}
        self._unindexed: list[int] = []
        self._with_parameters: list[int] = []
        for position, roots in enumerate(map(flow.roots, buffers)):
            if not self._is_indexed(roots):
                self._unindexed.append(position)
                continue
            for root in roots.values:
                self._by_root.setdefault(root, []).append(position)
            if not roots.are_allocations:
                self._with_parameters.append(position)

    def _is_indexed(self, roots: Roots) -> bool:
        return roots.are_known and len(roots.values) <= self._MAX_INDEXED_ROOTS

    def candidates(self, buffer: Value) -> Iterator[int]:
        """The positions of all that may be the same allocation, some more than once, and of some that are not."""
        roots = self._flow.roots(buffer)
        if not self._is_indexed(roots):
            return iter(range(len(self._buffers)))
        related = [self._by_root.get(root, ()) for root in roots.values]
        return chain(*related, self._unindexed, () if roots.are_allocations else self._with_parameters)

    def may_hold(self, buffer: Value, *, ignoring: int | None = None) -> bool:
        others = (self._buffers[position] for position in self.candidates(buffer) if position != ignoring)
        return any(self._flow.may_share(other, buffer) for other in others)
