"""Attributes that hold many elements. Numbers are stored as little-endian bytes, and a splat as one element."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from pyopt.ir.attributes import Attribute, FloatAttr, IntegerAttr, to_unsigned, wrap
from pyopt.ir.diagnostics import CompileError, Diagnostic
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.shaped import ShapedType
from pyopt.ir.types import I64, ComplexType, FloatType, NumberType, Type
from pyopt.support.interning import Speller
from pyopt.support.limits import MAX_WRITTEN_ELEMENTS
from pyopt.support.text import decimal, keyword_or_string, quote

if TYPE_CHECKING:
    from pyopt.ir.core import Op

_STRUCT_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_ELIDED = "dense_resource<__elided__>"


class SplatSizeError(CompileError):
    """A splat is too long to write out. An attribute has no location, so whoever knows the op adds it."""

    def at(self, op: Op) -> CompileError:
        return op.error(self.diagnostics[0].message)


def byte_size(type: NumberType) -> int:
    return max((type.bits + 7) // 8, 1)


def number_type(element: Type) -> NumberType | None:
    """The type of the numbers in an element: its own, or that of a complex number's parts."""
    number = element.element if isinstance(element, ComplexType) else element
    return number if isinstance(number, NumberType) else None


def pack(numbers: Iterable[int], type: NumberType) -> bytes:
    """Integers, or the bits of floats, as stored."""
    size, width = byte_size(type), type.bits
    return b"".join([to_unsigned(number, width).to_bytes(size, "little") for number in numbers])


def unpack(data: bytes, type: NumberType) -> tuple[int, ...]:
    """Integers as `IntegerAttr.value` gives them, and floats as their bits."""
    size = byte_size(type)
    if code := _STRUCT_CODES.get(size):
        numbers = struct.unpack(f"<{len(data) // size}{code}", data)
    else:
        numbers = tuple(int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))
    return numbers if isinstance(type, FloatType) else tuple([wrap(number, type) for number in numbers])


def number_attr(number: int, type: NumberType) -> IntegerAttr | FloatAttr:
    """The attribute for one of the numbers that `unpack` gives."""
    return FloatAttr(number, type) if isinstance(type, FloatType) else IntegerAttr(number, type)


def _spell_numbers(numbers: Sequence[int], type: NumberType) -> list[str]:
    if isinstance(type, FloatType):
        texts = {bits: type.format.to_text(bits) for bits in set(numbers)}
        return [texts[bits] for bits in numbers]
    return [("true" if number else "false") if type.bits == 1 else decimal(number) for number in numbers]


def _nest(texts: list[str], shape: Sequence[int]) -> str:
    for size in reversed(shape):
        texts = [f"[{', '.join(texts[at : at + size])}]" for at in range(0, len(texts), size)]
    return texts[0]


