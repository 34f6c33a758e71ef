"""The builtin scalar and structural types. Shaped types are in `shaped`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Literal

from pyopt.support.floats import FORMATS, FloatFormat
from pyopt.support.interning import Interned, Speller

__all__ = [
    "BF16", "ComplexType", "F16", "F32", "F64", "FloatType", "FunctionType", "I1", "I16", "I32", "I64", "I8", "INDEX",
    "IndexType", "IntegerType", "MAX_INTEGER_WIDTH", "NONE", "NoneType", "NumberType", "TupleType", "Type",
    "is_signless_integer", "spell_results",
]  # fmt: skip

MAX_INTEGER_WIDTH = (1 << 24) - 1


class Type(Interned):
    """The type of a value."""

    #: Whether the type may be the element of a vector, and of a memref.
    is_vector_element: ClassVar[bool] = False
    is_memref_element: ClassVar[bool] = False

    @property
    def scalar(self) -> Type:
        """The element type of a vector, tensor or memref; any other type itself."""
        return self

    def with_element(self, element: Type) -> Type:
        """The same container around another element; for a type that is no container, `element`."""
        return element


class NumberType(Type):
    """An integer, index or float type."""

    is_vector_element = is_memref_element = True

    @property
    def bits(self) -> int:
        """The width in which constants of this type are held."""
        raise NotImplementedError


class IntegerType(NumberType):
    width: int
    signedness: Literal["", "s", "u"] = ""

    @property
    def bits(self) -> int:
        return self.width

    def spell(self, s: Speller) -> str:
        return f"{self.signedness}i{self.width}"


class IndexType(NumberType):
    @property
    def bits(self) -> int:
        return 64

    def spell(self, s: Speller) -> str:
        return "index"


class FloatType(NumberType):
    name: str

    @property
    def format(self) -> FloatFormat:
        return FORMATS[self.name]

    @property
    def bits(self) -> int:
        return self.format.width

    def spell(self, s: Speller) -> str:
        return self.name


class NoneType(Type):
    def spell(self, s: Speller) -> str:
        return "none"


class ComplexType(Type):
    element: Type
    is_memref_element = True

    def spell(self, s: Speller) -> str:
        return f"complex<{s.text(self.element)}>"


class TupleType(Type):
    elements: tuple[Type, ...]

    def alias(self) -> str | None:
        return "tuple" if len(self.elements) > 16 else None

    def spell(self, s: Speller) -> str:
        return f"tuple<{s.join(self.elements)}>"


class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def spell(self, s: Speller) -> str:
        return f"({s.join(self.inputs)}) -> {spell_results(s, self.results)}"


def spell_results(s: Speller, types: Sequence[Type]) -> str:
    """What follows an arrow: parenthesized unless it is one type that is not a function's."""
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        return s.text(types[0])
    return f"({s.join(types)})"


def is_signless_integer(type: Type) -> bool:
    return isinstance(type, IntegerType) and not type.signedness


I1, I8, I16, I32, I64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
BF16, F16, F32, F64 = (FloatType(name) for name in ("bf16", "f16", "f32", "f64"))
INDEX = IndexType()
NONE = NoneType()
