"""What a property may hold: its check, its Python value, and its form in an assembly format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from pyopt.ir.affine.map import AffineMap, IntegerSet
from pyopt.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
    bool_attr,
)
from pyopt.ir.elements import DenseArrayAttr, DenseElementsAttr, ElementsAttr
from pyopt.ir.types import I1, I32, I64, INDEX, NONE, FloatType, FunctionType, IntegerType, NumberType, Type
from pyopt.support.interning import Speller
from pyopt.support.text import symbol

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

__all__ = [
    "AFFINE_MAP", "AFFINE_MAP_ARRAY", "ALIGNMENT", "ANY_ATTRIBUTE", "ARRAY", "ArrayKind", "AttributeKind", "BOOL",
    "DENSE_BOOLS", "DENSE_I32S", "DENSE_I64S", "DICTIONARY", "DICTIONARY_ARRAY", "DenseArrayKind", "ELEMENTS", "FLAG",
    "FLAT_SYMBOL", "FUNCTION_TYPE", "INDEX_VALUE", "INT32", "INT32_ARRAY", "INT64", "INT64_ARRAY", "INTEGER_ELEMENTS",
    "INTEGER_SET", "IntegerKind", "Kind", "STRING", "SYMBOL", "SYMBOL_NAME", "TYPE", "TYPED_ATTRIBUTE", "TypeKind",
]  # fmt: skip

T = TypeVar("T")
AttributeT = TypeVar("AttributeT", bound=Attribute)
TypeT = TypeVar("TypeT", bound=Type)


class Kind(Generic[T]):
    """Attributes of one sort, which Python code sees as values of type `T`.

    An attribute that is no instance of `storage` is refused when the generic form is read; one that
    fails `accepts`, by the verifier. With an `implied_type`, the custom form leaves out `: type`.
    """

    def __init__(self, summary: str, storage: type[Attribute], implied_type: Type | None = None) -> None:
        self.summary = summary
        self.storage = storage
        self.implied_type = implied_type
        self._conditions: tuple[Callable[[T], bool], ...] = ()

    def where(self, summary: str, condition: Callable[[T], bool]) -> Self:
        """The members whose value also meets `condition`."""
        narrowed = self.named(summary)
        narrowed._conditions += (condition,)
        return narrowed

    def named(self, summary: str) -> Self:
        renamed = copy(self)
        renamed.summary = summary
        return renamed

    def can_store(self, attribute: Attribute) -> bool:
        return isinstance(attribute, self.storage)

    def accepts(self, attribute: Attribute) -> bool:
        if not self.can_store(attribute) or not self.is_well_formed(attribute):
            return False
        return not self._conditions or all(condition(self.decode(attribute)) for condition in self._conditions)

    def is_well_formed(self, attribute: Any) -> bool:
        """Whether `decode` can take this instance of `storage`."""
        return True

    def decode(self, attribute: Any) -> T:
        raise NotImplementedError

    def encode(self, value: T) -> Attribute | None:
        """None where the value is expressed by the property's absence."""
        raise NotImplementedError

    def starts(self, p: Parser) -> bool:
        """Whether one stands next; asked when it opens an optional group."""
        return p.at_attribute()

    def parse(self, p: Parser, name: str) -> Attribute:
        """Read the value of the property called `name`."""
        return p.attribute_of(self.storage, self.implied_type)

    def spell(self, s: Speller, attribute: Any) -> str:
        return s.untyped(attribute) if self.implied_type else s.text(attribute)


class AttributeKind(Kind[AttributeT]):
    """Python sees the attribute itself."""

    def __init__(self, summary: str, storage: type[AttributeT]) -> None:
        super().__init__(summary, storage)

    def decode(self, attribute: AttributeT) -> AttributeT:
        return attribute

    def encode(self, value: AttributeT) -> Attribute:
        return value


class IntegerKind(Kind[int]):
    def __init__(self, type: NumberType, summary: str = "") -> None:
        super().__init__(summary or f"{type.bits}-bit signless integer attribute", IntegerAttr, type)
        self.type = type

    def is_well_formed(self, attribute: IntegerAttr) -> bool:
        return attribute.type is self.type

    def decode(self, attribute: IntegerAttr) -> int:
        return attribute.value

    def encode(self, value: int) -> Attribute:
        return IntegerAttr(value, self.type)

    def at_least(self, minimum: int) -> Self:
        return self.where(f"{self.summary} whose minimum value is {minimum}", lambda value: value >= minimum)


class _BoolKind(Kind[bool]):
    def is_well_formed(self, attribute: IntegerAttr) -> bool:
        return attribute.type is I1

    def decode(self, attribute: IntegerAttr) -> bool:
        return bool(attribute.value)

    def encode(self, value: bool) -> Attribute:
        return bool_attr(value)


class _UnitKind(Kind[bool]):
    def decode(self, attribute: Attribute) -> bool:
        return True

    def encode(self, value: bool) -> Attribute | None:
        return UNIT if value else None


class _StringKind(Kind[str]):
    def decode(self, attribute: StringAttr) -> str:
        return attribute.value

    def encode(self, value: str) -> Attribute:
        return StringAttr(value)

    def starts(self, p: Parser) -> bool:
        return p.at('"')


class _SymbolNameKind(_StringKind):
    def starts(self, p: Parser) -> bool:
        return p.at("@")

    def parse(self, p: Parser, name: str) -> Attribute:
        return StringAttr(p.symbol_name())

    def spell(self, s: Speller, attribute: StringAttr) -> str:
        return symbol(attribute.value)


