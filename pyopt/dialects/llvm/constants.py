"""Constants: numbers, strings and aggregates; undefined, poison and zero values."""

from __future__ import annotations

import math
from typing import ClassVar

from pyopt.dialects.llvm.attributes.flags import PoisonAttr, UndefAttr, ZeroAttr
from pyopt.dialects.llvm.constraints import AnyLLVM, Token
from pyopt.dialects.llvm.globals import AddressOf, string_type
from pyopt.dialects.llvm.types import ArrayType, PointerType, StructType, TargetType, is_compatible
from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import ArrayAttr, Attribute, FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import Property, Result, prop, result
from pyopt.ir.declare.kinds import ANY_ATTRIBUTE
from pyopt.ir.elements import DenseElementsAttr, ElementsAttr, number_attr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import FloatType, IntegerType, NumberType, Type
from pyopt.support.text import to_bytes


def _layers(type: Type) -> list[Type]:
    """`type` and, through arrays and vectors, each element type inside it."""
    layers = [type]
    while isinstance(type, ArrayType | VectorType):
        layers.append(type := type.element)
    return layers


def _element_count(type: Type) -> int:
    return type.count if isinstance(type, ArrayType) else type.element_count if isinstance(type, VectorType) else 1


class Constant(ConstantLike, name="llvm.mlir.constant"):
    value: Property[Attribute] = prop(ANY_ATTRIBUTE)
    result: Result = result(AnyLLVM)
    syntax = "`(` $value `)` attr-dict `:` type($result)"

    def verify(self) -> None:
        value, type = self.value, self.result.type
        if isinstance(value, StringAttr):
            if type is not string_type(value.value):
                count = len(to_bytes(value.value))
                raise self.error(f"expected array type of {count} i8 elements for the string constant")
        elif isinstance(type, StructType):
            self._verify_struct(value, type)
        elif isinstance(type, TargetType):
            raise self.error("does not support target extension type.")
        elif isinstance(value, IntegerAttr):
            if not isinstance(type, IntegerType):
                raise self.error("expected integer type")
        elif isinstance(value, FloatAttr):
            self._verify_floats(value.type)
        elif isinstance(value, ElementsAttr):
            self._verify_elements(value)
        elif not isinstance(value, ArrayAttr):
            raise self.error("only supports integer, float, string or elements attributes")
        elif isinstance(type, ArrayType):
            self._verify_array_of_structs(value, type, 0)
        else:
            raise self.error("expected array or struct type for array attribute")

    def _verify_struct(self, value: Attribute, type: StructType) -> None:
        if not isinstance(value, ArrayAttr):
            raise self.error("expected array attribute for struct type")
        if len(value.elements) != len(type.fields):
            raise self.error(f"expected array attribute of size {len(type.fields)}")
        for index, (element, field) in enumerate(zip(value.elements, type.fields, strict=True)):
            if not isinstance(field, NumberType):
                raise self.error("expected struct element types to be floating point type or integer type")
            if not isinstance(element, IntegerAttr | FloatAttr):
                raise self.error("expected element of array attribute to be floating point or integer")
            if element.type is not field:
                raise self.error(f"struct element at index {index} is of wrong type")

    def _verify_floats(self, float_type: FloatType) -> None:
        type = self.result.type
        element = _layers(type)[-1]
        if isinstance(element, FloatType) and element is not float_type:
            raise self.error("attribute and type have different float semantics")
        if isinstance(element, IntegerType) and element.width != float_type.bits:
            raise self.error(f"expected integer type of width {float_type.bits}")

    def _verify_elements(self, value: ElementsAttr) -> None:
        layers, element = _layers(self.result.type), value.type.element
        if any(isinstance(layer, VectorType) and layer.is_scalable for layer in layers):
            if not value.is_splat:
                raise self.error("scalable vector type requires a splat attribute")
            return
        if len(layers) == 1:
            raise self.error("expected vector or array type")
        if (count := math.prod(map(_element_count, layers))) != value.type.element_count:
            counts = f"{count} vs. {value.type.element_count}"
            raise self.error(f"type and attribute have a different number of elements: {counts}")
        if isinstance(element, FloatType):
            self._verify_floats(element)
        elif isinstance(element, IntegerType) and not isinstance(layers[-1], IntegerType):
            raise self.error("expected integer element type for integer elements attribute")

    def _verify_array_of_structs(self, value: ArrayAttr, type: ArrayType, depth: int) -> None:
        if len(value.elements) != type.count:
            sizes = f"{len(value.elements)} vs. {type.count}"
            raise self.error(f"array attribute size does not match array type size in dimension {depth}: {sizes}")
        inner = type.element
        if not isinstance(inner, ArrayType | StructType):
            raise self.error("for array with an array attribute must have a struct element type")
        for index, element in enumerate(value.elements):
            if isinstance(element, ZeroAttr | UndefAttr):
                continue
            if not isinstance(element, ArrayAttr):
                place = f"sub-array in dimension {depth}" if isinstance(inner, ArrayType) else "struct element"
                raise self.error(
                    f"nested attribute for {place} at index {index} must be a zero, or undef, or array attribute"
                )
            if isinstance(inner, ArrayType):
                self._verify_array_of_structs(element, inner, depth + 1)
            elif len(element.elements) != len(inner.fields):
                raise self.error(
                    f"nested array attribute size for struct element at index {index} must match struct size: "
                    f"{len(element.elements)} vs. {len(inner.fields)}"
                )


class SpecialValue(ConstantLike):
    """A constant that every type has."""

    result: Result = result(AnyLLVM)
    syntax = "attr-dict `:` type($result)"
    marker: ClassVar[Attribute]

    @property
    def constant(self) -> Attribute:
        return self.marker


class Undef(SpecialValue, name="llvm.mlir.undef"):
    marker = UndefAttr()


class Poison(SpecialValue, name="llvm.mlir.poison"):
    marker = PoisonAttr()


class Zero(SpecialValue, name="llvm.mlir.zero"):
    marker = ZeroAttr()

    @property
    def constant(self) -> Attribute:
        type = self.result.type
        if not isinstance(element := type.scalar, IntegerType | FloatType):
            return self.marker
        zero = number_attr(0, element)
        return DenseElementsAttr.of(type, [zero]) if isinstance(type, VectorType) else zero

    def verify(self) -> None:
        if isinstance(self.result.type, TargetType) and not self.result.type.is_spirv:
            raise self.error("target extension type does not support zero-initializer")


class NoneToken(Op, name="llvm.mlir.none"):
    result: Result = result(Token)
    syntax = SpecialValue.syntax
    pure = True


def materialize_constant(value: Attribute, type: Type) -> Op | None:
    if isinstance(value, SymbolRefAttr) and isinstance(type, PointerType):
        return AddressOf(value.root, type)
    for special in (Undef, Poison, Zero):
        if value is special.marker:
            return special(type)
    is_buildable = isinstance(value, IntegerAttr | FloatAttr | ElementsAttr) and value.value_type is type
    return Constant(value, type) if is_buildable and is_compatible(type) else None
