"""Regions that run at most once."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.structured_control import Conditional, region_ending_with
from pyopt.interfaces.control_flow import KnownOperands, RegionBranch, Target, verify_cases
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.declare.constraints import Bool, Index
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
from pyopt.ir.declare.kinds import DENSE_I64S, FLAG
from pyopt.ir.types import I1, INDEX, Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class Yield(Op, name="scf.yield"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True
    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")


def yield_of(region: Region) -> Yield:
    """The terminator of a region of one block."""
    terminator = region.entry.terminator
    assert isinstance(terminator, Yield)
    return terminator


class _OnCondition(Op):
    condition: Operand = operand(Bool)


class If(Conditional, _OnCondition, name="scf.if"):
    implicit_terminator = "scf.yield"

    @staticmethod
    def build(condition: Value, result_types: Sequence[Type] = (), *, with_else: bool = False) -> If:
        """With results it has two empty blocks; without, each block holds just its `Yield`."""
        if result_types:
            return If(condition, result_types, Region(Block()), Region(Block()))
        return If(condition, (), region_ending_with(Yield()), region_ending_with(Yield()) if with_else else Region())

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        both = super().entry_targets()
        if constants and isinstance(known := constants[0], IntegerAttr):
            return both[:1] if known.value else both[1:]
        return both

    def verify(self) -> None:
        if self.outputs and self.else_region.is_empty:
            raise self.error("must have an else block if defining values")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        return cls(p.resolve(p.operand(), I1), *cls.parse_branches(p))

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.condition)}{f' -> ({p.types_of(self.outputs)})' if self.outputs else ''}")
        self.print_branches(p)


class ExecuteRegion(RegionBranch, name="scf.execute_region"):
    outputs: Results = results()
    body: Body = region(name="region")
    no_inline: Property[bool] = prop(FLAG, default=False)

    def verify(self) -> None:
        if self.body.is_empty:
            raise self.error("region needs to have at least one block")
        if self.body.arguments:
            raise self.error("region cannot have any arguments")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        types, no_inline, body = p.arrow_types(), bool(p.accept_keyword("no_inline")), p.region()
        p.attr_dict()
        return cls(types, body, no_inline)

    def print(self, p: Printer) -> None:
        p.write(f"{p.arrow_types(self.outputs)} {'no_inline ' * self.no_inline}")
        p.region(self.body)
        p.write(p.attr_dict(self))


class IndexSwitch(RegionBranch, name="scf.index_switch"):
    selector: Operand = operand(Index, name="arg")
    cases: Property[tuple[int, ...]] = prop(DENSE_I64S)
    outputs: Results = results()
    default_region: Body = region(blocks=1, name="defaultRegion")
    case_regions: Bodies = regions(blocks=1, name="caseRegions")
    single_block = True
    implicit_terminator = "scf.yield"

    def region_for(self, value: int) -> Region:
        return self.case_regions[self.cases.index(value)] if value in self.cases else self.default_region

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        if constants and isinstance(known := constants[0], IntegerAttr):
            return (self.region_for(known.value),)
        return self.regions

    def verify(self) -> None:
        verify_cases(self, self.cases, self.case_regions)
        for index, each in enumerate(self.regions):
            self._verify_yield(each.entry.terminator, f"case region #{index - 1}" if index else "default region")

    def _verify_yield(self, last: Op, name: str) -> None:
        if not isinstance(last, Yield):
            raise self.error(f"expected region to end with scf.yield, but got {last.name}")
        if len(last.values) != len(self.outputs):
            counts = f"{len(self.outputs)} values, but {name} returns {len(last.values)}"
            raise self.error(f"expected each region to return {counts}").note("see yield operation here", last.loc)
        for output, value in zip(self.outputs, last.values, strict=True):
            if output.type is not value.type:
                error = self.error(f"expected result #{output.index} of each region to be '{output.type}'")
                raise error.note(f"{name} returns '{value.type}' here", last.loc)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        selector = p.operand()
        p.attr_dict()
        types = p.types() if p.accept("->") else []
        cases, case_regions = [], []
        while p.accept_keyword("case"):
            cases.append(p.integer())
            case_regions.append(p.region())
        p.expect_keyword("default")
        default = p.complete_region(p.region(), cls)
        return cls(p.resolve(selector, INDEX), tuple(cases), types, default, case_regions)

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.selector)}{p.attr_dict(self)}")
        p.write(f" -> {p.types_of(self.outputs)} " if self.outputs else " ")
        for value, each in zip(self.cases, self.case_regions, strict=True):
            p.newline()
            p.write(f"case {value} ")
            p.region(each)
        p.newline()
        p.write("default ")
        last = yield_of(self.default_region)
        p.region(self.default_region, terminators=bool(last.values or last.attributes))
