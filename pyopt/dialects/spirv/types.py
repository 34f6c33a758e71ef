"""Pointers, arrays and structs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Self

from pyopt.dialects.spirv.enums import DECORATIONS, StorageClassAttr
from pyopt.ir.declare.constraints import Constraint, instance_of
from pyopt.ir.dialect import DialectType, OpaqueType
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import F16, F32, F64, I1, FloatType, IntegerType, Type
from pyopt.support.interning import Speller
from pyopt.syntax.parser import Parser


def is_scalar(type: Type) -> bool:
    return type in (I1, F16, F32, F64) or (isinstance(type, IntegerType) and type.width in (8, 16, 32, 64))


def _is_scalar_or_vector(type: Type) -> bool:
    if isinstance(type, VectorType):
        return type.shape in ((2,), (3,), (4,), (8,), (16,)) and not type.is_scalable and is_scalar(type.element)
    return is_scalar(type)


def is_spirv_type(type: Type) -> bool:
    return isinstance(type, SPIRVType | OpaqueType) or _is_scalar_or_vector(type)


class SPIRVType(DialectType): ...


def _parse_member(p: Parser) -> Type:
    start, type = p.position, p.type()
    if not is_spirv_type(type):
        raise p.error(f"cannot use '{type}' to compose SPIR-V types", start)
    return type


def _parse_stride(p: Parser) -> int:
    stride = 0
    if p.accept(","):
        p.expect_keyword("stride")
        p.expect("=")
        start, stride = p.position, p.integer(32)
        if stride <= 0:
            raise p.error("ArrayStride must be greater than zero", start)
    p.expect(">")
    return stride


class PointerType(SPIRVType, name="spirv.ptr"):
    pointee: Type
    storage: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        pointee = _parse_member(p)
        p.expect(",")
        storage = StorageClassAttr.parse_case(p, StorageClassAttr.cases)
        p.expect(">")
        return cls(pointee, storage)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.text(self.pointee)}, {self.storage}>"


class ArrayType(SPIRVType, name="spirv.array"):
    count: int
    element: Type
    stride: int = 0

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start, count = p.position, p.integer(32)
        if count <= 0:
            raise p.error("expected array length greater than 0", start)
        if not p.accept("x"):
            raise p.missing("expected 'x' in dimension list")
        return cls(count, _parse_member(p), _parse_stride(p))

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.count} x {s.text(self.element)}{f', stride={self.stride}' if self.stride else ''}>"


class RuntimeArrayType(SPIRVType, name="spirv.rtarray"):
    element: Type
    stride: int = 0

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        return cls(_parse_member(p), _parse_stride(p))

    def spell_stripped(self, s: Speller) -> str:
        return f"<{s.text(self.element)}{f', stride={self.stride}' if self.stride else ''}>"


#: A struct member's type, its offset if it has one, and its decorations.
Member = tuple[Type, int | None, tuple[str, ...]]


class StructType(SPIRVType, name="spirv.struct"):
    members: tuple[Member, ...]
    decorations: tuple[str, ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        def decoration() -> str:
            start, name = p.position, p.keyword()
            if name not in DECORATIONS:
                raise p.error(f"invalid decoration '{name}'", start)
            return name

        def member() -> Member:
            type = _parse_member(p)
            items = p.delimited("[]", lambda: decoration() if p.peek_keyword() else p.integer(32)) if p.at("[") else []
            offset = next((item for item in items if isinstance(item, int)), None)
            return type, offset, tuple(item for item in items if isinstance(item, str))

        p.expect("<")
        members = p.delimited("()", member)
        if len({offset is None for _, offset, _ in members}) > 1:
            raise p.error("offset specification must be given for all members")
        decorations = p.separated(decoration) if p.accept(",") else []
        p.expect(">")
        return cls(tuple(members), tuple(decorations))

    def spell_stripped(self, s: Speller) -> str:
        members = []
        for type, offset, decorations in self.members:
            notes = ", ".join([*[str(offset)] * (offset is not None), *decorations])
            members.append(s.text(type) + (f" [{notes}]" if notes else ""))
        return f"<{', '.join(['(' + ', '.join(members) + ')', *self.decorations])}>"


def member_type(composite: Type, index: int | None) -> Type | None:
    """None if there is no such member. An `index` of None is one that is not constant."""
    if isinstance(composite, StructType):
        return composite.members[index][0] if index is not None and 0 <= index < len(composite.members) else None
    if not isinstance(composite, ArrayType | RuntimeArrayType | VectorType):
        return None
    return composite.element if index is None or index >= 0 else None


def member_count(composite: Type) -> int:
    """0 for a scalar, and for an array whose length is not known."""
    if isinstance(composite, StructType):
        return len(composite.members)
    if isinstance(composite, VectorType):
        return composite.shape[0]
    return composite.count if isinstance(composite, ArrayType) else 0


def _scalar_or_vector(summary: str, test: Callable[[Type], bool]) -> Constraint:
    return Constraint(
        f"{summary} or fixed-length vector of {summary} values of length 2/3/4/8/16",
        lambda type: _is_scalar_or_vector(type) and test(type.scalar),
    )


Integers = _scalar_or_vector("8/16/32/64-bit integer", lambda type: isinstance(type, IntegerType) and type is not I1)
Words = _scalar_or_vector("Int32", lambda type: isinstance(type, IntegerType) and type.width == 32)
Floats = _scalar_or_vector("16/32/64-bit float", lambda type: isinstance(type, FloatType))
NarrowFloats = _scalar_or_vector("16/32-bit float", lambda type: type in (F16, F32))
Bools = _scalar_or_vector("bool", lambda type: type is I1)
Numbers = Integers | Floats
Integer = Integers.where("8/16/32/64-bit integer", is_scalar)
Float = Floats.where("16/32/64-bit float", is_scalar)
AnySPIRV = Constraint("any SPIR-V type", is_spirv_type)
Pointer = instance_of(PointerType, "any SPIR-V pointer type", "spirv.pointer")
Composite = AnySPIRV.where("any SPIR-V composite type", lambda type: not (is_scalar(type) or Pointer.accepts(type)))
