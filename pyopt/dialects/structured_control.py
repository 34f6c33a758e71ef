"""What the loops and conditionals of affine and scf have in common."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.control_flow import KnownOperands, LoopLike, RegionBranch, Target, contents_are_speculatable
from pyopt.ir.core import Block, BlockArgument, Op, OpResult, Region, Value
from pyopt.ir.declare.fields import Body, Results, region, results
from pyopt.ir.types import INDEX, Type
from pyopt.syntax.parser import Argument, Parser, ValueRef, typed_arguments
from pyopt.syntax.printer import Printer


def region_ending_with(terminator: Op | None, argument_types: Sequence[Type] = ()) -> Region:
    block = Block(argument_types)
    if terminator:
        block.insert(terminator)
    return Region(block)


class Conditional(RegionBranch):
    """What the `if` of this dialect and of others share."""

    outputs: Results = results()
    then_region: Body = region(blocks=1, name="thenRegion")
    else_region: Body = region(max_blocks=1, name="elseRegion")
    single_block = True

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        return self.then_region, None if self.else_region.is_empty else self.else_region

    def is_speculatable(self) -> bool:
        return contents_are_speculatable(self)

    def verify_interface(self) -> None:
        for index, each in enumerate(self.regions):
            if each.arguments:
                raise self.error(f"region #{index} should have no arguments")

    @classmethod
    def parse_branches(cls, p: Parser) -> tuple[list[Type], Region, Region]:
        types, then_region = p.arrow_types(), p.complete_region(p.region(), cls)
        else_region = p.complete_region(p.region(), cls) if p.accept_keyword("else") else Region()
        p.attr_dict()
        return types, then_region, else_region

    def print_branches(self, p: Printer) -> None:
        p.write(" ")
        p.region(self.then_region, terminators=bool(self.outputs))
        if not self.else_region.is_empty:
            p.write(" else ")
            p.region(self.else_region, terminators=bool(self.outputs))
        p.write(p.attr_dict(self))


class CountedLoop(RegionBranch, LoopLike):
    """What the `for` of this dialect and of others share: one induction variable, then the carried values."""

    single_block = allocation_scope = True

    @property
    def induction_variable(self) -> BlockArgument:
        return self.regions[0].arguments[0]

    @property
    def induction_variables(self) -> Sequence[Value]:
        return self.regions[0].arguments[:1]

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return self.regions[0].arguments[1:]

    @property
    def yielded(self) -> Sequence[Value]:
        return self.regions[0].entry.terminator.operands

    def carry_also(self, init: Value, yielded: Value) -> tuple[BlockArgument, OpResult]:
        """Let it carry one more value, and give that value inside and after the loop."""
        body = self.regions[0].entry
        body.terminator.set_operands([*body.terminator.operands, yielded])
        self.schema.operands[-1].assign(self, [*self.initial_values, init])
        self.results = (*self.results, OpResult(init.type, self, len(self.results)))
        return body.add_argument(init.type, init.loc), self.results[-1]

    @property
    def entry_operands(self) -> Sequence[Value]:
        return self.initial_values

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        return self.regions[0], None

    def exit_targets(self, terminator: Op, constants: KnownOperands = None) -> Sequence[Target]:
        return self.regions[0], None

    def inputs_of(self, target: Target) -> Sequence[Value]:
        return self.iter_args if target else self.results

    @staticmethod
    def parse_iter_args(p: Parser) -> tuple[list[Argument], list[ValueRef], list[Type]]:
        """An optional `iter_args(%a = %x) -> types`."""
        if not p.accept_keyword("iter_args"):
            return [], [], []
        arguments, inits = p.assignments()
        p.expect("->")
        types = p.result_types()
        if len(types) != len(arguments):
            raise p.error("mismatch in number of loop-carried values and defined values", p.op_start)
        return typed_arguments(arguments, types), inits, types

    def iter_args_text(self, p: Printer) -> str:
        if not self.results:
            return ""
        return f" iter_args{p.assignments(self.iter_args, self.initial_values)} -> ({p.types_of(self.results)})"

    def print_body(self, p: Printer) -> None:
        p.region(self.regions[0], entry_arguments=False, terminators=bool(self.results))
        p.write(p.attr_dict(self))


def parse_induction_variables(p: Parser) -> list[Argument]:
    return p.delimited("()", lambda: p.argument(INDEX), " in argument list")
