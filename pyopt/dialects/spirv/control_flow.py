"""Branches, returns, and the structured selections and loops in which branches must stand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.dialects.cf import Jump, MultiWayBranch, TwoWayBranch
from pyopt.dialects.spirv.constraints import AnySPIRV, Integer
from pyopt.dialects.spirv.enums import LoopControlAttr, SelectionControlAttr
from pyopt.dialects.spirv.instruction import InFunction, Instruction
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Block, Op, types_of
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Body, Operand, Operands, Property, Results, operand, operands, prop, region, results
from pyopt.ir.declare.kinds import INT32_ARRAY, INTEGER_ELEMENTS
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.types import Type
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

DIRECTIVES["BranchWeights"] = Directive(
    lambda p: [tuple(p.delimited("[]", lambda: p.integer(32)))],
    lambda p, weights: p.write(str(list(weights))),
    lambda p: p.at("["),
)


class Branch(Jump, InFunction, Instruction, name="spirv.Branch", opcode=249): ...


class BranchConditional(TwoWayBranch, InFunction, Instruction, name="spirv.BranchConditional", opcode=250):
    branch_weights: Property[tuple[int, ...] | None] = prop(INT32_ARRAY, default=None)
    syntax = """$condition (custom<BranchWeights>($branch_weights)^)? `,`
                $true_destination (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
                $false_destination (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict"""

    def verify(self) -> None:
        weights = self.branch_weights
        if weights is not None and len(weights) != 2:
            raise self.error("must have exactly two branch weights")
        if weights and not any(weights):
            raise self.error("branch weights cannot both be zero")


class Switch(MultiWayBranch, InFunction, Instruction, name="spirv.Switch", opcode=251):
    flag: Operand = operand(Integer)
    case_values: Property[DenseElementsAttr | None] = prop(INTEGER_ELEMENTS, default=None, name="literals")

    def verify(self) -> None:
        values, count = self.case_values, len(self.case_destinations)
        if values and values.type.element is not self.flag.type:
            raise self.error(
                f"'selector' type ('{self.flag.type}') should match literals type ('{values.type.element}')"
            )
        if (given := len(self.cases)) != count:
            raise self.error(f"number of literals ({given}) should match number of targets ({count})")


class Kill(Instruction, name="spirv.Kill", opcode=252, needs="Shader"):
    syntax = "attr-dict"
    terminator = True


class Exit(InFunction, Instruction):
    syntax = "attr-dict"
    terminator = True

    @property
    def declared_results(self) -> Sequence[Type]:
        function = self.enclosing(FunctionLike)
        assert function
        return function.result_types


class Return(Exit, name="spirv.Return", opcode=253):
    pure = return_like = True

    def verify(self) -> None:
        if declared := self.declared_results:
            raise self.error(f"cannot be used in functions returning value{'s' * (len(declared) > 1)}")


class ReturnValue(Exit, name="spirv.ReturnValue", opcode=254):
    value: Operand = operand(AnySPIRV)
    syntax = "$value attr-dict `:` type($value)"
    pure = return_like = True

    def verify(self) -> None:
        declared, type = self.declared_results, self.value.type
        if len(declared) != 1:
            raise self.error(f"returns 1 value but enclosing function requires {len(declared)} results")
        if declared[0] is not type:
            raise self.error(f" return value's type ('{type}') mismatch with function's result type ('{declared[0]}')")


class Unreachable(Exit, name="spirv.Unreachable", opcode=255):
    def verify(self) -> None:
        if self.block and self.block.is_entry:
            raise self.error("cannot be used in reachable block")


class Merge(Op, name="spirv.mlir.merge"):
    values: Operands = operands(default=())
    syntax = "attr-dict ($values^ `:` type($values))?"
    pure = terminator = return_like = True
    parents = ("spirv.mlir.selection", "spirv.mlir.loop")


class Construct(InFunction, Instruction):
    """Its last block is where control merges again, and gives its results."""

    outputs: Results = results()
    body: Body = region()

    @property
    def merge_block(self) -> Block:
        assert self.body.last
        return self.body.last

    def verify_regions(self) -> None:
        if self.body.is_empty and not self.outputs:
            return
        merges = [op for block in self.body for op in block if isinstance(op, Merge)]
        if self.body.is_empty or not isinstance(self.merge_block.first, Merge):
            raise self.error("last block must be the merge block with only one 'spirv.mlir.merge' op")
        if len(merges) > 1:
            raise self.error("should not have 'spirv.mlir.merge' op outside the merge block")
        if types_of(merges[0].values) != types_of(self.outputs):
            raise self.error("has results that do not match those of its merge block")
        self.verify_blocks(list(self.body))

    def verify_blocks(self, blocks: Sequence[Block]) -> None:
        if len(blocks) < 2:
            raise self.error("must have a selection header block")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        (name, field), control = next(iter(cls.schema.properties.items())), {}
        if p.accept_keyword("control"):
            storage: Any = field.kind.storage
            p.expect("(")
            cases = [storage.parse_case(p, ("None", *storage.cases))]
            while p.accept("|"):
                cases.append(storage.parse_case(p, storage.cases))
            control[name] = storage(frozenset(cases) - {"None"})
            p.expect(")")
        types = p.types() if p.accept("->") else []
        return cls.create((), types, control, regions=[p.region()])

    def print(self, p: Printer) -> None:
        (control,) = self.properties.values()
        if isinstance(control, SelectionControlAttr | LoopControlAttr) and control.value:
            p.write(f" control({control.words})")
        p.write(f" -> {p.types_of(self.outputs)} " if self.outputs else " ")
        p.region(self.body, entry_arguments=False)


class Selection(Construct, name="spirv.mlir.selection", opcode=247):
    control: Property[Flags] = prop(SelectionControlAttr.kind(), default=NO_FLAGS, name="selection_control")


class Loop(Construct, name="spirv.mlir.loop", opcode=246):
    """Its blocks are the entry, the header, the body, the one that continues, and the merge."""

    control: Property[Flags] = prop(LoopControlAttr.kind(), default=NO_FLAGS, name="loop_control")

    def verify_blocks(self, blocks: Sequence[Block]) -> None:
        if len(blocks) < 2:
            raise self.error("must have an entry block branching to the loop header block")
        if len(blocks) < 3:
            raise self.error("must have a loop header block branched from the entry block")
        if blocks[0].first is not blocks[0].last or blocks[0].successors != (blocks[1],):
            raise self.error("entry block must only have one 'spirv.Branch' op to the second block")
        if len(blocks) < 4:
            raise self.error("requires a loop continue block branching to the loop header block")
        _, header, *body, continuing, _ = blocks
        if header not in continuing.successors:
            raise self.error(
                "second to last block must be the loop continue block that branches to the loop header block"
            )
        if any(header in block.successors for block in (header, *body)):
            raise self.error("can only have the entry and loop continue block branching to the loop header block")
