"""The complex ops, and the attribute for a complex number."""

from __future__ import annotations

from typing import Self

from pyopt.dialects import arith
from pyopt.dialects.arith import FASTMATH
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.constraints import AnyComplex, AnyFloat, Bool, SignlessInteger
from pyopt.ir.declare.enums import NO_FLAGS, Flags
from pyopt.ir.declare.fields import Operand, Property, Result, inferred, operand, prop, result
from pyopt.ir.declare.kinds import ARRAY
from pyopt.ir.declare.rules import AllTypesMatch, SameOperandsAndResultType, TypesMatch
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.types import ComplexType, FloatType, IntegerType, Type
from pyopt.support.interning import Speller
from pyopt.syntax.parser import Parser


def part_type(type: Type) -> Type:
    assert isinstance(type, ComplexType)
    return type.element


FloatComplex = AnyComplex.where(
    "complex type with floating-point elements", lambda type: isinstance(part_type(type), FloatType)
)


class NumberAttr(DialectAttribute, name="complex.number"):
    real: FloatAttr
    imaginary: FloatAttr

    @property
    def value_type(self) -> ComplexType:
        return ComplexType(self.real.type)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        p.expect(":")
        start, type = p.position, p.type()
        if not isinstance(type, FloatType):
            raise p.error("element type of the complex attribute must be float like type", start)
        real = p.attribute_of(FloatAttr, type)
        p.expect(",")
        imaginary = p.attribute_of(FloatAttr, type)
        p.expect(">")
        return cls(real, imaginary)

    def spell_stripped(self, s: Speller) -> str:
        return f"<:{s.text(self.real.type)} {s.untyped(self.real)}, {s.untyped(self.imaginary)}>"

    def spell(self, s: Speller) -> str:
        return f"{super().spell(s)} : {s.text(self.value_type)}"


class Constant(ConstantLike, name="complex.constant"):
    value: Property[tuple[Attribute, ...]] = prop(ARRAY)
    result: Result = result(AnyComplex)
    syntax = "$value attr-dict `:` type($result)"

    def result_name(self, index: int) -> str:
        return "cst"

    def verify(self) -> None:
        if len(self.value) != 2:
            raise self.error("requires 'value' to be a complex constant, represented as array of two values")
        if not all(isinstance(part, FloatAttr | IntegerAttr) for part in self.value):
            raise self.error("requires attribute's elements to be float or integer attributes")
        real, imaginary, expected = *(part.value_type for part in self.value), part_type(self.result.type)
        if real is not expected or imaginary is not expected:
            raise self.error(
                f"requires attribute's element types ('{real}', '{imaginary}') to match the element type of the "
                f"op's return type ('{expected}')"
            )


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    if isinstance(value, ArrayAttr) and isinstance(type, ComplexType):
        return Constant(value.elements, type)
    return arith.materialize_constant(value, type)


class Create(Op, name="complex.create"):
    real: Operand = operand(AnyFloat)
    imaginary: Operand = operand(AnyFloat)
    result: Result = result(FloatComplex)
    syntax = "$real `,` $imaginary attr-dict `:` type($result)"
    rules = (
        AllTypesMatch("real", "imaginary"),
        TypesMatch("complex element type matches real operand type", "result", "real", part_type),
    )
    pure = True


class Bitcast(Op, name="complex.bitcast"):
    input: Operand = operand()
    result: Result = result()
    syntax = "$input attr-dict `:` type($input) `to` type($result)"
    pure = True

    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        if source is target:
            return
        for role, type in (("operand", source), ("result", target)):
            if not isinstance(type, IntegerType | FloatType | ComplexType):
                raise self.error(f"{role} must be int/float/complex")
        if isinstance(source, ComplexType) == isinstance(target, ComplexType):
            raise self.error("requires that either input or output has a complex type")
        if _bits(source) != _bits(target):
            raise self.error("casting bitwidths do not match")


def _bits(type: Type) -> int:
    return 2 * arith.element_bits(type.element) if isinstance(type, ComplexType) else arith.element_bits(type)


class Unary(Op):
    input: Operand = operand(FloatComplex)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    syntax = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)"
    pure = True


class Function(Unary):
    result: Result = inferred(FloatComplex)
    rules = (SameOperandsAndResultType,)


class RealValued(Unary):
    result: Result = inferred(AnyFloat)
    rules = (TypesMatch("complex element type matches result type", "input", "result", part_type),)


class Binary(Op):
    lhs: Operand = operand(FloatComplex)
    rhs: Operand = operand(FloatComplex)
    fastmath: Property[Flags] = prop(FASTMATH, default=NO_FLAGS)
    result: Result = inferred(FloatComplex)
    syntax = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    rules = (SameOperandsAndResultType,)
    pure = True


class Comparison(Op):
    lhs: Operand = operand(FloatComplex)
    rhs: Operand = operand(FloatComplex)
    result: Result = inferred(Bool)
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"
    rules = (AllTypesMatch("lhs", "rhs"),)
    pure = True


class Powi(Op, name="complex.powi"):
    lhs: Operand = operand(FloatComplex)
    rhs: Operand = operand(SignlessInteger)
    fastmath: Property[Flags | None] = prop(FASTMATH, default=None)
    result: Result = inferred(FloatComplex)
    syntax = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($rhs)"
    rules = (AllTypesMatch("lhs", "result"),)
    pure = True


class Abs(RealValued, name="complex.abs"): ...


class Angle(RealValued, name="complex.angle"): ...


class Im(RealValued, name="complex.im"): ...


class Re(RealValued, name="complex.re"): ...


class Conj(Function, name="complex.conj"): ...


class Cos(Function, name="complex.cos"): ...


class Exp(Function, name="complex.exp"): ...


class Expm1(Function, name="complex.expm1"): ...


class Log(Function, name="complex.log"): ...


class Log1p(Function, name="complex.log1p"): ...


class Neg(Function, name="complex.neg"): ...


class Rsqrt(Function, name="complex.rsqrt"): ...


class Sign(Function, name="complex.sign"): ...


class Sin(Function, name="complex.sin"): ...


class Sqrt(Function, name="complex.sqrt"): ...


class Tan(Function, name="complex.tan"): ...


class Tanh(Function, name="complex.tanh"): ...


class Add(Binary, name="complex.add"): ...


class Atan2(Binary, name="complex.atan2"): ...


class Div(Binary, name="complex.div"): ...


class Mul(Binary, name="complex.mul"): ...


class Pow(Binary, name="complex.pow"): ...


class Sub(Binary, name="complex.sub"): ...


class Eq(Comparison, name="complex.eq"): ...


class Neq(Comparison, name="complex.neq"): ...
