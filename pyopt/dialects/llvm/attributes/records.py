"""Attributes that are written `<name = value, ...>`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

from pyopt.dialects.llvm.attributes.flags import parse_case
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr
from pyopt.ir.declare.kinds import ArrayKind
from pyopt.ir.dialect import DialectAttribute, DialectKind
from pyopt.support.interning import Speller
from pyopt.support.text import quote
from pyopt.syntax.parser import Parser


class Member(NamedTuple):
    """How one value of a record is read and written. It is left out when it equals `default`."""

    parse: Callable[[Parser], Any]
    spell: Callable[[Speller, Any], str]
    default: object = None


class Record(DialectAttribute):
    entries: tuple[tuple[str, Any], ...] = ()
    members: ClassVar[Mapping[str, Member]]
    required: ClassVar[tuple[str, ...]] = ()
    summary: ClassVar[str] = ""

    @classmethod
    def of(cls, **values: object) -> Self:
        given = ((name, values.get(name, member.default), member) for name, member in cls.members.items())
        return cls(tuple([(name, value) for name, value, member in given if value != member.default]))

    @classmethod
    def kind(cls) -> DialectKind[Self]:
        return DialectKind(cls.summary, cls)

    @classmethod
    def array_kind(cls) -> ArrayKind[Self]:
        return ArrayKind(f"{cls.summary} array", cls.kind())

    def get(self, name: str) -> Any:
        return dict(self.entries).get(name, self.members[name].default)

    def problem(self) -> str | None:
        """Why it is invalid, if it is."""
        return None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        values: dict[str, object] = {}

        def entry() -> None:
            if (name := p.accept_keyword()) is None:
                raise p.error("expected a parameter name in struct")
            p.expect("=")
            if name in values or name not in cls.members:
                raise p.error(f"duplicate or unknown struct parameter name: {name}")
            values[name] = cls.members[name].parse(p)

        start = p.position
        p.delimited("<>", entry)
        if missing := next((name for name in cls.required if name not in values), None):
            if len(cls.required) == len(cls.members) > 1:
                raise p.syntax_error("expected ','", start).hint(f"'{missing}' is missing")
            raise p.error(f"struct is missing required parameter: {missing}", start)
        record = cls.of(**values)
        if problem := record.problem():
            raise p.error(problem, start)
        return record

    def spell_stripped(self, s: Speller) -> str:
        return f"<{', '.join([f'{name} = {self.members[name].spell(s, value)}' for name, value in self.entries])}>"


class AliasedRecord(Record):
    """One that the printer names by an alias."""

    def alias(self) -> str:
        return self.name.partition(".")[2]


def attribute_member(kind: type[Attribute]) -> Member:
    return Member(lambda p: p.attribute_of(kind), lambda s, value: s.text(value))


def nested(mnemonic: str) -> Member:
    """Another attribute of the dialect, whose name may be left out. Records refer to each other in cycles."""

    def parse(p: Parser) -> Attribute:
        kind = registry.find_value(f"#llvm.{mnemonic}")
        assert kind and issubclass(kind, DialectAttribute)
        return p.stripped(kind)

    return Member(parse, lambda s, value: s.stripped(value))


def keyword_member(summary: str, *cases: str) -> Member:
    return Member(lambda p: parse_case(p, cases, summary), lambda s, value: value)


def list_of(item: Member, brackets: str = "") -> Member:
    """Without brackets, the list runs up to the record's next name."""

    def continues(p: Parser) -> bool:
        start = p.position
        if p.accept(",") and not p.peek_keyword():
            return True
        p.position = start
        return False

    def parse(p: Parser) -> tuple[Any, ...]:
        items = p.delimited(brackets, lambda: item.parse(p)) if brackets else [item.parse(p)]
        while not brackets and continues(p):
            items.append(item.parse(p))
        return tuple(items)

    return Member(parse, lambda s, items: brackets[:1] + ", ".join([item.spell(s, i) for i in items]) + brackets[1:])


ATTRIBUTE = attribute_member(Attribute)
INTEGER_ATTRIBUTE = attribute_member(IntegerAttr)
TEXT = Member(lambda p: p.attribute_of(StringAttr).value, lambda s, value: quote(value))
NUMBER = Member(lambda p: p.integer(65), lambda s, value: str(value))
BOOLEAN = Member(lambda p: bool(p.integer(1)), lambda s, value: str(value).lower())
FALSE_BY_DEFAULT = BOOLEAN._replace(default=False)
