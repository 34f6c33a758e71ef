"""Variables, addresses, loads and stores."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects.spirv.constraints import AnySPIRV, Composite, Follows, Integer, Pointer, pointee_of
from pyopt.dialects.spirv.enums import MemoryAccessAttr, StorageClassAttr
from pyopt.dialects.spirv.environment import parse_binding
from pyopt.dialects.spirv.instruction import Instruction
from pyopt.dialects.spirv.types import ArrayType, PointerType, StructType, member_type
from pyopt.interfaces.constants import constant_integer
from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr
from pyopt.ir.core import Op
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
from pyopt.ir.types import I32, Type
from pyopt.ir.values import Value, types_of
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer
from pyopt.syntax.scopes import ValueRef

_INITIALIZERS = ("spirv.Constant", "spirv.mlir.referenceof", "spirv.mlir.addressof")
ALIGNMENT32 = INT32.where(ALIGNMENT.summary.replace("64", "32"), lambda value: value > 0 and value.bit_count() == 1)
_MISMATCH = "mismatch in result type and pointer type"
_BLOCK_IO = "SPV_INTEL_subgroups SubgroupBufferBlockIOINTEL"


def pointer_type(value: Value) -> PointerType:
    assert isinstance(value.type, PointerType)
    return value.type


def is_physical_pointer(type: Type) -> bool:
    """Or an array of them."""
    type = type.element if isinstance(type, ArrayType) else type
    return isinstance(type, PointerType) and type.storage == "PhysicalStorageBuffer"


def parse_pointer_type(p: Parser) -> PointerType:
    p.expect(":")
    start, type = p.position, p.type()
    if not isinstance(type, PointerType):
        raise p.error("expected spirv.ptr type", start)
    return type


def parse_clause(p: Parser, keyword: str, read: Callable[[], str]) -> str | None:
    """`keyword(...)`, if that stands next."""
    if not p.accept_keyword(keyword):
        return None
    p.expect("(")
    value = read()
    p.expect(")")
    return value


def parse_decorations(p: Parser) -> dict[str, Attribute]:
    """`bind(0, 1) built_in("Name") {others}`, each optional."""
    found: dict[str, Attribute] = {}
    if p.accept_keyword("bind"):
        found["descriptor_set"], found["binding"] = (IntegerAttr(number, I32) for number in parse_binding(p))
    if built_in := parse_clause(p, "built_in", p.string):
        found["built_in"] = StringAttr(built_in)
    p.attr_dict()
    return found


class Variable(Instruction, name="spirv.Variable", opcode=59):
    result: Result = result(Pointer)
    initializer: OptionalOperand = optional_operand(default=None)
    storage_class: Property[str] = prop(StorageClassAttr.kind(), default="Function")
    encoding = "storage_class initializer"

    def verify(self) -> None:
        type = pointer_type(self.result)
        if self.storage_class != "Function":
            raise self.error(
                "can only be used to model function-level variables. "
                "Use spirv.GlobalVariable for module-level variables."
            )
        if type.storage != self.storage_class:
            raise self.error("storage class must match result pointer's storage class")
        if self.initializer and not (self.initializer.op and self.initializer.op.name in _INITIALIZERS):
            raise self.error("initializer must be the result of a constant or spirv.GlobalVariable op")
        if self.initializer and self.initializer.type is not type.pointee:
            raise self.error(f"initializer has type '{self.initializer.type}', but the variable holds '{type.pointee}'")
        for name in ("descriptor_set", "binding", "built_in"):
            if name in self.attributes:
                raise self.error(f"cannot have '{name}' attribute (only allowed in spirv.GlobalVariable)")
        if is_physical_pointer(type.pointee):
            count = len(self.attributes.keys() & {"aliased_pointer", "restrict_pointer"})
            if not count:
                demand = "must be decorated either 'AliasedPointer' or 'RestrictPointer'"
                raise self.error(f" with physical buffer pointer {demand}")
            if count > 1:
                raise self.error(" with physical buffer pointer must have exactly one aliasing decoration")

    @classmethod
    def parse(cls, p: Parser) -> Op:
        ref = None
        if p.accept_keyword("init"):
            p.expect("(")
            ref = p.operand()
            p.expect(")")
        decorations = parse_decorations(p)
        type = parse_pointer_type(p)
        return cls(type, p.resolve(ref, type.pointee) if ref else None, type.storage).with_attributes(decorations)

    def print(self, p: Printer) -> None:
        p.write(f" init({p.value(self.initializer)})" if self.initializer else "")
        p.write(f"{p.attr_dict(self)} : {p.type(self.result.type)}")


def _struct_index(index: Value) -> int | str:
    """Its number, or why it has none."""
    demand = "index must be an integer spirv.Constant to access element of spirv.struct"
    if index.op is None:
        return f"op {demand}"
    number = constant_integer(index) if index.op.name == "spirv.Constant" else None
    return f"{demand}, but provided {index.op.name}" if number is None else number


def _addressed_type(base: Value, indices: Sequence[Value]) -> PointerType | str:
    """The pointer's type, or why there is none."""
    type = pointer_type(base).pointee
    position: int | str = 0
    for index in indices:
        if not Composite.accepts(type):
            return f"op cannot extract from non-composite type '{type}' with index {position}"
        position = _struct_index(index) if isinstance(type, StructType) else 0
        if isinstance(position, str):
            return position
        if (member := member_type(type, position)) is None:
            return f"op index {position} out of bounds for '{type}'"
        type = member
    return PointerType(type, pointer_type(base).storage)


