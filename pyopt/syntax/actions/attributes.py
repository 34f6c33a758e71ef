"""Builds the builtin attributes."""

from __future__ import annotations

import re
from collections.abc import Callable

from pyopt.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    DistinctAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    bool_attr,
    wrap,
)
from pyopt.ir.elements import DenseArrayAttr, DenseResourceAttr, Resource
from pyopt.ir.shaped import ShapedType, StridedLayout
from pyopt.ir.types import NONE, FloatType, IntegerType, Type
from pyopt.syntax.actions import literals
from pyopt.syntax.actions.literals import Nest, Scalar
from pyopt.syntax.memo import DICTIONARY_EXTENT, Memo
from pyopt.syntax.scanner import Scanner, integer_value, symbol_text, unquote

#: A literal that waits for its type, if it has one.
Untyped = Callable[[Type | None], Attribute]

_TYPED_NUMBER = re.compile(r"(-?)([0-9]++(\.[0-9]*+(?:[eE][-+]?[0-9]++)?)?) : (?=[if])")
_IDENTITY = re.compile(r"distinct\[([0-9]{1,18})]<>")


class AttributeActions:
    def __init__(self, scanner: Scanner, resource_named: Callable[[str], Resource]) -> None:
        self.p = scanner
        self.known: Memo[DictionaryAttr] = Memo(scanner, DICTIONARY_EXTENT)
        #: The type of the `untyped_attribute` being read.
        self.implied_type: Type | None = None
        self._resource_named = resource_named
        self.distincts: dict[int, DistinctAttr] = {}

    def typed_literal(self, literal: Untyped, type: Type | None = None) -> Attribute:
        return literal(type)

    def implied_literal(self, literal: Untyped) -> Attribute:
        return literal(self.implied_type)

    def integer(self, text: str) -> Scalar:
        return Scalar("integer", text, self.p.start_of(0))

    def float(self, text: str) -> Scalar:
        return Scalar("float", text, self.p.start_of(0))

    def negative_integer(self, text: str) -> Scalar:
        return Scalar("integer", text, self.p.start_of(1), True)

    def negative_float(self, text: str) -> Scalar:
        return Scalar("float", text, self.p.start_of(1), True)

    def true(self) -> Scalar:
        return Scalar("boolean", "true", self.p.start_of(0))

    def false(self) -> Scalar:
        return Scalar("boolean", "false", self.p.start_of(0))

    def string_element(self, text: str) -> Scalar:
        return Scalar("string", text, self.p.start_of(0))

    def number_literal(self, number: Scalar) -> Untyped:
        return lambda type: literals.number_attribute(self.p, number, type)

    def accept_number(self, read_type: Callable[[], Type]) -> Attribute | None:
        """`-1 : i32`, spaced as printed, needs no parse."""
        match = _TYPED_NUMBER.match(self.p.text, self.p.position)
        if match is None:
            return None
        self.p.position = match.end()
        number = Scalar("float" if match[3] else "integer", match[2], match.start(2), bool(match[1]))
        return literals.number_attribute(self.p, number, read_type())

    def string_literal(self, text: str) -> Untyped:
        return lambda type: StringAttr(unquote(text), type or NONE)

    def boolean_attribute(self, boolean: Scalar) -> Attribute:
        return bool_attr(boolean.text == "true")

    def unit(self) -> Attribute:
        return UNIT

    def type_attribute(self, type: Type) -> Attribute:
        return TypeAttr(type)

    def array(self, elements: list[Attribute]) -> Attribute:
        return ArrayAttr(tuple(elements))

    def unquote(self, text: str) -> str:
        return unquote(text)

    def entry(self, name: str, value: Attribute = UNIT) -> tuple[str, Attribute, int]:
        if not name:
            raise self.p.syntax_error("expected valid attribute name", self.p.start_of(0))
        return name, value, self.p.start_of(0)

    def dictionary(self, entries: list[tuple[str, Attribute, int]]) -> DictionaryAttr:
        found: dict[str, Attribute] = {}
        for name, value, position in entries:
            if name in found:
                raise self.p.syntax_error(f"duplicate key '{name}' in dictionary attribute", position)
            found[name] = value
        return self.known.remember(self.p.start_of(0), DictionaryAttr.of(found))

    def nested_symbol(self, path: list[str], scope: str, name: str) -> list[str]:
        path.append(name)
        return path

    def symbol_attribute(self, path: list[str]) -> SymbolRefAttr:
        root, *nested = map(symbol_text, path)
        return SymbolRefAttr(root, tuple(nested))

    def one_element(self, scalar: Scalar) -> Nest:
        return Nest((), [scalar])

    def complex_element(self, real: Scalar, imaginary: Scalar) -> Nest:
        return Nest((), [real, imaginary])

    def nested_elements(self, rows: list[Nest]) -> Nest:
        inner = rows[0].shape if rows else ()
        if any(row.shape != inner for row in rows):
            message = "tensor literal is invalid; ranks are not consistent between elements"
            raise self.p.syntax_error(message, self.p.start_of(2))
        return Nest((len(rows), *inner), [scalar for row in rows for scalar in row.scalars])

    def dense_literal(self, nest: Nest | None) -> Untyped:
        p, start = self.p, self.p.start_of(0)
        elements = nest or Nest((), [])
        return lambda type: literals.dense_attribute(p, elements, literals.elements_type(p, type, start), start)

    def sparse_literal(self, indices: Nest | None = None, values: Nest | None = None) -> Untyped:
        p, start, empty = self.p, self.p.start_of(0), Nest((), [])
        return lambda type: literals.sparse_attribute(
            p, indices or empty, values or empty, literals.elements_type(p, type, start), start
        )

    def resource_literal(self, name: str) -> Untyped:
        position = self.p.position

        def with_type(type: Type | None) -> Attribute:
            if type is None:
                raise self.p.missing("expected ':'")
            if not isinstance(type, ShapedType):
                raise self.p.syntax_error("`dense_resource` expected a shaped type", position)
            return DenseResourceAttr(type, self._resource_named(name))

        return with_type

    def dense_array(self, element: Type, scalars: list[Scalar] | None = None) -> Attribute:
        p = self.p
        if not isinstance(element, IntegerType | FloatType):
            raise p.syntax_error(f"expected integer or float type, got: '{element}'", p.start_of(2))
        if element.bits != 1 and element.bits % 8:
            raise p.syntax_error("element type bitwidth must be a multiple of 8", p.start_of(2))
        return DenseArrayAttr(tuple([self._array_element(scalar, element) for scalar in scalars or ()]), element)

    def _array_element(self, scalar: Scalar, type: IntegerType | FloatType) -> int:
        if isinstance(type, FloatType):
            return literals.float_bits(self.p, scalar, type)
        if scalar.kind == "boolean":
            return wrap(literals.element_number(self.p, scalar, type), type)
        if scalar.kind != "integer":
            raise self.p.syntax_error("expected integer literal", scalar.position)
        if (value := literals.integer_in_range(scalar, type)) is None:
            raise self.p.syntax_error("integer constant out of range", scalar.position)
        return value

    def stride(self, text: str) -> int:
        if (value := integer_value(text)) >> 63:
            raise self.p.syntax_error("expected a 64-bit signed integer or '?'", self.p.start_of(0))
        return value

    def negative_stride(self, text: str) -> int:
        return -self.stride(text)

    def strided_layout(self, strides: list[int], offset: int = 0) -> Attribute:
        return StridedLayout(tuple(strides), offset)

    def accept_identity(self) -> Attribute | None:
        """`distinct[1]<>`, which debug information gives to each function and class, needs no parse."""
        match = _IDENTITY.match(self.p.text, self.p.position)
        if match is None or (known := self._numbered(int(match[1]), UNIT)).referenced is not UNIT:
            return None
        self.p.position = self.p.skip_space(match.end())
        return known

    def _numbered(self, number: int, referenced: Attribute) -> DistinctAttr:
        if number not in self.distincts:
            self.distincts[number] = DistinctAttr(object(), referenced)
        return self.distincts[number]

    def distinct(self, number: str, referenced: Attribute | None) -> Attribute:
        if (key := integer_value(number)) >> 64:
            raise self.p.syntax_error("expected an unsigned 64-bit integer", self.p.start_of(2))
        known = self._numbered(key, referenced or UNIT)
        if known.referenced is not (referenced or UNIT):
            message = f"referenced attribute does not match previous definition: {known.referenced}"
            raise self.p.syntax_error(message, self.p.start_of(0))
        return known
