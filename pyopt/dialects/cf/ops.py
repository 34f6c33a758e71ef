"""Branches and assertions."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.interfaces.branches import Branch
from pyopt.ir.attributes import Attribute, IntegerAttr, to_unsigned
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.declare.constraints import AnyInteger, Bool
from pyopt.ir.declare.fields import (
    Operand,
    OperandGroups,
    Operands,
    Property,
    Successor,
    Successors,
    integers_of,
    operand,
    operand_groups,
    operands,
    prop,
    successor,
    successors,
)
from pyopt.ir.declare.kinds import DENSE_I32S, INTEGER_ELEMENTS, STRING
from pyopt.ir.effects import Effect
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import IntegerType
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_CASE_SIZES = "case_operand_segments"


#: Marks an assertion that buffers have the sizes or strides that an op needs.
SIZE_CHECK = "pyopt.size_check"


class Assert(Op, name="cf.assert"):
    condition: Operand = operand(Bool)
    message: Property[str] = prop(STRING, name="msg")
    syntax = "$condition `,` $message attr-dict"

    def effects(self) -> Sequence[Effect]:
        return [Effect("write")]


class Jump(Branch):
    """An unconditional branch, of this dialect or another."""

    destination: Successor = successor()
    arguments: Operands = operands(default=())
    syntax = "$destination (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
    pure = True

    def successor_operands(self, index: int) -> Sequence[Value]:
        return self.arguments

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        self.arguments = values

    def successor_for(self, constants: Sequence[Attribute | None]) -> Block:
        return self.destination


class TwoWayBranch(Branch):
    """A conditional branch, of this dialect or another."""

    condition: Operand = operand(Bool)
    true_destination: Successor = successor()
    true_arguments: Operands = operands()
    false_destination: Successor = successor()
    false_arguments: Operands = operands()
    branch_weights: Property[tuple[int, ...] | None] = prop(DENSE_I32S, default=None)
    syntax = """$condition (`weights` `(` $branch_weights^ `)`)? `,`
                $true_destination (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
                $false_destination (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict"""
    pure = True

    def successor_operands(self, index: int) -> Sequence[Value]:
        return self.false_arguments if index else self.true_arguments

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        if index:
            self.false_arguments = values
        else:
            self.true_arguments = values

    def successor_for(self, constants: Sequence[Attribute | None]) -> Block | None:
        if not isinstance(constants[0], IntegerAttr):
            return None
        return self.true_destination if constants[0].value else self.false_destination

    def verify(self) -> None:
        verify_branch_weights(self, self.branch_weights)


def verify_branch_weights(op: Op, weights: Sequence[int] | None) -> None:
    if not weights:
        return
    if len(weights) != len(op.successors):
        counts = f"{len(weights)} vs {len(op.successors)}"
        raise op.plain_error(f"expects number of branch weights to match number of successors: {counts}")
    if not any(weights):
        raise op.plain_error("branch weights cannot all be zero")


class MultiWayBranch(Branch):
    """A switch, of this dialect or another."""

    flag: Operand = operand(AnyInteger)
    default_destination: Successor = successor()
    default_arguments: Operands = operands()
    case_values: Property[DenseElementsAttr | None] = prop(INTEGER_ELEMENTS, default=None)
    case_destinations: Successors = successors(default=())
    case_arguments: OperandGroups = operand_groups(sizes=_CASE_SIZES, default=())
    pure = True

    @property
    def cases(self) -> tuple[int, ...]:
        return self.case_values.numbers if self.case_values else ()

    def successor_operands(self, index: int) -> Sequence[Value]:
        if not index:
            return self.default_arguments
        # Going through `case_arguments` would build every group for each successor.
        sizes = integers_of(self, _CASE_SIZES)
        start = 1 + len(self.default_arguments) + sum(sizes[: index - 1])
        return self.operands[start : start + sum(sizes[index - 1 : index])]

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        if index:
            groups = self.case_arguments
            self.case_arguments = (*groups[: index - 1], values, *groups[index:])
        else:
            self.default_arguments = values

    def successor_for(self, constants: Sequence[Attribute | None]) -> Block | None:
        if not self.cases:
            return self.default_destination
        if not isinstance(flag := constants[0], IntegerAttr):
            return None
        cases = self.cases
        return self.case_destinations[cases.index(flag.value)] if flag.value in cases else self.default_destination

    def verify_interface(self) -> None:
        if len(self.case_arguments) != len(self.case_destinations):
            counts = f"({len(self.case_arguments)}) should match number of case destinations"
            raise self.error(f"number of case operand groups {counts} ({len(self.case_destinations)})")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref = p.operand()
        p.expect(":")
        flag = p.resolve(ref, p.type_of(IntegerType, "builtin.integer"))
        p.expect(",")
        p.expect("[")
        p.expect_keyword("default")
        p.expect(":")
        default, values, edges = p.successor_and_operands(), [], []
        while p.accept(","):
            values.append(p.integer(None))
            p.expect(":")
            edges.append(p.successor_and_operands())
        p.expect("]")
        p.attr_dict()
        blocks, arguments = [block for block, _ in edges], [passed for _, passed in edges]
        return cls(flag, *default, case_values_attribute(values, flag), blocks, arguments)

    def print(self, p: Printer) -> None:
        p.write(f" {p.typed_values([self.flag])}, [")
        p.newline(1)
        p.write(f"default: {p.successor(self.default_destination, self.default_arguments)}")
        assert isinstance(self.flag.type, IntegerType)
        for value, block, arguments in zip(self.cases, self.case_destinations, self.case_arguments, strict=True):
            p.write(",")
            p.newline(1)
            p.write(f"{to_unsigned(value, self.flag.type.width)}: {p.successor(block, arguments)}")
        if self.cases:
            p.newline()
        p.write(f"]{p.attr_dict(self)}")


def case_values_attribute(values: Sequence[int], flag: Value) -> DenseElementsAttr | None:
    """The `case_values` of a switch on `flag`."""
    return DenseElementsAttr.of_numbers(VectorType((len(values),), flag.type), values) if values else None


class Br(Jump, name="cf.br"): ...


class CondBr(TwoWayBranch, name="cf.cond_br"): ...


class Switch(MultiWayBranch, name="cf.switch"):
    def verify(self) -> None:
        values, count = self.case_values, len(self.case_destinations)
        if values and values.type.element is not self.flag.type:
            types = f"('{self.flag.type}') should match case value type ('{values.type.element}')"
            raise self.error(f"'flag' type {types}")
        if (given := values.type.element_count if values else 0) != count:
            raise self.error(f"number of case values ({given}) should match number of case destinations ({count})")
