"""Variables, addresses, loads and stores."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.spirv.enums import MemoryAccessAttr, StorageClassAttr
from pyopt.dialects.spirv.instruction import Instruction, Word
from pyopt.dialects.spirv.types import AnySPIRV, Integer, Pointer, PointerType, member_type
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.core import Op, Value
from pyopt.ir.declare.enums import Flags
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
    inferred,
    operand,
    operands,
    optional_operand,
    prop,
    result,
)
from pyopt.ir.declare.kinds import ALIGNMENT, INT32
from pyopt.ir.declare.rules import TypesMatch
from pyopt.ir.types import Type
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_INITIALIZERS = ("spirv.Constant", "spirv.mlir.referenceof", "spirv.mlir.addressof")
_ALIGNMENT = INT32.where(ALIGNMENT.summary.replace("64", "32"), lambda value: value > 0 and value.bit_count() == 1)


def pointer_type(value: Value) -> PointerType:
    assert isinstance(value.type, PointerType)
    return value.type


class Variable(Instruction, name="spirv.Variable", opcode=59):
    result: Result = result(Pointer, effect="allocate")
    initializer: OptionalOperand = optional_operand(default=None)
    storage_class: Property[str] = prop(StorageClassAttr.kind(), default="Function")
    syntax = "(`init` `(` $initializer^ `)`)? attr-dict `:` type($result)"
    rules = (TypesMatch("the initializer has the pointee type", "result", "initializer", lambda type: type.pointee),)

    def verify(self) -> None:
        if {self.storage_class, pointer_type(self.result).storage} != {"Function"}:
            raise self.error(
                "can only be used to model function-level variables. "
                "Use spirv.GlobalVariable for module-level variables."
            )
        if self.initializer and not (self.initializer.op and self.initializer.op.name in _INITIALIZERS):
            raise self.error("initializer must be the result of a constant or spirv.GlobalVariable op")
        for name in ("descriptor_set", "binding", "built_in"):
            if name in self.attributes:
                raise self.error(f"cannot have '{name}' attribute (only allowed in spirv.GlobalVariable)")


def _addressed_type(base: Value, indices: Sequence[Value]) -> Type | None:
    type: Type | None = pointer_type(base).pointee
    for index in indices:
        type = type and member_type(type, constant_integer(index))
    return type and PointerType(type, pointer_type(base).storage)


class AccessChain(Instruction, name="spirv.AccessChain", opcode=65):
    base: Operand = operand(Pointer)
    indices: Operands = operands(Integer)
    result: Result = result(Pointer)
    syntax = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($indices) `->` type($result)"
    pure = True

    @staticmethod
    def build(base: Value, *indices: Value) -> AccessChain:
        type = _addressed_type(base, indices)
        assert type
        return AccessChain(base, indices, type)

    def verify(self) -> None:
        if (expected := _addressed_type(self.base, self.indices)) is None:
            raise self.error(f"has indices that name no member of '{pointer_type(self.base).pointee}'")
        if expected is not self.result.type:
            raise self.error(f"invalid result type: expected '{expected}', but provided '{self.result.type}'")


class Access(Instruction):
    """`"Storage" %pointer, ... ["Aligned", 4] : type`"""

    pointer: Operand = operand(Pointer)
    memory_access: Property[Flags | None] = prop(MemoryAccessAttr.kind(), default=None, kw_only=True)
    alignment: Property[int | None] = prop(_ALIGNMENT, default=None, kw_only=True)

    @property
    def words(self) -> Sequence[Word]:
        access = [] if self.memory_access is None else [MemoryAccessAttr(self.memory_access).number]
        return *self.operands, *access, *filter(None, [self.alignment])

    def verify(self) -> None:
        is_aligned = "Aligned" in (self.memory_access or ())
        if is_aligned and self.alignment is None:
            raise self.error("missing alignment value")
        if self.alignment and not is_aligned:
            access = "without aligned" if self.memory_access is None else "with non-aligned"
            raise self.error(f"invalid alignment specification {access} memory access specification")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        storage, refs = StorageClassAttr.parse_quoted(p), p.operands()
        access = alignment = None
        if p.accept("["):
            access = MemoryAccessAttr.parse_quoted(p)
            alignment = p.integer(32) if p.accept(",") else None
            p.expect("]")
        p.attr_dict()
        type = p.colon_type()
        values = p.resolve_all(refs, [PointerType(type, storage), type][: len(cls.schema.operands)])
        op = cls.create(values, [type] * len(cls.schema.results))
        op.memory_access, op.alignment = access, alignment
        return op

    def print(self, p: Printer) -> None:
        type = pointer_type(self.pointer)
        p.write(f' "{type.storage}" {p.values(self.operands)}')
        if self.memory_access is not None:
            alignment = f", {self.alignment}" if self.alignment else ""
            p.write(f' ["{MemoryAccessAttr(self.memory_access).words}"{alignment}]')
        p.write(f"{p.attr_dict(self)} : {p.type(type.pointee)}")


class Load(Access, name="spirv.Load", opcode=61):
    result: Result = inferred(AnySPIRV)
    rules = (TypesMatch("the result has the pointee type", "pointer", "result", lambda type: type.pointee),)


class Store(Access, name="spirv.Store", opcode=62):
    value: Operand = operand(AnySPIRV)
    rules = (TypesMatch("the value has the pointee type", "pointer", "value", lambda type: type.pointee),)