class Addressing(Instruction):
    base: Operand = operand(Pointer)
    pure = True

    def verify_path(self, indices: Sequence[Value]) -> None:
        expected, (actual,) = _addressed_type(self.base, indices), types_of(self.results)
        if isinstance(expected, str):
            raise self.plain_error(f"'spirv.AccessChain' {expected}")
        if expected is not actual:
            raise self.error(f"invalid result type: expected '{expected}', but provided '{actual}'")


class AccessChain(Addressing, name="spirv.AccessChain", opcode=65):
    indices: Operands = operands(Integer)
    result: Result = result(Pointer)
    syntax = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($indices) `->` type($result)"

    @staticmethod
    def build(base: Value, *indices: Value) -> AccessChain:
        """An index into a struct may be a constant of any dialect, until the op is verified."""
        type = pointer_type(base).pointee
        for index in indices:
            member = member_type(type, constant_integer(index))
            assert member
            type = member
        return AccessChain(base, indices, PointerType(type, pointer_type(base).storage))

    def verify(self) -> None:
        self.verify_path(self.indices)


class Stepping(Addressing):
    """Takes `base` to point into an array, and first steps on by `element`."""

    element: Operand = operand(Integer)
    indices: Operands = operands(Integer)
    result: Result = result(Pointer)
    syntax = """$base `[` $element ($indices^)? `]` attr-dict
                `:` type($base) `,` type($element) (`,` type($indices)^)? `->` type($result)"""

    def verify(self) -> None:
        self.verify_path(self.indices)


class PtrAccessChain(Stepping, name="spirv.PtrAccessChain", opcode=67):
    needs = "Addresses|PhysicalStorageBufferAddresses|VariablePointers|VariablePointersStorageBuffer"


class InBoundsPtrAccessChain(Stepping, name="spirv.InBoundsPtrAccessChain", opcode=70, needs="Addresses"): ...


def _verify_alignment(op: Op, access: Flags | None, alignment: int | None) -> None:
    is_aligned = "Aligned" in (access or ())
    if is_aligned and alignment is None:
        raise op.error("missing alignment value")
    if alignment and not is_aligned:
        manner = "without aligned" if access is None else "with non-aligned"
        raise op.error(f"invalid alignment specification {manner} memory access specification")


def _parse_access(p: Parser) -> tuple[Flags | None, int | None]:
    """`["Aligned", 4]`, or nothing."""
    if not p.accept("["):
        return None, None
    access, alignment = MemoryAccessAttr.parse_quoted(p), None
    if "Aligned" in access:
        p.expect(",")
        alignment = p.attribute_of(IntegerAttr, I32).value
    p.expect("]")
    return access, alignment


def _access_text(access: Flags | None, alignment: int | None) -> str:
    return "" if access is None else f' ["{MemoryAccessAttr(access).words}"{f", {alignment}" if alignment else ""}]'


def _parse_pointer_and_value(p: Parser) -> list[ValueRef]:
    start, refs = p.position, p.operands()
    if not refs:
        raise p.syntax_error("expected operand")
    if len(refs) != 2:
        raise p.error("expected 2 operands", start)
    return refs


