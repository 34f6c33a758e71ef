"""The builtin attributes, except those that hold many elements (`elements`) and locations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

from pyopt.ir.types import F64, I1, I64, NONE, FloatType, IntegerType, NumberType, Type
from pyopt.support.interning import Interned, Speller
from pyopt.support.text import decimal, keyword_or_string, quote, symbol


class Attribute(Interned):
    """Data known at compile time."""

    @property
    def value_type(self) -> Type | None:
        """The type of the value that this attribute stands for, if it has one."""
        return None

    def spell_briefly(self, s: Speller) -> str:
        """The text inside an array or a type, where `i64` and `f64` go without saying."""
        return s.text(self)


def to_signed(value: int, width: int) -> int:
    """The low `width` bits of `value`, in two's complement."""
    if value.bit_length() < width:
        return value
    half = 1 << width >> 1
    return ((value + half) & ((1 << width) - 1)) - half


def to_unsigned(value: int, width: int) -> int:
    return value if value >= 0 and value.bit_length() <= width else value & ((1 << width) - 1)


def wrap(value: int, type: NumberType) -> int:
    """`value` in the range of `type`: unsigned for `ui*` and `i1`, else signed."""
    if type is I1 or (isinstance(type, IntegerType) and type.signedness == "u"):
        return to_unsigned(value, type.bits)
    return to_signed(value, type.bits)


class IntegerAttr(Attribute):
    """An integer or index. `value` is the number as printed; the constructor wraps it into range."""

    value: int
    type: NumberType = I64

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        value, type = parameters
        return wrap(int(value), type), type

    @property
    def value_type(self) -> Type:
        return self.type

    @property
    def signed(self) -> int:
        return to_signed(self.value, self.type.bits)

    @property
    def unsigned(self) -> int:
        return to_unsigned(self.value, self.type.bits)

    def spell_untyped(self, s: Speller) -> str:
        if self.type is I1:
            return "true" if self.value else "false"
        return decimal(self.value)

    def spell(self, s: Speller) -> str:
        text = self.spell_untyped(s)
        return text if self.type is I1 else f"{text} : {s.text(self.type)}"

    def spell_briefly(self, s: Speller) -> str:
        return self.spell_untyped(s) if self.type is I64 else s.text(self)


class FloatAttr(Attribute):
    """A float, held as its bits so that signed zeros and NaN payloads stay apart."""

    bits: int
    type: FloatType

    @staticmethod
    def of(value: float, type: FloatType) -> FloatAttr:
        """The nearest number of that type."""
        return FloatAttr(type.format.from_float(value), type)

    @property
    def value(self) -> float:
        return self.type.format.to_float(self.bits)

    @property
    def value_type(self) -> Type:
        return self.type

    def spell_untyped(self, s: Speller) -> str:
        return self.type.format.to_text(self.bits)

    def spell(self, s: Speller) -> str:
        return f"{self.spell_untyped(s)} : {s.text(self.type)}"

    def spell_briefly(self, s: Speller) -> str:
        # Hex without a type would read back as an integer.
        text = self.spell_untyped(s)
        return text if self.type is F64 and not text.startswith("0x") else s.text(self)


class StringAttr(Attribute):
    """`"text"`, in double quotes."""

    value: str
    type: Type = NONE

    @property
    def value_type(self) -> Type:
        return self.type

    def spell_untyped(self, s: Speller) -> str:
        return quote(self.value)

    def spell(self, s: Speller) -> str:
        return quote(self.value) + type_suffix(s, self.type)


class UnitAttr(Attribute):
    def spell(self, s: Speller) -> str:
        return "unit"


class TypeAttr(Attribute):
    value: Type

    def spell(self, s: Speller) -> str:
        return s.text(self.value)


class ArrayAttr(Attribute):
    """`[1, "two"]`"""

    elements: tuple[Attribute, ...]

    def spell(self, s: Speller) -> str:
        return f"[{', '.join([element.spell_briefly(s) for element in self.elements])}]"


class DictionaryAttr(Attribute):
    entries: tuple[tuple[str, Attribute], ...] = ()

    @staticmethod
    def of(entries: Mapping[str, Attribute]) -> DictionaryAttr:
        return DictionaryAttr(tuple(entries.items()))

    @classmethod
    def normalize(cls, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        return (tuple(sorted(parameters[0], key=itemgetter(0))),)

    def as_dict(self) -> dict[str, Attribute]:
        return dict(self.entries)

    def get(self, name: str) -> Attribute | None:
        return next((value for key, value in self.entries if key == name), None)

    def spell(self, s: Speller) -> str:
        return spell_entries(s, self.entries)


class SymbolRefAttr(Attribute):
    """`@root::@nested::...`"""

    root: str
    nested: tuple[str, ...] = ()

    def spell(self, s: Speller) -> str:
        return "::".join(map(symbol, (self.root, *self.nested)))


class DistinctAttr(Attribute):
    """An attribute equal to no other. `identity` is a fresh `object()`."""

    identity: object
    referenced: Attribute

    def alias(self) -> str | None:
        return None if self.referenced is UNIT else "distinct"

    def spell(self, s: Speller) -> str:
        number = s.number(self.identity)
        return f"distinct[{number}]<{'' if self.referenced is UNIT else s.text(self.referenced)}>"


def type_suffix(s: Speller, type: Type) -> str:
    return "" if type is NONE else f" : {s.text(type)}"


def spell_entries(s: Speller, entries: Iterable[tuple[str, Attribute]]) -> str:
    """`{a = 1, flag}`, in the order given."""
    texts = [keyword_or_string(key) + ("" if value is UNIT else f" = {s.text(value)}") for key, value in entries]
    return f"{{{', '.join(texts)}}}"


def bool_attr(value: bool) -> IntegerAttr:
    return TRUE if value else FALSE


UNIT = UnitAttr()
TRUE, FALSE = IntegerAttr(1, I1), IntegerAttr(0, I1)
