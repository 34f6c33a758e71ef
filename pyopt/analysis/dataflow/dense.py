"""Analyses with one state for each point between ops, for what no value carries, such as the contents of memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from pyopt.analysis.dataflow.reachability import Jump, Point, point_before
from pyopt.analysis.dataflow.solver import Analysis
from pyopt.ir.core import Block, Op

#: Immutable, compared with `==`, and never None.
State = TypeVar("State")


class Dense(Analysis, Generic[State]):
    def __init__(self) -> None:
        super().__init__()
        self.states: dict[Point, State] = {}
        #: Each point, with those to which a jump takes its state.
        self._flows: defaultdict[Point, list[tuple[Jump, Point]]] = defaultdict(list)

    def unknown(self) -> State:
        """The state that holds whatever the rest of the program does."""
        raise NotImplementedError

    def join(self, known: State, new: State) -> State:
        """A state that covers both. States must not be able to grow for ever."""
        raise NotImplementedError

    def transfer(self, op: Op, state: State) -> State:
        """The state on the other side of `op`, with all that its regions or its callee do.

        It is not asked of ops that jumps enter: region branches, and calls of functions that have a body.
        """
        raise NotImplementedError

    def across(self, jump: Jump, state: State) -> State:
        """The state on the other side of `jump`."""
        return state

    def before(self, op: Op) -> State | None:
        return self.states.get(point_before(op))

    def after(self, op: Op) -> State | None:
        return self.states.get(op)

    def _learn(self, point: Point, state: State) -> None:
        updates = [(point, state)]
        for point, state in updates:
            known = self.states.get(point)
            if known is not None and (state := self.join(known, state)) == known:
                continue
            self.states[point] = state
            self.schedule(self._dependents(point))
            updates += [(target, self.across(jump, state)) for jump, target in self._flows.get(point, ())]

    def _connect(self, jump: Jump, source: Point | None, target: Point | None) -> None:
        if target is None:
            return
        if source is None:
            self._learn(target, self.unknown())
            return
        self._flows[source].append((jump, target))
        if source in self.states:
            self._learn(target, self.across(jump, self.states[source]))

    def _step(self, op: Op, source: Point, target: Point) -> None:
        if source in self.states and not self.reachability.is_entered(op):
            self._learn(target, self.transfer(op, self.states[source]))

    def _dependents(self, point: Point) -> Iterable[Op]:
        raise NotImplementedError


class DenseForward(Dense[State]):
    """From before each op to after it. Control never comes to a point that is left without a state."""

    def follow(self, jump: Jump) -> None:
        self._connect(jump, jump.start, jump.end)

    def visit(self, op: Op) -> None:
        self._step(op, point_before(op), op)

    def _dependents(self, point: Point) -> Iterable[Op]:
        following = point.first if isinstance(point, Block) else point.next
        return [following] if following else []


class DenseBackward(Dense[State]):
    """From after each op to before it. A point that is left without a state is dead."""

    def nothing(self) -> State:
        """The state that `join` ignores. Each point starts from it, since an endless loop has no exit to start from."""
        raise NotImplementedError

    def reach(self, block: Block) -> None:
        for op in reversed(block):
            self._learn(op, self.nothing())
        self._learn(block, self.nothing())

    def follow(self, jump: Jump) -> None:
        self._connect(jump, jump.end, jump.start)

    def visit(self, op: Op) -> None:
        self._step(op, op, point_before(op))

    def _dependents(self, point: Point) -> Iterable[Op]:
        return [point] if isinstance(point, Op) else []
