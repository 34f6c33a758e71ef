"""Analyses with one fact for each value, which travel along uses and definitions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from pyopt.analysis.dataflow.reachability import Jump, Reachability, values_at
from pyopt.analysis.dataflow.solver import Analysis
from pyopt.interfaces.calls import CallLike
from pyopt.interfaces.constants import constant_of
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.values import owner_of
from pyopt.rewrite.folding import Constants

#: Immutable, compared with `==`, and never None.
Fact = TypeVar("Fact")


class Sparse(Analysis, Generic[Fact]):
    facts: dict[Value, Fact]

    def __init__(self) -> None:
        super().__init__()
        self.facts = {}
        #: Each value, with those that get whatever is learned of it.
        self._flows: defaultdict[Value, dict[Value, None]] = defaultdict(dict)

    def unknown(self, value: Value) -> Fact:
        """The fact that holds whatever the program does with `value`."""
        raise NotImplementedError

    def join(self, known: Fact, new: Fact) -> Fact:
        """A fact that covers both."""
        raise NotImplementedError

    def widen(self, value: Value, known: Fact, joined: Fact) -> Fact:
        """What to keep when the fact of `value` grows. Where facts could grow for ever, this must cut them short."""
        return joined

    def learn(self, value: Value, fact: Fact) -> None:
        """Make the fact of `value` cover `fact` too."""
        updates = [(value, fact)]
        for value, fact in updates:
            if (known := self.facts.get(value)) is not None:
                if (joined := self.join(known, fact)) == known:
                    continue
                fact = self.widen(value, known, joined)
            self.facts[value] = fact
            self.schedule(self._dependents(value))
            if value in self._flows:
                updates += [(target, fact) for target in self._flows[value]]

    def connect(self, source: Value, target: Value) -> None:
        """Make the fact of `target` cover that of `source`, now and whenever it grows."""
        self._flows[source][target] = None
        if source in self.facts:
            self.learn(target, self.facts[source])

    def _dependents(self, value: Value) -> Iterable[Op]:
        raise NotImplementedError


class SparseForward(Sparse[Fact]):
    """From operands to results. A value that is left without a fact is never computed."""

    def __init__(self) -> None:
        super().__init__()
        self._introduced_by: defaultdict[Op, dict[Value, None]] = defaultdict(dict)

    def transfer(self, op: Op, operands: Sequence[Fact]) -> Sequence[Fact | Value] | None:
        """For each result of an op that is no call and has no regions: its fact, or a value that it equals.

        None if nothing is known of any.
        """
        raise NotImplementedError

    def introduced(self, value: Value) -> Fact | None:
        """The fact of a value that neither a jump nor `transfer` gives, such as an induction variable.

        It is asked again when facts of the operands of the value's op grow, and may return None to wait for them.
        """
        return self.unknown(value)

    def as_constant(self, fact: Fact) -> Attribute | None:
        """The one value that `fact` allows, if there is one. It decides branches."""
        return None

    def start(self, reachability: Reachability) -> None:
        super().start(reachability)
        root = reachability.root
        if not root.isolated:
            for value in (operand for op in root.walk() for operand in op.operands):
                if not any(region.defines(value) for region in root.regions):
                    self.learn(value, self.unknown(value))

    def reach(self, block: Block) -> None:
        self.schedule(block)

    def follow(self, jump: Jump) -> None:
        if jump.end is None:
            return
        for operand, input in zip(jump.operands, jump.inputs, strict=True):
            self.connect(operand, input)
        values = values_at(jump.end)
        if len(values) != len(jump.inputs):
            passed = set(jump.inputs)
            unpassed = dict.fromkeys(value for value in values if value not in passed)
            self._introduced_by[owner_of(values[0])].update(unpassed)
            self._introduce(unpassed)

    def visit(self, op: Op) -> None:
        if op.regions or op.next is None:
            self.reachability.reconsider(op)
        if op.regions or isinstance(op, CallLike):
            self._introduce(self._introduced_by.get(op, ()))
            if not self.reachability.is_entered(op):
                self._introduce(op.results)
        elif op.results and (operands := self._facts_of(op.operands)) is not None:
            outcomes = self.transfer(op, operands) or [self.unknown(result) for result in op.results]
            for result, outcome in zip(op.results, outcomes, strict=True):
                if isinstance(outcome, Value):
                    self.connect(outcome, result)
                else:
                    self.learn(result, outcome)

    def constant_operands(self, op: Op) -> Constants | None:
        if (facts := self._facts_of(op.operands)) is None:
            return None
        return [self.as_constant(fact) or constant_of(value) for value, fact in zip(op.operands, facts, strict=True)]

    def _facts_of(self, values: Sequence[Value]) -> list[Fact] | None:
        facts = self.facts
        found = [facts[value] for value in values if value in facts]
        return found if len(found) == len(values) else None

    def _introduce(self, values: Iterable[Value]) -> None:
        for value in values:
            if (fact := self.introduced(value)) is not None:
                self.learn(value, fact)

    def _dependents(self, value: Value) -> Iterable[Op]:
        return [op for op, _ in value.uses]


class SparseBackward(Sparse[Fact]):
    """From results to operands. Nothing is asked of a value that is left without a fact."""

    def transfer(self, op: Op, results: Sequence[Fact | None]) -> Sequence[Fact | None] | None:
        """What an op that only leads to the next asks of each operand, given what is asked of its results.

        None if that is unknown.
        """
        raise NotImplementedError

    def steering(self, op: Op, operand: Value) -> Fact | None:
        """What a branch, a call or a region's op asks of an operand that it does not pass on, such as a condition.

        It is asked again when facts of the op's results or region arguments grow.
        """
        return self.unknown(operand)

    def reach(self, block: Block) -> None:
        self.schedule(reversed(block))

    def follow(self, jump: Jump) -> None:
        if jump.end is None:
            for operand in jump.operands:
                self.learn(operand, self.unknown(operand))
        else:
            for operand, input in zip(jump.operands, jump.inputs, strict=True):
                self.connect(input, operand)

    def visit(self, op: Op) -> None:
        if not op.operands:
            return
        operands: Sequence[Value] = op.operands
        asked: Sequence[Fact | None] | None
        if (passed := self.reachability.passed_on_by(op)) is None:
            asked = self.transfer(op, [self.facts.get(result) for result in op.results])
        else:
            operands = list(Counter(operands) - Counter(passed))
            asked = [self.steering(op, operand) for operand in operands]
        if asked is None:
            asked = [self.unknown(operand) for operand in operands]
        for operand, fact in zip(operands, asked, strict=True):
            if fact is not None:
                self.learn(operand, fact)

    def _dependents(self, value: Value) -> Iterable[Op]:
        return [owner_of(value)]
