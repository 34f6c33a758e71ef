"""The vcix dialect: calls of SiFive's vector coprocessor. The type of `opcode` gives the width of a register."""

from __future__ import annotations

from pyopt.dialects.llvm.constraints import Vector
from pyopt.dialects.llvm.intrinsics.general import GenericIntrinsic
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.core import Value
from pyopt.ir.declare.constraints import AnyFloat, signless
from pyopt.ir.declare.fields import Operand, OptionalOperand, Property, Result, operand, optional_operand, prop, result
from pyopt.ir.declare.kinds import AttributeKind
from pyopt.ir.dialect import Dialect
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I32, I64, IntegerType, Type

__all__ = ["Binary", "BinaryImmediate"]

_Register = signless(64) | signless(32)
_WORD = AttributeKind("", IntegerAttr).where(
    "32-bit signless integer attribute or 64-bit signless integer attribute", lambda value: value.type in (I32, I64)
)


class CoprocessorCall(GenericIntrinsic):
    result: Result = result(Vector)
    opcode: Property[IntegerAttr] = prop(_WORD)
    vector: Operand = operand(Vector, name="vs2")

    def verify(self) -> None:
        if self.length_or_all(None) is None and len(self.operands) < len(self.schema.operands):
            raise self.error("needs a vector length, since its result is scalable")

    def length_or_all(self, length: Value | None) -> Value | Attribute | None:
        type = self.result.type
        assert isinstance(type, VectorType)
        return length or (None if type.is_scalable else IntegerAttr(type.element_count, self.opcode.type))

    def arguments_with(self, second: Value | Attribute, length: Value | None) -> list[Value | Attribute]:
        return list(filter(None, [self.opcode, self.vector, second, self.length_or_all(length)]))

    def types_with(self, second: Type) -> list[Type]:
        return [self.result.type, self.opcode.type, self.vector.type, second, self.opcode.type]


class BinaryImmediate(CoprocessorCall, name="vcix.v.iv"):
    immediate: Property[IntegerAttr] = prop(_WORD, name="imm")
    length: OptionalOperand = optional_operand(_Register, default=None, name="vl")
    renamed = "llvm.riscv.sf.vc.v.iv.se"

    @property
    def call_arguments(self) -> list[Value | Attribute]:
        return self.arguments_with(IntegerAttr(self.immediate.value, self.opcode.type), self.length)

    @property
    def overloaded_types(self) -> list[Type]:
        return self.types_with(self.opcode.type)


class Binary(CoprocessorCall, name="vcix.v.sv"):
    other: Operand = operand(Vector | _Register | AnyFloat, name="op")
    length: OptionalOperand = optional_operand(_Register, default=None, name="vl")

    @property
    def llvm_name(self) -> str:
        type = self.other.type
        kind = "v" if isinstance(type, VectorType) else "x" if isinstance(type, IntegerType) else "f"
        return f"llvm.riscv.sf.vc.v.{kind}v.se"

    @property
    def call_arguments(self) -> list[Value | Attribute]:
        return self.arguments_with(self.other, self.length)

    @property
    def overloaded_types(self) -> list[Type]:
        return self.types_with(self.other.type)


Dialect("vcix")
