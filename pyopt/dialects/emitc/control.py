"""Statements with bodies, and expressions of several operators."""

from __future__ import annotations

from pyopt.dialects.emitc.operators import CExpression
from pyopt.dialects.emitc.types import AnyLValue, CType, IntegerLike
from pyopt.interfaces.control_flow import verify_cases
from pyopt.ir.core import BlockArgument, Op, Region, types_of
from pyopt.ir.declare.constraints import Bool
from pyopt.ir.declare.fields import (
    Bodies,
    Body,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    operand,
    operands,
    optional_operand,
    prop,
    region,
    regions,
    result,
)
from pyopt.ir.declare.kinds import DENSE_I64S, FLAG
from pyopt.ir.declare.rules import AllTypesMatch
from pyopt.ir.types import I1, INDEX, FunctionType
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class Yield(Op, name="emitc.yield"):
    value: OptionalOperand = optional_operand(CType, default=None, name="result")
    syntax = "attr-dict ($value^ `:` type($value))?"
    pure = terminator = True
    parents = ("emitc.do", "emitc.expression", "emitc.for", "emitc.if", "emitc.switch")

    def verify(self) -> None:
        assert self.parent
        if self.value and len(self.parent.results) != 1 and not isinstance(self.parent, Do):
            raise self.error("yields a value not returned by parent")
        if not self.value and self.parent.results:
            raise self.error("does not yield a value to be returned by parent")


class Structured(Op):
    single_block = True
    implicit_terminator = "emitc.yield"
    default_dialect = "emitc"


class Expression(Structured, name="emitc.expression"):
    """One C expression. Its body's arguments stand for its operands, and are written with their names."""

    inputs: Operands = operands(CType | AnyLValue, name="defs")
    result: Result = result(CType)
    body: Body = region(blocks=1, name="region")
    do_not_inline: Property[bool] = prop(FLAG, default=False)
    isolated = graph_regions = True

    @property
    def root(self) -> Op:
        """The outermost operator."""
        root = self.body.entry.terminator.operands[0].op
        assert root
        return root

    @property
    def has_side_effects(self) -> bool:
        return any(isinstance(op, CExpression) and op.has_side_effects for op in self.body.entry)

    def verify(self) -> None:
        last = self.body.entry.last
        if not isinstance(last, Yield) or not last.value:
            raise self.error("must yield a value at termination")
        if not last.value.op:
            raise self.error("yielded value has no defining op")
        if last.value.op.parent is not self:
            raise self.error("yielded value not defined within expression")
        if last.value.type is not self.result.type:
            raise self.error("requires yielded type to match return type")
        if types_of(self.body.arguments) != types_of(self.inputs):
            raise self.error("requires an argument of the same type for each operand")
        self._verify_operators()

    def _verify_operators(self) -> None:
        repeated: set[Op | None] = set()
        for op in self.body.entry.without_terminator():
            if not isinstance(op, CExpression):
                raise self.error("contains an unsupported operation")
            if len(op.results) != 1:
                raise self.error("requires exactly one result for each operation")
            if op.is_unused:
                raise self.error("contains an unused operation")
        for op in reversed(self.body.entry):
            if any(value.op and value.op.block is op.block and not value.op.is_before(op) for value in op.operands):
                raise self.error("contains an operation that is used before its definition")
            if isinstance(op, CExpression) and (op in repeated or not op.results[0].has_one_use):
                if op.has_side_effects:
                    raise self.error("requires exactly one use for operations with side effects")
                repeated.update(value.op for value in op.operands)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        names, do_not_inline = p.operands(), bool(p.accept_keyword("noinline"))
        start, type = p.position, p.colon_type()
        if not isinstance(type, FunctionType):
            raise p.error("expected function type", start)
        inputs = p.resolve_all(names, type.inputs, start)
        if len(type.results) != 1:
            raise p.error("expected single return type", start)
        body = p.region_shadowing(names, type.inputs)
        p.attr_dict()
        return cls(inputs, type.results[0], body, do_not_inline)

    def print(self, p: Printer) -> None:
        p.write(f" {p.values(self.inputs)}{' noinline' * self.do_not_inline}")
        p.write(f" : {p.functional_type(self.inputs, self.results)} ")
        p.region_shadowing(self.body, self.inputs)
        p.write(p.attr_dict(self))


class For(Structured, name="emitc.for"):
    lower_bound: Operand = operand(IntegerLike, name="lowerBound")
    upper_bound: Operand = operand(IntegerLike, name="upperBound")
    step: Operand = operand(IntegerLike)
    body: Body = region(blocks=1, name="region")
    rules = (AllTypesMatch("lower_bound", "upper_bound", "step"),)
    recursive_effects = True

    @property
    def induction_variable(self) -> BlockArgument:
        return self.body.arguments[0]

    def verify_regions(self) -> None:
        if len(self.body.arguments) != 1:
            raise self.error("expected body to have a single block argument for the induction variable")
        if self.induction_variable.type is not self.step.type:
            raise self.error("expected induction variable to be same type as bounds and step")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        variable = p.argument(INDEX)
        p.expect("=")
        bounds = [p.operand()]
        for keyword in ("to", "step"):
            p.expect_keyword(keyword)
            bounds.append(p.operand())
        type = p.type() if p.accept(":") else INDEX
        lower, upper, step = p.resolve_all(bounds, type)
        body = p.complete_region(p.region([variable._replace(type=type)]), cls)
        p.attr_dict()
        return cls(lower, upper, step, body)

    def print(self, p: Printer) -> None:
        variable, lower, upper, step = map(p.value, (self.induction_variable, *self.operands))
        p.write(f" {variable} = {lower} to {upper} step {step} ")
        if self.step.type is not INDEX:
            p.write(f" : {p.type(self.step.type)} ")
        p.region(self.body, entry_arguments=False, terminators=False)
        p.write(p.attr_dict(self))


