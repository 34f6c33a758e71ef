"""Loops whose iterations may run in any order, or at once."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.structured_control import parse_induction_variables, region_ending_with
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.control_flow import (
    KnownOperands,
    LoopLike,
    LoopRange,
    ParallelCombining,
    RegionBranch,
    RegionExit,
    Target,
)
from pyopt.interfaces.destination import DestinationStyle
from pyopt.interfaces.device_mapping import DeviceMapping, DeviceMask
from pyopt.interfaces.mixed import Mixed, dynamic_part, known_integer, mix, static_part
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Block, BlockArgument, Op, Region, Value, types_of
from pyopt.ir.declare.constraints import AnyRankedTensor, Index
from pyopt.ir.declare.fields import (
    Bodies,
    Body,
    Operand,
    Operands,
    Property,
    Results,
    operand,
    operands,
    prop,
    region,
    regions,
    results,
)
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE, DENSE_I64S, ArrayKind
from pyopt.ir.diagnostics import error_at
from pyopt.ir.dialect import OpaqueAttr
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import INDEX
from pyopt.syntax.index_lists import index_list, parse_index_list
from pyopt.syntax.parser import Parser, typed_arguments
from pyopt.syntax.printer import Printer

# Those of dialects that pyopt lacks are kept verbatim.
_MAPPING = ArrayKind(
    "Device Mapping array attribute",
    ANY_ATTRIBUTE.where("", lambda attribute: isinstance(attribute, DeviceMapping | OpaqueAttr)),
)


class ConcurrentLoop(RegionBranch, LoopLike):
    """No value flows along its edges: its results are put together by its terminator."""

    single_block = allocation_scope = True

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        return self.regions[0], None

    def exit_targets(self, terminator: Op, constants: KnownOperands = None) -> Sequence[Target]:
        return self.regions[0], None

    def inputs_of(self, target: Target) -> Sequence[Value]:
        return ()


class ReduceReturn(Op, name="scf.reduce.return"):
    value: Operand = operand()
    syntax = "$value attr-dict `:` type($value)"
    pure = terminator = True
    parents = ("scf.reduce",)

    def verify(self) -> None:
        assert self.block
        if (inputs := self.block.arguments) and self.value.type is not inputs[0].type:
            raise self.error(f"must have type '{inputs[0].type}' (the type of the reduction inputs)")


class Reduce(RegionExit, name="scf.reduce"):
    values: Operands = operands(default=())
    reductions: Bodies = regions(blocks=1, default=())
    syntax = "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict"
    recursive_effects = True
    parents = ("scf.parallel",)

    @staticmethod
    def build(values: Sequence[Value]) -> Reduce:
        """With an empty block of two arguments for each value."""
        return Reduce(values, [Region(Block([value.type] * 2)) for value in values])

    def print(self, p: Printer) -> None:
        if self.values:
            p.write_format(self)
        else:
            p.write(f" {p.attr_dict(self)}")

    def verify(self) -> None:
        if len(self.reductions) != len(self.values):
            expected = f"to be the same as number of reduction operands: {len(self.values)}"
            raise self.error(f"expects number of reduction regions: {len(self.reductions)} {expected}")

    def verify_regions(self) -> None:
        for index, (value, reduction) in enumerate(zip(self.values, self.reductions, strict=True)):
            if types_of(reduction.arguments) != (value.type,) * 2:
                place = f"in the {index}-th reduction region"
                raise self.error(f"expected two block arguments with type '{value.type}' {place}")
            if not isinstance(reduction.entry.last, ReduceReturn):
                raise self.error("reduction bodies must be terminated with an 'scf.reduce.return' op")


class Parallel(ConcurrentLoop, name="scf.parallel"):
    lower_bounds: Operands = operands(Index, name="lowerBound")
    upper_bounds: Operands = operands(Index, name="upperBound")
    steps: Operands = operands(Index, name="step")
    inits: Operands = operands()
    outputs: Results = results()
    body: Body = region(blocks=1, name="region")
    implicit_terminator = "scf.reduce"

    @staticmethod
    def build(
        lower: Sequence[Value], upper: Sequence[Value], steps: Sequence[Value], inits: Sequence[Value] = ()
    ) -> Parallel:
        """With `inits` its body is empty; without, it holds just its `Reduce`."""
        body = region_ending_with(None if inits else Reduce(), [INDEX] * len(steps))
        return Parallel(lower, upper, steps, inits, types_of(inits), body)

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.arguments

    @property
    def ranges(self) -> Sequence[LoopRange]:
        return list(map(LoopRange, self.lower_bounds, self.upper_bounds, self.steps))

    @property
    def reduce(self) -> Reduce:
        terminator = self.body.entry.terminator
        assert isinstance(terminator, Reduce)
        return terminator

    def verify(self) -> None:
        steps, variables = self.steps, self.induction_variables
        if not steps:
            raise self.error("needs at least one tuple element for lowerBound, upperBound and step")
        if not len(self.lower_bounds) == len(self.upper_bounds) == len(steps):
            raise self.error("expects the same number of lower bounds, upper bounds and steps")
        if any(number is not None and number <= 0 for number in map(constant_integer, steps)):
            raise self.error("constant step operand must be positive")
        if len(variables) != len(steps):
            counts = f"{len(variables)} as bound and step values: {len(steps)}"
            raise self.error(f"expects the same number of induction variables: {counts}")
        if any(variable.type is not INDEX for variable in variables):
            raise self.error("expects arguments for the induction variable to be of index type")
        if not isinstance(last := self.body.entry.terminator, Reduce):
            raise self.error("expects body to terminate with 'scf.reduce'").note("terminator here", last.loc)
        for noun, count in (("reductions", len(last.reductions)), ("initial values", len(self.inits))):
            if count != len(self.outputs):
                raise self.error(
                    f"expects number of results: {len(self.outputs)} to be the same as number of {noun}: {count}"
                )
        for output, init, value in zip(self.outputs, self.inits, last.values, strict=False):
            expected = f"to be the same as the {output.index}-th result type: '{output.type}'"
            if value.type is not output.type:
                raise last.error(f"expects type of {output.index}-th reduction operand: '{value.type}' {expected}")
            if init.type is not output.type:
                raise self.error(f"expects type of {output.index}-th initial value: '{init.type}' {expected}")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        variables = parse_induction_variables(p)

        def bounds() -> list[Value]:
            start, refs = p.position, p.operands("()")
            if len(refs) != len(variables):
                raise p.error(f"expected {len(variables)} operands", start)
            return p.resolve_all(refs, INDEX)

        p.expect("=")
        lower = bounds()
        p.expect_keyword("to")
        upper = bounds()
        p.expect_keyword("step")
        steps = bounds()
        inits = p.operands("()") if p.accept_keyword("init") else []
        types, body = p.arrow_types(), p.complete_region(p.region(variables), cls)
        p.attr_dict()
        return cls(lower, upper, steps, p.resolve_all(inits, types, p.op_start), types, body)

    def print(self, p: Printer) -> None:
        lower, upper, steps = map(p.values, (self.lower_bounds, self.upper_bounds, self.steps))
        p.write(f" ({p.values(self.induction_variables)}) = ({lower}) to ({upper}) step ({steps})")
        p.write(f" init ({p.values(self.inits)}){p.arrow_types(self.outputs)} " if self.inits else " ")
        p.region(self.body, entry_arguments=False)
        p.write(p.attr_dict(self))


class InParallel(Op, name="scf.forall.in_parallel"):
    body: Body = region(blocks=1, name="region")
    syntax = "$body attr-dict"
    pure = terminator = single_block = graph_regions = True
    needs_terminator = False
    parents = ("scf.forall",)

    @property
    def combining_ops(self) -> list[ParallelCombining]:
        return [op for op in self.body.entry if isinstance(op, ParallelCombining)]

    def verify(self) -> None:
        if self.body.arguments:
            raise self.error("region should have no arguments")

    def verify_regions(self) -> None:
        assert isinstance(self.parent, Forall)
        shared = self.parent.iter_args
        for op in self.body.entry:
            if not isinstance(op, ParallelCombining):
                raise self.error("expected only ParallelCombiningOpInterface ops")
            if any(destination not in shared for destination in op.combined_into):
                raise op.error("may only insert into an output block argument")


class Forall(ConcurrentLoop, DestinationStyle, name="scf.forall"):
    dynamic_lower_bounds: Operands = operands(Index)
    dynamic_upper_bounds: Operands = operands(Index)
    dynamic_steps: Operands = operands(Index)
    static_lower_bounds: Property[tuple[int, ...]] = prop(DENSE_I64S, name="staticLowerBound")
    static_upper_bounds: Property[tuple[int, ...]] = prop(DENSE_I64S, name="staticUpperBound")
    static_steps: Property[tuple[int, ...]] = prop(DENSE_I64S, name="staticStep")
    inits: Operands = operands(AnyRankedTensor, name="outputs")
    outputs: Results = results(name="results")
    body: Body = region(blocks=1, name="region")
    mapping: Property[tuple[Attribute, ...] | None] = prop(_MAPPING, default=None)
    implicit_terminator = "scf.forall.in_parallel"

    @staticmethod
    def build(
        ranges: Sequence[LoopRange],
        inits: Sequence[Value] = (),
        mapping: tuple[Attribute, ...] | None = None,
        body: Region | None = None,
    ) -> Forall:
        """By default its body holds just an empty `InParallel`."""
        types = types_of(inits)
        body = body or region_ending_with(InParallel(Region(Block())), (*[INDEX] * len(ranges), *types))
        lower, upper, steps = ([each[part] for each in ranges] for part in range(3))
        dynamic = dynamic_part(lower), dynamic_part(upper), dynamic_part(steps)
        return Forall(*dynamic, static_part(lower), static_part(upper), static_part(steps), inits, types, body, mapping)

    @property
    def rank(self) -> int:
        return len(self.static_lower_bounds)

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.arguments[: self.rank]

    @property
    def ranges(self) -> Sequence[LoopRange]:
        return list(map(LoopRange, *[mix(numbers, values) for numbers, values in self._range_parts().values()]))

    def _range_parts(self) -> dict[str, tuple[Sequence[int], Sequence[Value]]]:
        return {
            "lower bound": (self.static_lower_bounds, self.dynamic_lower_bounds),
            "upper bound": (self.static_upper_bounds, self.dynamic_upper_bounds),
            "step": (self.static_steps, self.dynamic_steps),
        }

    @property
    def initial_values(self) -> Sequence[Value]:
        return self.inits

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        """The shared outputs, as the body sees them."""
        return self.body.arguments[self.rank :]

    @property
    def destination_positions(self) -> range:
        return range(len(self.operands) - len(self.inits), len(self.operands))

    @property
    def in_parallel(self) -> InParallel:
        terminator = self.body.entry.terminator
        assert isinstance(terminator, InParallel)
        return terminator

    def verify(self) -> None:
        rank, inits = self.rank, self.inits
        if len(self.outputs) != len(inits):
            raise self.error(f"produces {len(self.outputs)} results, but has only {len(inits)} outputs")
        if len(self.body.arguments) != rank + len(inits):
            raise self.error(f"region expects {rank} arguments")
        for variable in self.induction_variables:
            if variable.type is not INDEX:
                raise self.error(f"expects {variable.index}-th block argument to be an index")
        for init, argument, output in zip(inits, self.iter_args, self.outputs, strict=True):
            if argument.type is not init.type:
                raise self.error(f"type mismatch between {output.index}-th output and corresponding block argument")
        if self.mapping and sum(not _is_mask(attribute) for attribute in self.mapping) != rank:
            raise self.error("mapping attribute size must match op rank")
        if sum(map(_is_mask, self.mapping or ())) > 1:
            raise self.error('"mapping" supports at most one device masking attribute')
        for name, (numbers, values) in self._range_parts().items():
            if len(numbers) != rank:
                raise self.plain_error(f"expected {rank} {name} values, got {len(numbers)}")
            if numbers.count(DYNAMIC) != len(values):
                raise self.plain_error(f"expected {numbers.count(DYNAMIC)} dynamic {name} values")

    def verify_regions(self) -> None:
        self.verify_destinations()
        super().verify_regions()

    @classmethod
    def parse(cls, p: Parser) -> Op:
        variables = parse_induction_variables(p)

        def bounds(name: str) -> list[Mixed]:
            refs, numbers = parse_index_list(p, "()")
            if len(numbers) != len(variables):
                raise error_at(p.location(p.op_start), f"expected {len(variables)} {name} values, got {len(numbers)}")
            return mix(numbers, p.resolve_all(refs, INDEX))

        if p.accept_keyword("in"):
            ranges = [LoopRange(0, upper, 1) for upper in bounds("upper bound")]
        else:
            p.expect("=")
            lower = bounds("lower bound")
            p.expect_keyword("to")
            upper = bounds("upper bound")
            p.expect_keyword("step")
            ranges = list(map(LoopRange, lower, upper, bounds("step")))
        inits: list[Value] = []
        if p.accept_keyword("shared_outs"):
            start, (shared, refs), types = p.position, p.assignments(), p.arrow_types()
            inits = p.resolve_all(refs, types, start)
            variables += typed_arguments(shared, types)
        body = p.region(variables)
        last = body.last or body.insert(Block())
        if not (last.last and last.last.terminator):
            last.insert(InParallel(Region(Block()))).loc = p.location(p.op_start)
        p.attr_dict()
        return cls.build(ranges, inits, body=body)

    def print(self, p: Printer) -> None:
        ranges = self.ranges
        lower, upper, steps = (index_list(p, [each[part] for each in ranges], "()") for part in range(3))
        normalized = all(known_integer(each.lower) == 0 and known_integer(each.step) == 1 for each in ranges)
        p.write(f" ({p.values(self.induction_variables)})")
        p.write(f" in {upper} " if normalized else f" = {lower} to {upper} step {steps} ")
        if self.inits:
            p.write(f"shared_outs{p.assignments(self.iter_args, self.inits)} -> ({p.types_of(self.outputs)}) ")
        p.region(self.body, entry_arguments=False, terminators=bool(self.outputs))
        p.write(p.attr_dict(self, properties=("mapping",)))


def _is_mask(attribute: Attribute) -> bool:
    return isinstance(attribute, DeviceMask)
