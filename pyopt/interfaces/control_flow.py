"""Interfaces of ops whose regions hold structured control flow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.interfaces.mixed import Mixed, known_integer
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Region, Value

#: Where control may go: into a region, or (None) to whatever follows the op.
Target = Region | None
#: The constant value of each operand, where it has one; None if nothing is known.
KnownOperands = Sequence[Attribute | None] | None


class RegionExit(Op):
    """A terminator that leaves its region, as a `return_like` op does, but passes only its last operands on."""

    terminator = True

    @property
    def forwarded(self) -> Sequence[Value]:
        return ()


def leaves_region(op: Op) -> bool:
    return op.return_like or isinstance(op, RegionExit)


def forwarded_by(terminator: Op) -> Sequence[Value]:
    """The operands that a terminator which leaves its region passes on."""
    return terminator.forwarded if isinstance(terminator, RegionExit) else terminator.operands


class Edge(NamedTuple):
    """Control goes from `source` (the op itself, or a terminator) to `target`, where `operands` become `inputs`."""

    source: Op
    target: Target
    operands: Sequence[Value]
    inputs: Sequence[Value]

    @property
    def first_operand(self) -> int:
        """The position of `operands` among those of `source`, whose last they are."""
        return len(self.source.operands) - len(self.operands)


class RegionBranch(Op):
    """An op that passes control, and values, between itself and its regions.

    Of a result or region argument that is no edge's input, such as an induction variable, nothing is known.
    """

    recursive_effects = True

    @property
    def entry_operands(self) -> Sequence[Value]:
        """Its last operands, which it passes to wherever control goes first."""
        return ()

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        """Where control may go first, given the values of the op's operands."""
        return self.regions

    def exit_targets(self, terminator: Op, constants: KnownOperands = None) -> Sequence[Target]:
        """Where control may go from a terminator that leaves its region, given the values of its operands."""
        return (None,)

    def inputs_of(self, target: Target) -> Sequence[Value]:
        """The region arguments, or results, that take the values passed to `target`."""
        return target.arguments if target else self.results

    def exits(self) -> list[Op]:
        """The terminators that leave its regions."""
        return [block.last for region in self.regions for block in region if block.last and leaves_region(block.last)]

    def edges_from(self, source: Op, constants: KnownOperands = None) -> list[Edge]:
        """`source` is this op or one of its `exits`, and `constants` are those of the operands of `source`."""
        if source is self:
            targets, passed = self.entry_targets(constants), self.entry_operands
        else:
            targets = self.exit_targets(source, constants)
            passed = forwarded_by(source)
        return [Edge(source, target, passed, self.inputs_of(target)) for target in targets]

    def edges(self) -> list[Edge]:
        return [edge for source in (self, *self.exits()) for edge in self.edges_from(source)]

    def verify_regions(self) -> None:
        super().verify_regions()
        self.verify_edges()

    def verify_edges(self) -> None:
        for edge in self.edges():
            if problem := _mismatch(edge.operands, edge.inputs):
                source = "parent" if edge.source is self else f"Operation {edge.source.name}"
                target = f"Region #{self.regions.index(edge.target)}" if edge.target else "parent"
                error = self.error(f"along control flow edge from {source} to {target}: {problem}")
                raise error.note("region branch point", edge.source.loc)


def _mismatch(operands: Sequence[Value], inputs: Sequence[Value]) -> str | None:
    if len(operands) != len(inputs):
        return f"region branch point has {len(operands)} operands, but region successor needs {len(inputs)} inputs"
    for index, (passed, taken) in enumerate(zip(operands, inputs, strict=True)):
        if passed.type is not taken.type:
            expected = f"should match successor input type #{index} '{taken.type}'"
            return f"successor operand type #{index} '{passed.type}' {expected}"
    return None


class LoopRange(NamedTuple):
    """The values of one induction variable: from `lower` up to but not including `upper`."""

    lower: Mixed
    upper: Mixed
    step: Mixed

    @property
    def static_trips(self) -> int | None:
        lower, upper, step = map(known_integer, self)
        return None if lower is None or upper is None or not step else max(-((lower - upper) // step), 0)


class LoopLike(Op):
    """An op that runs its `loop_regions` any number of times."""

    @property
    def loop_regions(self) -> Sequence[Region]:
        return self.regions

    @property
    def induction_variables(self) -> Sequence[Value]:
        return ()

    @property
    def ranges(self) -> Sequence[LoopRange] | None:
        """One for each induction variable; None if they cannot be put that way."""
        return None

    @property
    def counts_unsigned(self) -> bool:
        """Whether the bounds of its `ranges` are compared without a sign."""
        return False

    @property
    def initial_values(self) -> Sequence[Value]:
        """What `iter_args` are in the first iteration."""
        return ()

    @property
    def iter_args(self) -> Sequence[Value]:
        """The region arguments that carry values from one iteration to the next."""
        return ()

    @property
    def yielded(self) -> Sequence[Value]:
        """What `iter_args` are in the next iteration, where a terminator lists that."""
        return ()

    def is_defined_outside(self, value: Value) -> bool:
        return not any(region.defines(value) for region in self.regions)

    def verify_regions(self) -> None:
        super().verify_regions()
        inits, carried, yielded = self.initial_values, self.iter_args, self.yielded
        if len(inits) != len(carried):
            raise self.error(f"different number of inits and region iter_args: {len(inits)} != {len(carried)}")
        if yielded and len(yielded) != len(carried):
            counts = f"{len(carried)} != {len(yielded)}"
            raise self.error(f"different number of region iter_args and yielded values: {counts}")
        self.verify_carried_types()

    def verify_carried_types(self) -> None:
        yielded = self.yielded
        for index, (init, argument) in enumerate(zip(self.initial_values, self.iter_args, strict=True)):
            self.verify_same_type(index, "init", init, "region iter_arg", argument)
            if yielded:
                self.verify_same_type(index, "region iter_arg", argument, "yielded value", yielded[index])

    def verify_same_type(self, index: int, first_role: str, first: Value, second_role: str, second: Value) -> None:
        if first.type is not second.type:
            pair = f"{index}-th {first_role} and {index}-th {second_role}"
            raise self.error(f"{pair} have different type: '{first.type}' != '{second.type}'")


class ParallelCombining(Op):
    """An op that merges the part computed by one iteration of a parallel loop into the loop's shared outputs."""

    @property
    def combined_into(self) -> Sequence[Value]:
        raise NotImplementedError


def contents_are_speculatable(op: Op) -> bool:
    return all(inner.is_speculatable() for region in op.regions for block in region for inner in block)


def verify_cases(op: Op, cases: Sequence[int], regions: Sequence[Region]) -> None:
    """A switch has one region for each of its values, which all differ."""
    if len(cases) != len(regions):
        raise op.error(f"has {len(regions)} case regions but {len(cases)} case values")
    seen = set()
    for value in cases:
        if value in seen:
            raise op.error(f"has duplicate case value: {value}")
        seen.add(value)
