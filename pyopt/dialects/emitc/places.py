"""Variables, and the ways to name, read and write a place in memory."""

from __future__ import annotations

from pyopt.dialects.emitc.operators import CExpression
from pyopt.dialects.emitc.types import (
    INITIALIZER,
    AnyArray,
    AnyLValue,
    AnyOpaque,
    AnyPointer,
    ArrayType,
    CType,
    LValueType,
    PointerType,
    Storage,
    held_type,
    is_integer_like,
    lvalue_of,
    verify_initializer,
)
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import BlockArgument, Op, types_of
from pyopt.ir.declare.fields import Operand, Operands, Property, Result, inferred, operand, operands, prop, result
from pyopt.ir.declare.kinds import STRING
from pyopt.ir.declare.rules import TypesMatch
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_SAME_REFERENT = "input and result reference the same type"


def _parse_place_type(p: Parser) -> LValueType:
    """`: !emitc.lvalue<t>`, or just `: <t>`."""
    p.expect(":")
    return LValueType.parse(p) if p.at("<") else p.type_of(LValueType, "emitc.lvalue")


class Variable(Op, name="emitc.variable"):
    value: Property[Attribute] = prop(INITIALIZER)
    result: Result = result(Storage, effect="allocate")

    def verify(self) -> None:
        verify_initializer(self, self.value, held_type(self.result.type))


class Load(CExpression, name="emitc.load"):
    place: Operand = operand(AnyLValue, effect="read", name="operand")
    result: Result = inferred()
    rules = (TypesMatch("result type matches value type of 'operand'", "place", "result", held_type),)

    @property
    def has_side_effects(self) -> bool:
        return True

    @classmethod
    def parse(cls, p: Parser) -> Op:
        place = p.operand()
        p.attr_dict()
        return cls(p.resolve(place, _parse_place_type(p)))

    def print(self, p: Printer) -> None:
        p.write(f" {p.value(self.place)}{p.attr_dict(self)} : <{p.type(self.result.type)}>")


class Assign(Op, name="emitc.assign"):
    place: Operand = operand(AnyLValue, effect="write", name="var")
    value: Operand = operand(CType)

    @classmethod
    def parse(cls, p: Parser) -> Op:
        value = p.resolve(p.operand(), p.colon_type())
        p.expect_keyword("to")
        place = p.resolve(p.operand(), _parse_place_type(p))
        p.attr_dict()
        return cls(place, value)

    def print(self, p: Printer) -> None:
        p.write(f" {p.typed_values([self.value])} to {p.value(self.place)}")
        p.write(f" : <{p.type(held_type(self.place.type))}>{p.attr_dict(self)}")

    def verify(self) -> None:
        if isinstance(self.place, BlockArgument):
            raise self.error("cannot assign to block argument")
        if self.value.type is not (held := held_type(self.place.type)):
            raise self.error(f"requires value's type ('{self.value.type}') to match variable's type ('{held}')")


class AddressOf(CExpression, name="emitc.address_of"):
    reference: Operand = operand(AnyLValue)
    result: Result = inferred(AnyPointer)
    syntax = "$reference `:` qualified(type($reference)) attr-dict"
    rules = (TypesMatch(_SAME_REFERENT, "reference", "result", lambda type: PointerType(type.held)),)


class Dereference(Op, name="emitc.dereference"):
    pointer: Operand = operand(AnyPointer)
    result: Result = inferred(AnyLValue)
    syntax = "$pointer `:` qualified(type($pointer)) attr-dict"
    rules = (TypesMatch(_SAME_REFERENT, "pointer", "result", lambda type: LValueType(type.pointee)),)


class Apply(CExpression, name="emitc.apply"):
    """`&` or `*`."""

    operator: Property[str] = prop(STRING, name="applicableOperator")
    value: Operand = operand(CType | AnyLValue, name="operand")
    result: Result = result(CType)
    syntax = "$operator `(` $value `)` attr-dict `:` functional-type(operands, results)"

    @property
    def has_side_effects(self) -> bool:
        return self.operator == "*"

    def verify(self) -> None:
        if self.operator not in ("&", "*"):
            raise self.error(f"applicable operator {'is illegal' if self.operator else 'must not be empty'}")
        if self.operator == "*":
            if not isinstance(self.value.type, PointerType):
                raise self.error("operand type must be a pointer when applying `*`")
        elif not isinstance(self.value.type, LValueType):
            raise self.error("operand type must be an lvalue when applying `&`")
        elif not isinstance(self.result.type, PointerType):
            raise self.error("result type must be a pointer when applying `&`")


class Member(Op, name="emitc.member"):
    member: Property[str] = prop(STRING)
    owner: Operand = operand(lvalue_of(AnyOpaque), name="operand")
    result: Result = result(Storage)


class MemberOfPointer(Op, name="emitc.member_of_ptr"):
    member: Property[str] = prop(STRING)
    owner: Operand = operand(lvalue_of(AnyOpaque | AnyPointer), name="operand")
    result: Result = result(Storage)


class Subscript(Op, name="emitc.subscript"):
    value: Operand = operand(AnyArray | AnyOpaque | AnyPointer)
    indices: Operands = operands(CType)
    result: Result = result(AnyLValue)
    syntax = "$value `[` $indices `]` attr-dict `:` functional-type(operands, results)"

    def verify(self) -> None:
        if isinstance(self.value.type, ArrayType):
            self._verify_on_array(self.value.type)
        elif isinstance(self.value.type, PointerType):
            self._verify_on_pointer(self.value.type)

    def _verify_on_array(self, array: ArrayType) -> None:
        requires = "on array operand requires"
        if len(self.indices) != len(array.shape):
            raise self.error(
                f"{requires} number of indices ({len(self.indices)}) to match the rank of the array type "
                f"({len(array.shape)})"
            )
        for position, type in enumerate(types_of(self.indices)):
            if not is_integer_like(type):
                raise self.error(f"{requires} index operand {position} to be integer-like, but got '{type}'")
        if array.element is not (held := held_type(self.result.type)):
            raise self.error(f"{requires} element type ('{array.element}') and result type ('{held}') to match")

    def _verify_on_pointer(self, pointer: PointerType) -> None:
        requires = "on pointer operand requires"
        if len(self.indices) != 1:
            raise self.error(f"{requires} one index operand, but got {len(self.indices)}")
        if not is_integer_like(type := self.indices[0].type):
            raise self.error(f"{requires} index operand to be integer-like, but got '{type}'")
        if pointer.pointee is not (held := held_type(self.result.type)):
            raise self.error(f"{requires} pointee type ('{pointer.pointee}') and result type ('{held}') to match")