class _FlatSymbolKind(Kind[str]):
    def is_well_formed(self, attribute: SymbolRefAttr) -> bool:
        return not attribute.nested

    def decode(self, attribute: SymbolRefAttr) -> str:
        return attribute.root

    def encode(self, value: str) -> Attribute:
        return SymbolRefAttr(value)

    def starts(self, p: Parser) -> bool:
        return p.at("@")

    def parse(self, p: Parser, name: str) -> SymbolRefAttr:
        start, reference = p.position, p.attribute_of(SymbolRefAttr)
        if reference.nested:
            raise p.error("invalid kind of attribute specified", start)
        return reference


class TypeKind(Kind[TypeT]):
    def __init__(self, summary: str, type_class: type[TypeT]) -> None:
        super().__init__(summary, TypeAttr)
        self.type_class = type_class

    def is_well_formed(self, attribute: TypeAttr) -> bool:
        return isinstance(attribute.value, self.type_class)

    def decode(self, attribute: Any) -> TypeT:
        value: TypeT = attribute.value
        return value

    def encode(self, value: TypeT) -> Attribute:
        return TypeAttr(value)


class DenseArrayKind(Kind[tuple[int, ...]]):
    """`array<i64: 1, 2>`, written `[1, 2]` in a custom form."""

    def __init__(self, element: IntegerType) -> None:
        super().__init__(f"{element} dense array attribute", DenseArrayAttr)
        self.element = element

    def can_store(self, attribute: Attribute) -> bool:
        return isinstance(attribute, DenseArrayAttr) and attribute.element is self.element

    def decode(self, attribute: DenseArrayAttr) -> tuple[int, ...]:
        return attribute.values

    def encode(self, value: tuple[int, ...]) -> Attribute:
        return DenseArrayAttr(tuple(value), self.element)

    def starts(self, p: Parser) -> bool:
        return p.at("[")

    def parse(self, p: Parser, name: str) -> Attribute:
        if p.at("#"):
            return super().parse(p, name)
        return self.encode(tuple(p.delimited("[]", lambda: p.integer(self.element.width))))

    def spell(self, s: Speller, attribute: DenseArrayAttr) -> str:
        return s.stripped(attribute)


class ArrayKind(Kind[tuple[T, ...]]):
    def __init__(self, summary: str, element: Kind[T]) -> None:
        super().__init__(summary, ArrayAttr)
        self.element = element

    def is_well_formed(self, attribute: ArrayAttr) -> bool:
        return all(map(self.element.accepts, attribute.elements))

    def decode(self, attribute: ArrayAttr) -> tuple[T, ...]:
        return tuple(map(self.element.decode, attribute.elements))

    def encode(self, value: Sequence[T]) -> Attribute:
        return ArrayAttr(tuple(filter(None, map(self.element.encode, value))))

    def starts(self, p: Parser) -> bool:
        return p.at("[")


def _holds_integers(attribute: DenseElementsAttr) -> bool:
    return isinstance(attribute.type.element, NumberType) and not isinstance(attribute.type.element, FloatType)


ANY_ATTRIBUTE = AttributeKind("any attribute", Attribute)
TYPED_ATTRIBUTE = ANY_ATTRIBUTE.where("TypedAttr instance", lambda attribute: attribute.value_type is not None)
FLAG = _UnitKind("unit attribute", UnitAttr)
BOOL = _BoolKind("bool attribute", IntegerAttr, I1)
INT32 = IntegerKind(I32)
INT64 = IntegerKind(I64)
INDEX_VALUE = IntegerKind(INDEX, "index attribute")
ALIGNMENT = INT64.where(
    f"{INT64.summary} whose value is positive and whose value is a power of two > 0",
    lambda value: value > 0 and not value & (value - 1),
)
STRING = _StringKind("string attribute", StringAttr, NONE)
SYMBOL_NAME = _SymbolNameKind("string attribute", StringAttr)
FLAT_SYMBOL = _FlatSymbolKind("flat symbol reference attribute", SymbolRefAttr)
SYMBOL = AttributeKind("symbol reference attribute", SymbolRefAttr)
TYPE = TypeKind("any type attribute", Type)
FUNCTION_TYPE = TypeKind("type attribute of function type", FunctionType)
AFFINE_MAP = AttributeKind("AffineMap attribute", AffineMap)
INTEGER_SET = AttributeKind("IntegerSet attribute", IntegerSet)
DICTIONARY = AttributeKind("dictionary of named attribute values", DictionaryAttr)
ELEMENTS = AttributeKind("constant vector/tensor attribute", ElementsAttr)
INTEGER_ELEMENTS = AttributeKind("", DenseElementsAttr).where("integer elements attribute", _holds_integers)
DENSE_BOOLS = DenseArrayKind(I1)
DENSE_I32S = DenseArrayKind(I32)
DENSE_I64S = DenseArrayKind(I64)
ARRAY = ArrayKind("array attribute", ANY_ATTRIBUTE)
INT32_ARRAY = ArrayKind("32-bit integer array attribute", INT32)
INT64_ARRAY = ArrayKind("64-bit integer array attribute", INT64)
AFFINE_MAP_ARRAY = ArrayKind("AffineMap array attribute", AFFINE_MAP)
DICTIONARY_ARRAY = ArrayKind("Array of dictionary attributes", DICTIONARY)
