"""Sequential loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.scf.branches import Yield
from pyopt.dialects.structured_control import CountedLoop, region_ending_with
from pyopt.interfaces.constants import constant_integer
from pyopt.interfaces.control_flow import (
    KnownOperands,
    LoopLike,
    LoopRange,
    RegionBranch,
    RegionExit,
    Target,
    contents_are_speculatable,
)
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Op, Value, types_of
from pyopt.ir.declare.constraints import Bool, SignlessIntegerOrIndex
from pyopt.ir.declare.fields import Body, Operand, Operands, Property, Results, operand, operands, prop, region, results
from pyopt.ir.declare.kinds import FLAG
from pyopt.ir.declare.rules import AllTypesMatch
from pyopt.ir.types import INDEX, NONE, Type
from pyopt.syntax.parser import Parser, typed_arguments
from pyopt.syntax.printer import Printer


class For(CountedLoop, name="scf.for"):
    lower_bound: Operand = operand(SignlessIntegerOrIndex, name="lowerBound")
    upper_bound: Operand = operand(SignlessIntegerOrIndex, name="upperBound")
    step: Operand = operand(SignlessIntegerOrIndex)
    inits: Operands = operands()
    outputs: Results = results()
    body: Body = region(blocks=1, name="region")
    unsigned: Property[bool] = prop(FLAG, default=False, name="unsignedCmp")
    rules = (AllTypesMatch("lower_bound", "upper_bound", "step"),)
    implicit_terminator = "scf.yield"

    @staticmethod
    def build(lower: Value, upper: Value, step: Value, inits: Sequence[Value] = (), *, unsigned: bool = False) -> For:
        """With `inits` its body is empty; without, it holds just its `Yield`."""
        types = types_of(inits)
        body = region_ending_with(None if inits else Yield(), (lower.type, *types))
        return For(lower, upper, step, inits, types, body, unsigned)

    @property
    def ranges(self) -> Sequence[LoopRange]:
        return [LoopRange(self.lower_bound, self.upper_bound, self.step)]

    @property
    def counts_unsigned(self) -> bool:
        return self.unsigned

    @property
    def initial_values(self) -> Sequence[Value]:
        return self.inits

    def is_speculatable(self) -> bool:
        # With another step it may never end.
        return constant_integer(self.step) == 1 and contents_are_speculatable(self)

    def verify(self) -> None:
        if len(self.inits) != len(self.outputs):
            raise self.error("mismatch in number of loop-carried values and defined values")

    def verify_regions(self) -> None:
        super().verify_regions()
        if types_of(self.induction_variables) != (self.lower_bound.type,):
            raise self.error("expected induction variable to be same type as bounds and step")

    def verify_carried_types(self) -> None:
        super().verify_carried_types()
        for output, argument in zip(self.outputs, self.iter_args, strict=True):
            self.verify_same_type(output.index, "region iter_arg", argument, "loop result", output)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        unsigned, variable = bool(p.accept_keyword("unsigned")), p.argument(NONE)
        p.expect("=")
        lower = p.operand()
        p.expect_keyword("to")
        upper = p.operand()
        p.expect_keyword("step")
        step = p.operand()
        arguments, inits, types = cls.parse_iter_args(p)
        type = p.type() if p.accept(":") else INDEX
        body = p.complete_region(p.region([variable._replace(type=type), *arguments]), cls)
        first, last, stride = p.resolve_all([lower, upper, step], type)
        op = cls(first, last, stride, p.resolve_all(inits, types), types, body, unsigned)
        p.attr_dict()
        return op

    def print(self, p: Printer) -> None:
        lower, upper, step = map(p.value, (self.lower_bound, self.upper_bound, self.step))
        p.write(f"{' unsigned' * self.unsigned} {p.value(self.induction_variable)} = {lower} to {upper} step {step}")
        p.write(self.iter_args_text(p))
        p.write(" " if self.step.type is INDEX else f"  : {p.type(self.step.type)} ")
        self.print_body(p)


class Condition(RegionExit, name="scf.condition"):
    condition: Operand = operand(Bool)
    arguments: Operands = operands(default=())
    syntax = "`(` $condition `)` attr-dict ($arguments^ `:` type($arguments))?"
    pure = True
    parents = ("scf.while",)

    @property
    def forwarded(self) -> Sequence[Value]:
        return self.arguments


class While(RegionBranch, LoopLike, name="scf.while"):
    inits: Operands = operands()
    outputs: Results = results()
    before: Body = region(blocks=1)
    after: Body = region(blocks=1)
    single_block = True

    @staticmethod
    def build(inits: Sequence[Value], result_types: Sequence[Type]) -> While:
        """Both blocks are left empty."""
        before, after = region_ending_with(None, types_of(inits)), region_ending_with(None, result_types)
        return While(inits, result_types, before, after)

    @property
    def condition(self) -> Condition:
        terminator = self.before.entry.terminator
        assert isinstance(terminator, Condition)
        return terminator

    @property
    def initial_values(self) -> Sequence[Value]:
        return self.inits

    @property
    def entry_operands(self) -> Sequence[Value]:
        return self.inits

    @property
    def iter_args(self) -> Sequence[Value]:
        return self.before.arguments

    @property
    def yielded(self) -> Sequence[Value]:
        return self.after.entry.terminator.operands

    def entry_targets(self, constants: KnownOperands = None) -> Sequence[Target]:
        return (self.before,)

    def exit_targets(self, terminator: Op, constants: KnownOperands = None) -> Sequence[Target]:
        if terminator.region is self.after:
            return (self.before,)
        if constants and isinstance(known := constants[0], IntegerAttr):
            return (self.after if known.value else None,)
        return None, self.after

    def verify(self) -> None:
        for name, each, expected in (("before", self.before, Condition), ("after", self.after, Yield)):
            if not isinstance(last := each.entry.terminator, expected):
                error = self.error(f"expects the '{name}' region to terminate with '{expected.name}'")
                raise error.note("terminator here", last.loc)

    def verify_regions(self) -> None:
        self.verify_edges()

    @classmethod
    def parse(cls, p: Parser) -> Op:
        arguments, inits = p.assignments() if p.at("(") else ([], [])
        start = p.position
        p.expect(":")
        type = p.function_type()
        if len(type.inputs) != len(inits):
            counts = f"(expected {len(inits)} got {len(type.inputs)})"
            raise p.error(f"expected as many input types as operands {counts}", start)
        values = p.resolve_all(inits, type.inputs)
        before = p.region(typed_arguments(arguments, type.inputs))
        p.expect_keyword("do")
        after = p.region()
        p.attr_dict(keyword=True)
        return cls(values, type.results, before, after)

    def print(self, p: Printer) -> None:
        if self.inits:
            p.write(f" {p.assignments(self.before.arguments, self.inits)}")
        p.write(f" : {p.functional_type(self.inits, self.outputs)} ")
        p.region(self.before, entry_arguments=False)
        p.write(" do ")
        p.region(self.after)
        p.write(p.attr_dict(self, keyword=True))
