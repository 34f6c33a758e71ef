"""Terminators other than `llvm.return` and `llvm.invoke`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.cf.ops import Jump, MultiWayBranch, TwoWayBranch, case_values_attribute, verify_branch_weights
from pyopt.dialects.llvm.attributes.metadata import LoopAnnotation
from pyopt.dialects.llvm.constraints import AnyLLVM, Pointer
from pyopt.interfaces.branches import Branch
from pyopt.ir.attributes import to_signed
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.declare.constraints import SignlessInteger
from pyopt.ir.declare.fields import (
    Operand,
    OperandGroups,
    Operands,
    Property,
    Successors,
    operand,
    operand_groups,
    operands,
    prop,
    successors,
)
from pyopt.ir.declare.kinds import DENSE_I32S
from pyopt.ir.types import IntegerType
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer


class Br(Jump, name="llvm.br"):
    arguments: Operands = operands(AnyLLVM, default=())
    loop_annotation: Property[LoopAnnotation | None] = prop(LoopAnnotation.kind(), default=None)


class CondBr(TwoWayBranch, name="llvm.cond_br"):
    true_arguments: Operands = operands(AnyLLVM)
    false_arguments: Operands = operands(AnyLLVM)
    loop_annotation: Property[LoopAnnotation | None] = prop(LoopAnnotation.kind(), default=None)


class Switch(MultiWayBranch, name="llvm.switch"):
    flag: Operand = operand(SignlessInteger)
    branch_weights: Property[tuple[int, ...] | None] = prop(DENSE_I32S, default=None)

    def verify(self) -> None:
        verify_branch_weights(self, self.branch_weights)
        values = self.case_values
        if (values.type.element_count if values else 0) != len(self.case_destinations):
            raise self.error("expects number of case values to match number of case destinations")
        if values and values.type.element is not self.flag.type:
            raise self.plain_error("expects case value type to match condition value type")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref = p.operand()
        p.expect(":")
        flag = p.resolve(ref, p.type_of(IntegerType, "builtin.integer"))
        p.expect(",")
        default, values = p.successor_and_operands(), []

        def case() -> tuple[Block, list[Value]]:
            values.append(p.integer(None))
            p.expect(":")
            return p.successor_and_operands()

        edges = p.delimited("[]", case)
        p.attr_dict()
        blocks, arguments = [block for block, _ in edges], [passed for _, passed in edges]
        return cls(flag, *default, case_values_attribute(values, flag), blocks, arguments)

    def print(self, p: Printer) -> None:
        p.write(f" {p.typed_values([self.flag])}, {p.successor(self.default_destination, self.default_arguments)} [")
        assert isinstance(self.flag.type, IntegerType)
        cases = zip(self.cases, self.case_destinations, self.case_arguments, strict=True)
        for index, (value, block, arguments) in enumerate(cases):
            p.write("," * bool(index))
            p.newline(1)
            p.write(f"{to_signed(value, self.flag.type.width)}: {p.successor(block, arguments)}")
        p.newline()
        p.write(f"]{p.attr_dict(self, properties=['branch_weights'])}")


class IndirectBr(Branch, name="llvm.indirectbr"):
    address: Operand = operand(Pointer)
    destinations: Successors = successors()
    arguments: OperandGroups = operand_groups(sizes="indbr_operand_segments")
    pure = True

    def successor_operands(self, index: int) -> Sequence[Value]:
        return next(iter(self.arguments[index : index + 1]), ())

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        self.arguments = (*self.arguments[:index], values, *self.arguments[index + 1 :])

    @classmethod
    def parse(cls, p: Parser) -> Op:
        address = p.resolve(p.operand(), p.colon_type())
        p.expect(",")
        edges = p.delimited("[]", p.successor_and_operands)
        p.attr_dict()
        return cls(address, [block for block, _ in edges], [passed for _, passed in edges])

    def print(self, p: Printer) -> None:
        p.write(f" {p.typed_values([self.address])}, [")
        for index, block in enumerate(self.destinations):
            p.write("," * bool(index))
            p.newline()
            p.write(p.successor(block, self.successor_operands(index)))
        if self.destinations:
            p.newline()
        p.write(f"]{p.attr_dict(self)}")


class Resume(Op, name="llvm.resume"):
    value: Operand = operand(AnyLLVM)
    syntax = "$value attr-dict `:` type($value)"
    terminator = True


class Unreachable(Op, name="llvm.unreachable"):
    syntax = "attr-dict"
    terminator = True
