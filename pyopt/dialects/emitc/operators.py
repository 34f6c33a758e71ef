"""The ops of which a C expression is made."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.emitc.types import (
    INITIALIZER,
    PTRDIFF_T,
    UNINITIALIZED,
    Arithmetic,
    ArrayType,
    CType,
    IntegerLike,
    OpaqueAttr,
    OpaqueType,
    PointerType,
    is_array_element,
    is_fundamental,
    verify_initializer,
)
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, TypeAttr
from pyopt.ir.core import Op, types_of
from pyopt.ir.declare.constraints import Bool
from pyopt.ir.declare.enums import IntegerEnum
from pyopt.ir.declare.fields import (
    Operand,
    Operands,
    Property,
    Result,
    Results,
    inferred,
    operand,
    operands,
    prop,
    result,
    results,
)
from pyopt.ir.declare.kinds import ARRAY, STRING
from pyopt.ir.declare.rules import AllTypesMatch
from pyopt.ir.types import INDEX, IntegerType, Type

_FUNCTIONAL = "attr-dict `:` functional-type(operands, results)"


class CExpression(Op):
    """An op that may stand in an `emitc.expression`."""

    @property
    def has_side_effects(self) -> bool:
        return False


class Operator(CExpression):
    #: As C writes it.
    sign: ClassVar[str]
    syntax = f"operands {_FUNCTIONAL}"

    @property
    def has_side_effects(self) -> bool:
        return not all(map(is_fundamental, types_of(self.operands)))


class Unary(Operator):
    value: Operand = operand(CType)
    result: Result = result(CType)


class Binary(Operator):
    lhs: Operand = operand(CType)
    rhs: Operand = operand(CType)
    result: Result = result(CType)


class Scaling(Operator):
    lhs: Operand = operand(Arithmetic)
    rhs: Operand = operand(Arithmetic)
    result: Result = result(Arithmetic)


class Logical(Operator):
    lhs: Operand = operand(CType)
    rhs: Operand = operand(CType)
    result: Result = inferred(Bool)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs)"


def _is_offset(type: Type) -> bool:
    return isinstance(type, IntegerType | OpaqueType)


class Add(Binary, name="emitc.add"):
    sign = "+"

    def verify(self) -> None:
        others = [type for type in types_of(self.operands) if not isinstance(type, PointerType)]
        if not others:
            raise self.error("requires that at most one operand is a pointer")
        if len(others) == 1 and not _is_offset(others[0]):
            raise self.error("requires that one operand is an integer or of opaque type if the other is a pointer")


class Sub(Binary, name="emitc.sub"):
    sign = "-"

    def verify(self) -> None:
        from_pointer = isinstance(self.lhs.type, PointerType)
        if not isinstance(self.rhs.type, PointerType):
            if from_pointer and not _is_offset(self.rhs.type):
                raise self.error("requires that rhs is an integer, pointer or of opaque type if lhs is a pointer")
        elif not from_pointer:
            raise self.error("rhs can only be a pointer if lhs is a pointer")
        elif not (_is_offset(self.result.type) or self.result.type is PTRDIFF_T):
            raise self.error(
                "requires that the result is an integer, ptrdiff_t or of opaque type if lhs and rhs are pointers"
            )


class Mul(Scaling, name="emitc.mul"):
    sign = "*"


class Div(Scaling, name="emitc.div"):
    sign = "/"


class Rem(Operator, name="emitc.rem"):
    lhs: Operand = operand(IntegerLike)
    rhs: Operand = operand(IntegerLike)
    result: Result = result(IntegerLike)
    sign = "%"


class BitwiseAnd(Binary, name="emitc.bitwise_and"):
    sign = "&"


class BitwiseOr(Binary, name="emitc.bitwise_or"):
    sign = "|"


class BitwiseXor(Binary, name="emitc.bitwise_xor"):
    sign = "^"


class LeftShift(Binary, name="emitc.bitwise_left_shift"):
    sign = "<<"


class RightShift(Binary, name="emitc.bitwise_right_shift"):
    sign = ">>"


class BitwiseNot(Unary, name="emitc.bitwise_not"):
    sign = "~"


class UnaryMinus(Unary, name="emitc.unary_minus"):
    sign = "-"


class UnaryPlus(Unary, name="emitc.unary_plus"):
    sign = "+"


class LogicalAnd(Logical, name="emitc.logical_and"):
    sign = "&&"


class LogicalOr(Logical, name="emitc.logical_or"):
    sign = "||"


class LogicalNot(Operator, name="emitc.logical_not"):
    value: Operand = operand(CType)
    result: Result = inferred(Bool)
    sign = "!"
    syntax = "$value attr-dict `:` type($value)"


class Cmp(Operator, name="emitc.cmp"):
    predicate: Property[str] = prop(IntegerEnum(("eq", "ne", "lt", "le", "gt", "ge", "three_way")))
    lhs: Operand = operand(CType)
    rhs: Operand = operand(CType)
    result: Result = result(CType)
    syntax = f"$predicate `,` operands {_FUNCTIONAL}"


class Conditional(CExpression, name="emitc.conditional"):
    condition: Operand = operand(Bool)
    true_value: Operand = operand(CType)
    false_value: Operand = operand(CType)
    result: Result = inferred(CType)
    syntax = "$condition `,` $true_value `,` $false_value attr-dict `:` type($result)"
    rules = (AllTypesMatch("true_value", "false_value", "result"),)


class Cast(CExpression, name="emitc.cast"):
    source: Operand = operand(CType)
    result: Result = result(CType, name="dest")
    syntax = "$source attr-dict `:` type($source) `to` type($result)"

    def verify(self) -> None:
        source, target = self.source.type, self.result.type
        if isinstance(source, ArrayType):
            is_valid = len(source.shape) == 1 and source.shape[0] > 0 and target is PointerType(source.element)
        else:
            is_valid = is_array_element(source) and is_array_element(target)
        if not is_valid:
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")


class Constant(CExpression, ConstantLike, name="emitc.constant"):
    value: Property[Attribute] = prop(INITIALIZER)
    result: Result = result(CType)
    pure = False

    @property
    def has_side_effects(self) -> bool:
        return not is_fundamental(self.result.type)

    def verify(self) -> None:
        verify_initializer(self, self.value, self.result.type)
        if self.value is UNINITIALIZED:
            raise self.error("value must not be empty")


class Literal(Op, name="emitc.literal"):
    """Text that is written wherever the result is used."""

    value: Property[str] = prop(STRING)
    result: Result = result(CType)
    syntax = "$value attr-dict `:` type($result)"
    pure = True

    def verify(self) -> None:
        if not self.value:
            raise self.error("value must not be empty")


class CallOpaque(CExpression, name="emitc.call_opaque"):
    """Calls by a name in C. In `args`, an index stands for that operand."""

    callee: Property[str] = prop(STRING)
    arguments: Operands = operands(CType)
    outputs: Results = results(CType)
    args: Property[tuple[Attribute, ...] | None] = prop(ARRAY, default=None)
    template_args: Property[tuple[Attribute, ...] | None] = prop(ARRAY, default=None)
    syntax = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"

    @property
    def has_side_effects(self) -> bool:
        return True

    def verify(self) -> None:
        if not self.callee:
            raise self.error("callee must not be empty")
        for each in self.args or ():
            if isinstance(each, IntegerAttr) and each.type is INDEX and not 0 <= each.value < len(self.arguments):
                raise self.error("index argument is out of range")
            if isinstance(each, ArrayAttr):
                raise self.error("array argument has no type")
        if not all(
            isinstance(each, TypeAttr | IntegerAttr | FloatAttr | OpaqueAttr) for each in self.template_args or ()
        ):
            raise self.error("template argument has invalid type")
        if any(isinstance(type, ArrayType) for type in types_of(self.outputs)):
            raise self.error("cannot return array type")