class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`. Floats are given as their bits."""

    values: tuple[int, ...]
    element: NumberType = I64

    def spell(self, s: Speller) -> str:
        values = ", ".join(_spell_numbers(self.values, self.element))
        return f"array<{s.text(self.element)}{': ' if values else ''}{values}>"

    def spell_stripped(self, s: Speller) -> str:
        return f"[{', '.join(_spell_numbers(self.values, self.element))}]"


class ElementsAttr(Attribute):
    """A constant of a statically shaped type."""

    type: ShapedType

    @property
    def value_type(self) -> Type:
        return self.type

    @property
    def is_splat(self) -> bool:
        return False

    def is_elided(self, s: Speller) -> bool:
        return s.elide_above is not None and self.type.element_count > s.elide_above and not self.is_splat

    def spell(self, s: Speller) -> str:
        return f"{self.spell_untyped(s)} : {s.text(self.type)}"


class DenseAttr(ElementsAttr):
    """`dense<...>` of numbers or of strings."""

    def spell_contents(self, hex_above: int | None) -> str:
        raise NotImplementedError

    def spell_untyped(self, s: Speller) -> str:
        return _ELIDED if self.is_elided(s) else f"dense<{self.spell_contents(s.hex_above)}>"


class DenseElementsAttr(DenseAttr):
    """Integers, floats or complex numbers. `data` holds every element or, for a splat, one."""

    data: bytes

    @staticmethod
    def of_numbers(type: ShapedType, numbers: Iterable[int]) -> DenseElementsAttr:
        """From integers or float bits; a complex element takes two."""
        number = number_type(type.element)
        assert number is not None
        return DenseElementsAttr(type, pack(numbers, number))

    @staticmethod
    def of(type: ShapedType, elements: Iterable[IntegerAttr | FloatAttr]) -> DenseElementsAttr:
        """From every element in row-major order, or from one for a splat."""
        return DenseElementsAttr.of_numbers(type, [e.bits if isinstance(e, FloatAttr) else e.value for e in elements])

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        type, data = parameters
        size = element_size(type.element)
        repeats = len(data) > size and data[:size] == data[-size:] and data.startswith(memoryview(data)[size:])
        return type, data[:size] if repeats else data

    @property
    def number_type(self) -> NumberType:
        number = number_type(self.type.element)
        assert number is not None
        return number

    @property
    def is_splat(self) -> bool:
        return len(self.data) == element_size(self.type.element)

    @property
    def stored_numbers(self) -> tuple[int, ...]:
        """The numbers in `data`: a splat is not expanded."""
        return unpack(self.data, self.number_type)

    @property
    def numbers(self) -> tuple[int, ...]:
        """Every integer or float's bits, in row-major order. Check `is_splat` first where the type may be huge."""
        repeats = self.type.element_count if self.is_splat else 1
        if repeats > MAX_WRITTEN_ELEMENTS:
            message = f"needs every element of a '{self.type}', but at most {MAX_WRITTEN_ELEMENTS} are written out"
            raise SplatSizeError(Diagnostic("error", UNKNOWN_LOCATION, message))
        return self.stored_numbers * repeats

    @property
    def splat(self) -> IntegerAttr | FloatAttr | None:
        """The one value of a splat of integers or floats."""
        if not self.is_splat or isinstance(self.type.element, ComplexType):
            return None
        return number_attr(self.stored_numbers[0], self.number_type)

    def elements(self) -> list[IntegerAttr | FloatAttr]:
        type = self.number_type
        return [number_attr(number, type) for number in self.numbers]

    def spell_contents(self, hex_above: int | None) -> str:
        if not self.data:
            return ""
        if not self.is_splat and hex_above is not None and self.type.element_count > hex_above:
            data = pack_bits(self.data) if is_bit_packed(self.type.element) else self.data
            return f'"0x{data.hex().upper()}"'
        texts = _spell_numbers(self.stored_numbers, self.number_type)
        if isinstance(self.type.element, ComplexType):
            texts = [f"({real},{imaginary})" for real, imaginary in zip(texts[::2], texts[1::2], strict=True)]
        return texts[0] if self.is_splat else _nest(texts, self.type.shape)


def element_size(element: Type) -> int:
    """The bytes that one element takes in `DenseElementsAttr.data`."""
    number = number_type(element)
    assert number is not None
    return byte_size(number) * (1 if number is element else 2)


def is_bit_packed(element: Type) -> bool:
    """Whether the hex form gives each element one bit."""
    return isinstance(element, NumberType) and element.bits == 1


def unpack_bits(data: bytes, count: int) -> bytes:
    digits = format(int.from_bytes(data, "little"), f"0{count}b")[::-1][:count]
    return digits.encode().translate(bytes.maketrans(b"01", b"\0\1"))


def pack_bits(flags: bytes) -> bytes:
    digits = flags[::-1].translate(bytes.maketrans(b"\0\1", b"01"))
    return int(digits, 2).to_bytes((len(flags) + 7) // 8, "little")


class DenseStringsAttr(DenseAttr):
    strings: tuple[str, ...]

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        type, strings = parameters
        return type, strings[:1] if len(set(strings)) == 1 else strings

    @property
    def is_splat(self) -> bool:
        return len(self.strings) == 1

    def spell_contents(self, hex_above: int | None) -> str:
        texts = [quote(string) for string in self.strings]
        return _nest(texts, self.type.shape) if len(texts) > 1 else "".join(texts)


class SparseElementsAttr(ElementsAttr):
    indices: DenseElementsAttr
    values: DenseAttr

    def spell_untyped(self, s: Speller) -> str:
        if self.indices.is_elided(s) or self.values.is_elided(s):
            return _ELIDED
        if not self.indices.type.element_count:
            return "sparse<>"
        return f"sparse<{self.indices.spell_contents(None)}, {self.values.spell_contents(s.hex_above)}>"


class Resource:
    """A named blob from a file's `dialect_resources` section. It has no data until that section is read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.alignment = 1
        self.data: bytes | None = None


class DenseResourceAttr(ElementsAttr):
    resource: Resource

    def spell_untyped(self, s: Speller) -> str:
        s.resources[self.resource] = None
        return f"dense_resource<{keyword_or_string(self.resource.name)}>"
