"""What every op of the dialect tells the serializer and `--spirv-update-vce`, and where it may stand."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.spirv.enums import Enumerant
from pyopt.interfaces.calls import FunctionLike
from pyopt.ir.core import Op


class Instruction(Op):
    """A subclass gives its `opcode=`: that in SPIR-V or, for an extended op, in its instruction set."""

    opcode: ClassVar[int] = 0
    #: What a target must have: a least version such as `v1.3`, extensions and capabilities. `A|B` is either.
    needs: ClassVar[str] = ""
    #: The fields that follow the result's type and id in the binary, if not all operands and then all properties.
    encoding: ClassVar[str] = ""
    #: Whether a specialization constant may be computed with it.
    specializable: ClassVar[bool] = False

    def __init_subclass__(cls, name: str = "", opcode: int = 0, needs: str = "") -> None:
        super().__init_subclass__(name)
        cls.opcode, cls.needs = opcode, needs or cls.needs

    def demands(self) -> list[str]:
        """Its `needs` and those of its enumerants, but not those of its types."""
        enumerants = (self.properties.get(name) for name in self.schema.properties)
        return [
            *self.needs.split(),
            *(need for each in enumerants if isinstance(each, Enumerant) for need in each.demands()),
        ]


class InFunction(Op):
    def verify_interface(self) -> None:
        owner = next((op for op in self.ancestors() if op.symbol_table or isinstance(op, FunctionLike)), None)
        if not isinstance(owner, FunctionLike):
            raise self.error("failed to verify that op must appear in a function-like op's block")


class InModule(Op):
    def verify_interface(self) -> None:
        if not (self.parent and self.parent.symbol_table):
            raise self.error("failed to verify that op must appear in a module-like op's block")
