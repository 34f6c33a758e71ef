"""The types of C, the builtin types that C can express, and values written as C text."""

from __future__ import annotations

import re
from typing import Annotated, Self

from pyopt.ir.attributes import Attribute, StringAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import Constraint, instance_of
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE
from pyopt.ir.shaped import DYNAMIC, TensorType
from pyopt.ir.types import BF16, F16, F32, F64, INDEX, IntegerType, TupleType, Type
from pyopt.syntax.format.declared import DeclaredAttribute, DeclaredType
from pyopt.syntax.format.notations import SHAPE
from pyopt.syntax.parser import Parser


class ArrayType(DeclaredType, name="emitc.array"):
    shape: Annotated[tuple[int, ...], SHAPE]
    element: Type
    syntax = "`<` $shape `` $element `>`"

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        shape = SHAPE.parse(p)
        if DYNAMIC in shape:
            raise p.error("expected static shape")
        if re.match("[0-9]", p.text[p.position : p.position + 1]):
            raise p.syntax_error("expected 'x' in dimension list")
        element_start, element = p.position, p.type()
        if not is_array_element(element):
            raise p.error(f"invalid array element type ''{element}''", element_start)
        p.expect(">")
        if not shape:
            raise p.error("shape must not be empty", start)
        return cls(shape, element)


class LValueType(DeclaredType, name="emitc.lvalue"):
    """A place that can be assigned to."""

    held: Type

    def problem(self) -> str | None:
        if not is_supported(self.held):
            return f"!emitc.lvalue must wrap supported emitc type, but got '{self.held}'"
        return "!emitc.lvalue cannot wrap !emitc.array type" if isinstance(self.held, ArrayType) else None


class OpaqueType(DeclaredType, name="emitc.opaque"):
    text: str

    def problem(self) -> str | None:
        if self.text.endswith("*"):
            return "pointer not allowed as outer type with !emitc.opaque, use !emitc.ptr instead"
        return None if self.text else "expected non empty string in !emitc.opaque type"


class PointerType(DeclaredType, name="emitc.ptr"):
    pointee: Type

    def problem(self) -> str | None:
        return "pointers to lvalues are not allowed" if isinstance(self.pointee, LValueType) else None


class SizeType(DeclaredType, name="emitc.size_t"): ...


class SignedSizeType(DeclaredType, name="emitc.ssize_t"): ...


class PtrDiffType(DeclaredType, name="emitc.ptrdiff_t"): ...


class OpaqueAttr(DeclaredAttribute, name="emitc.opaque"):
    text: str


SIZE_T, SSIZE_T, PTRDIFF_T = POINTER_WIDE = SizeType(), SignedSizeType(), PtrDiffType()
UNINITIALIZED = OpaqueAttr("")


def is_integer(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.width in (1, 8, 16, 32, 64)


def is_float(type: Type) -> bool:
    return type in (F16, BF16, F32, F64)


def is_integer_like(type: Type) -> bool:
    return is_integer(type) or type is INDEX or type in POINTER_WIDE or isinstance(type, OpaqueType)


def is_array_element(type: Type) -> bool:
    return is_integer_like(type) or is_float(type) or isinstance(type, PointerType)


def is_fundamental(type: Type) -> bool:
    """Whether no C++ program can overload the operators on it."""
    return is_array_element(type) and not isinstance(type, OpaqueType)


def is_supported(type: Type) -> bool:
    match type:
        case PointerType():
            return is_supported(type.pointee)
        case ArrayType():
            return _can_be_member(type.element)
        case TensorType():
            return DYNAMIC not in type.shape and _can_be_member(type.element)
        case TupleType():
            return all(map(_can_be_member, type.elements))
    return is_array_element(type)


def _can_be_member(type: Type) -> bool:
    return not isinstance(type, ArrayType) and is_supported(type)


CType = Constraint("type supported by EmitC", is_supported)
IntegerLike = Constraint("integer, index or opaque type supported by EmitC", is_integer_like)
Arithmetic = Constraint("floating-point type supported by EmitC", is_float) | IntegerLike
AnyArray = instance_of(ArrayType, "EmitC array type", "emitc.array")
AnyLValue = instance_of(LValueType, "EmitC lvalue type", "emitc.lvalue")
AnyOpaque = instance_of(OpaqueType, "EmitC opaque type", "emitc.opaque")
AnyPointer = instance_of(PointerType, "EmitC pointer type", "emitc.ptr")
Storage = AnyArray | AnyLValue
INITIALIZER = ANY_ATTRIBUTE.where(
    "An opaque attribute or TypedAttr instance",
    lambda value: isinstance(value, OpaqueAttr) or value.value_type is not None,
)


def lvalue_of(held: Constraint) -> Constraint:
    summary = f"emitc.lvalue of {held.summary} values"
    return Constraint(summary, lambda type: isinstance(type, LValueType) and held.accepts(type.held))


def held_type(type: Type) -> Type:
    """What an lvalue holds; any other type itself."""
    return type.held if isinstance(type, LValueType) else type


def initializer_type(type: Type) -> Type:
    """The type of the attribute that initializes a global or a field of `type`."""
    return TensorType(type.shape, type.element) if isinstance(type, ArrayType) else type


def verify_initializer(op: Op, value: Attribute, type: Type) -> None:
    if isinstance(value, OpaqueAttr):
        return
    if isinstance(value, StringAttr):
        raise op.error("string attributes are not supported, use #emitc.opaque instead")
    if value.value_type is not type and not (value.value_type is INDEX and type in POINTER_WIDE):
        raise op.error(
            f"requires attribute to either be an #emitc.opaque attribute or it's type ('{value.value_type}') "
            f"to match the op's result type ('{type}')"
        )
