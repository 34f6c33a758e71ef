"""Enumerations. In Python a case is its keyword, and a set of flags a frozenset of keywords."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.declare.kinds import Kind
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.types import I64, IntegerType
from pyopt.support.interning import Speller
from pyopt.support.text import keyword_or_string

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

T = TypeVar("T")
Flags = frozenset[str]
NO_FLAGS: Flags = frozenset()


class KeywordKind(Kind[str]):
    """An enumeration that a custom form writes as a bare keyword."""

    cases: Sequence[str]

    def starts(self, p: Parser) -> bool:
        return p.peek_keyword() in self.cases or p.at('"')

    def parse(self, p: Parser, name: str) -> Attribute:
        start = p.position
        if not self.starts(p):
            expected = "expected string or keyword containing one of the following enum values"
            raise p.error(f"{expected} for attribute '{name}' [{', '.join(self.cases)}]")
        case = p.keyword_or_string()
        attribute = self.encode(case) if case in self.cases else None
        if attribute is None:
            raise p.error(f'invalid {name} attribute specification: "{case}"', start)
        return attribute

    def spell(self, s: Speller, attribute: Any) -> str:
        return keyword_or_string(self.decode(attribute))


class IntegerEnum(KeywordKind):
    """Stored as an integer: a case's position in `cases`, or its value if that is a mapping."""

    def __init__(self, cases: Sequence[str] | Mapping[str, int], summary: str = "", type: IntegerType = I64) -> None:
        numbers = cases if isinstance(cases, Mapping) else {case: number for number, case in enumerate(cases)}
        allowed = f"allowed {type.width}-bit signless integer cases: {', '.join(map(str, numbers.values()))}"
        super().__init__(summary or allowed, IntegerAttr)
        self.cases = tuple(numbers)
        self._attributes = {case: IntegerAttr(number, type) for case, number in numbers.items()}
        self._cases = {attribute: case for case, attribute in self._attributes.items()}

    def is_well_formed(self, attribute: IntegerAttr) -> bool:
        return attribute in self._cases

    def decode(self, attribute: IntegerAttr) -> str:
        return self._cases[attribute]

    def encode(self, value: str) -> Attribute:
        return self._attributes[value]


class CaseAttr(DialectAttribute):
    """What `EnumAttr` and `FlagsAttr` share. `cpp_name` is the enum's name in MLIR's diagnostics."""

    cases: ClassVar[Sequence[str]]
    summary: ClassVar[str]
    cpp_name: ClassVar[str]
    #: Its name in MLIR's definitions, for the second error that a wrong case gets there.
    definition: ClassVar[str] = ""

    @classmethod
    def parse_case(cls, p: Parser, cases: Sequence[str]) -> str:
        start = p.position
        case = p.keyword()
        if case not in cases:
            error = p.error(f"expected {cls.cpp_name} to be one of: {', '.join(cases)}", start)
            summary = f"failed to parse {cls.definition} parameter 'value' which is to be a `{cls.cpp_name}`"
            raise error.followed_by(p.error(summary)) if cls.definition else error
        return case


class EnumAttr(CaseAttr):
    """`#dialect.name<case>`"""

    value: str

    @classmethod
    def kind(cls) -> Kind[str]:
        """For a property written `<case>`."""
        return _CaseKind(cls)

    @classmethod
    def keyword_kind(cls) -> Kind[str]:
        """For a property written `case`."""
        return _BareCaseKind(cls)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        case = cls.parse_case(p, cls.cases)
        p.expect(">")
        return cls(case)

    def spell_stripped(self, s: Speller) -> str:
        return f"<{self.value}>"


class FlagsAttr(CaseAttr):
    """`#dialect.name<a,b>`. `none_name` is the empty set and `all_name`, if given, the full one."""

    value: Flags
    separator: ClassVar[str] = ", "
    none_name: ClassVar[str] = "none"
    all_name: ClassVar[str] = ""

    @classmethod
    def kind(cls) -> Kind[Flags]:
        return _CaseKind(cls)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        words = (cls.none_name, *cls.cases, *filter(None, [cls.all_name]))
        p.expect("<")
        chosen = {cls.parse_case(p, words)}
        while p.accept(cls.separator.strip()):
            chosen.add(cls.parse_case(p, words))
        p.expect(">")
        return cls(frozenset(cls.cases if cls.all_name in chosen else chosen - {cls.none_name}))

    def spell_stripped(self, s: Speller) -> str:
        if self.all_name and len(self.value) == len(self.cases):
            return f"<{self.all_name}>"
        return f"<{self.separator.join(case for case in self.cases if case in self.value) or self.none_name}>"


class _CaseKind(Kind[T]):
    def __init__(self, storage: type[EnumAttr | FlagsAttr]) -> None:
        super().__init__(storage.summary, storage)
        self.cases = storage.cases
        self._class: Any = storage

    def decode(self, attribute: Any) -> T:
        value: T = attribute.value
        return value

    def encode(self, value: T) -> Attribute:
        attribute: Attribute = self._class(value)
        return attribute

    def starts(self, p: Parser) -> bool:
        return p.at("<") or p.at("#")

    def parse(self, p: Parser, name: str) -> Attribute:
        attribute: Attribute = p.stripped(self._class)
        return attribute

    def spell(self, s: Speller, attribute: Any) -> str:
        return s.stripped(attribute)


class _BareCaseKind(KeywordKind, _CaseKind[str]):
    pass
