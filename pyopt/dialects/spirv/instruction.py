"""What every op of the dialect tells the serializer and `--spirv-update-vce`, and where it may stand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op, Value

#: An operand in the binary: a value's id, a literal number, or the id of a constant with an enumerant's number.
Word = Value | int | Attribute


class Instruction(Op):
    """A subclass gives its `opcode=`: that in SPIR-V or, for a GL op, in the GLSL.std.450 set."""

    opcode: ClassVar[int] = 0
    #: The least minor version of SPIR-V 1 that has it.
    since: ClassVar[int] = 0

    def __init_subclass__(cls, name: str = "", opcode: int = 0) -> None:
        super().__init_subclass__(name)
        cls.opcode = opcode

    @property
    def words(self) -> Sequence[Word]:
        """What follows the result's type and id."""
        return self.operands

    @property
    def capabilities(self) -> Sequence[str]:
        """Those that it needs, besides those of its types."""
        return ()


class InFunction(Op):
    def verify_interface(self) -> None:
        owner = next((op for op in self.ancestors() if op.symbol_table or isinstance(op, FunctionLike)), None)
        if not isinstance(owner, FunctionLike):
            raise self.error("failed to verify that op must appear in a function-like op's block")


class InModule(Op):
    def verify_interface(self) -> None:
        if not (self.parent and self.parent.symbol_table):
            raise self.error("failed to verify that op must appear in a module-like op's block")