class If(Structured, name="emitc.if"):
    condition: Operand = operand(Bool)
    then_region: Body = region(blocks=1, name="thenRegion")
    else_region: Body = region(max_blocks=1, name="elseRegion")
    recursive_effects = True

    def verify(self) -> None:
        _verify_no_arguments(self)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        condition, then_region = p.resolve(p.operand(), I1), p.complete_region(p.region(), cls)
        else_region = p.complete_region(p.region(), cls) if p.accept_keyword("else") else Region()
        p.attr_dict()
        return cls(condition, then_region, else_region)

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.condition)} ")
        p.region(self.then_region, terminators=False)
        if not self.else_region.is_empty:
            p.write(" else ")
            p.region(self.else_region, terminators=False)
        p.write(p.attr_dict(self))


def _verify_no_arguments(op: Op) -> None:
    for index, each in enumerate(op.regions):
        if each.arguments:
            raise op.error(f"region #{index} should have no arguments")


class Switch(Structured, name="emitc.switch"):
    selector: Operand = operand(IntegerLike, name="arg")
    cases: Property[tuple[int, ...]] = prop(DENSE_I64S)
    default_region: Body = region(blocks=1, name="defaultRegion")
    case_regions: Bodies = regions(blocks=1, name="caseRegions")
    recursive_effects = True

    def verify(self) -> None:
        verify_cases(self, self.cases, self.case_regions)
        for index, each in enumerate(self.regions):
            last = each.entry.terminator
            if not isinstance(last, Yield):
                raise self.error(f"expected region to end with emitc.yield, but got {last.name}")
            if last.value:
                name = f"case region #{index - 1}" if index else "default region"
                error = self.error(f"expected each region to return 0 values, but {name} returns 1")
                raise error.note("see yield operation here", last.loc)
        _verify_no_arguments(self)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        selector = p.resolve(p.operand(), p.colon_type())
        p.attr_dict()
        cases, case_regions = [], []
        while p.accept_keyword("case"):
            cases.append(p.integer())
            case_regions.append(p.region())
        p.expect_keyword("default")
        return cls(selector, tuple(cases), p.complete_region(p.region(), cls), case_regions)

    def print(self, p: Printer) -> None:
        p.write(f" {p.typed_values([self.selector])}{p.attr_dict(self)} ")
        for value, each in zip(self.cases, self.case_regions, strict=True):
            p.newline()
            p.write(f"case {value} ")
            p.region(each)
        p.newline()
        p.write("default ")
        p.region(self.default_region, terminators=bool(self.default_region.entry.terminator.attributes))


class Do(Op, name="emitc.do"):
    """`do { body } while (condition);`"""

    body: Body = region(blocks=1, name="bodyRegion")
    condition: Body = region(blocks=1, name="conditionRegion")
    recursive_effects = True
    needs_terminator = False
    default_dialect = "emitc"

    def verify(self) -> None:
        ops = list(self.condition.entry)
        if len(ops) != 2:
            raise self.error(
                "condition region must contain exactly two operations: 'emitc.expression' followed by "
                f"'emitc.yield', but found {len(ops)} operations"
            )
        test, last = ops
        if not isinstance(test, Expression):
            raise self.error(f"expected first op in condition region to be 'emitc.expression', but got {test.name}")
        if types_of(test.results) != (I1,):
            returned = ", ".join(f"'{type}'" for type in types_of(test.results))
            raise self.error(f"emitc.expression in condition region must return 'i1', but returns {returned}")
        if not isinstance(last, Yield):
            raise self.error(f"expected last op in condition region to be 'emitc.yield', but got {last.name}")
        if len(last.operands) != 1:
            raise self.error(f"expected condition region to return 1 value, but it returns {len(last.operands)} values")
        if last.value is not test.result:
            raise self.plain_error("'emitc.yield' must return result of 'emitc.expression' from this condition region")
        if self.body.entry.last and self.body.entry.last.terminator:
            raise self.error("body region must not contain terminator")
        _verify_no_arguments(self)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        body = p.complete_region(p.region(), cls)
        p.expect_keyword("while")
        condition = p.region()
        p.attr_dict(keyword=True)
        return cls(body, condition)

    def print(self, p: Printer) -> None:
        p.write(" ")
        p.region(self.body)
        p.write(" while ")
        p.region(self.condition)
        p.write(p.attr_dict(self, keyword=True))