class Access(Instruction):
    """`"Storage" %pointer, ... ["Aligned", 4] : type`"""

    pointer: Operand = operand(Pointer)
    memory_access: Property[Flags | None] = prop(MemoryAccessAttr.kind(), default=None, kw_only=True)
    alignment: Property[int | None] = prop(ALIGNMENT32, default=None, kw_only=True)

    def verify(self) -> None:
        _verify_alignment(self, self.memory_access, self.alignment)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        storage = StorageClassAttr.parse_quoted(p)
        refs = [p.operand()] if cls.schema.results else _parse_pointer_and_value(p)
        access, alignment = _parse_access(p)
        p.attr_dict()
        type = p.colon_type()
        p.attr_dict()
        values = p.resolve_all(refs, [PointerType(type, storage), type][: len(refs)])
        op = cls.create(values, [type] * len(cls.schema.results))
        op.memory_access, op.alignment = access, alignment
        return op

    def print(self, p: Printer) -> None:
        type = pointer_type(self.pointer)
        p.write(f' "{type.storage}" {p.values(self.operands)}{_access_text(self.memory_access, self.alignment)}')
        parts = [p.attr_dict(self), f" : {p.type(type.pointee)}"]
        p.write("".join(parts if self.results else reversed(parts)))


class Load(Access, name="spirv.Load", opcode=61):
    result: Result = inferred(AnySPIRV)
    rules = (Follows(_MISMATCH, "pointer", "result", pointee_of),)


class Store(Access, name="spirv.Store", opcode=62):
    value: Operand = operand(AnySPIRV)
    rules = (Follows(_MISMATCH, "pointer", "value", pointee_of),)


class CopyMemory(Access, name="spirv.CopyMemory", opcode=63):
    source: Operand = operand(Pointer)
    source_memory_access: Property[Flags | None] = prop(MemoryAccessAttr.kind(), default=None, kw_only=True)
    source_alignment: Property[int | None] = prop(ALIGNMENT32, default=None, kw_only=True)

    def verify(self) -> None:
        if pointer_type(self.pointer).pointee is not pointer_type(self.source).pointee:
            raise self.error("both operands must be pointers to the same type")
        super().verify()
        _verify_alignment(self, self.source_memory_access, self.source_alignment)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        target_storage, target = StorageClassAttr.parse_quoted(p), p.operand()
        p.expect(",")
        source_storage, source = StorageClassAttr.parse_quoted(p), p.operand()
        first, second = _parse_access(p), _parse_access(p) if p.accept(",") else (None, None)
        type = p.colon_type()
        p.attr_dict()
        op = cls(
            p.resolve(target, PointerType(type, target_storage)), p.resolve(source, PointerType(type, source_storage))
        )
        (op.memory_access, op.alignment), (op.source_memory_access, op.source_alignment) = first, second
        return op

    def print(self, p: Printer) -> None:
        p.write(",".join(f'  "{pointer_type(value).storage}" {p.value(value)}' for value in self.operands))
        p.write(_access_text(self.memory_access, self.alignment))
        # One description stands for both accesses.
        is_own = self.source_memory_access is not None
        access = (self.source_memory_access, self.source_alignment) if is_own else (self.memory_access, self.alignment)
        if second := _access_text(*access):
            p.write(f", {second}")
        p.write(f" : {p.type(pointer_type(self.pointer).pointee)}{p.attr_dict(self)}")


class SubgroupBlockRead(Instruction, name="spirv.INTEL.SubgroupBlockRead", opcode=5575, needs=_BLOCK_IO):
    pointer: Operand = operand(Pointer)
    result: Result = result(AnySPIRV)
    syntax = "$pointer attr-dict `:` type($pointer) `->` type($result)"

    def verify(self) -> None:
        if self.result.type.scalar is not pointer_type(self.pointer).pointee:
            raise self.error(_MISMATCH)


class SubgroupBlockWrite(Instruction, name="spirv.INTEL.SubgroupBlockWrite", opcode=5576, needs=_BLOCK_IO):
    """As in MLIR, its storage class is not printed. Without one, the pointer must be defined earlier."""

    pointer: Operand = operand(Pointer)
    value: Operand = operand(AnySPIRV)

    def verify(self) -> None:
        if self.value.type.scalar is not pointer_type(self.pointer).pointee:
            raise self.error(_MISMATCH)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        storage = None if p.at("%") else StorageClassAttr.parse_quoted(p)
        refs = _parse_pointer_and_value(p)
        p.attr_dict()
        type = p.colon_type()
        if not (pointer := PointerType(type.scalar, storage) if storage else p.known_type(refs[0])):
            raise p.error("expected a storage class, since the pointer is not yet defined", refs[0].position)
        return cls.create(p.resolve_all(refs, [pointer, type]))

    def print(self, p: Printer) -> None:
        p.write(f" {p.values(self.operands)}{p.attr_dict(self)} : {p.type(self.value.type)}")
