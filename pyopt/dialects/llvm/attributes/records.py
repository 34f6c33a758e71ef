"""Attributes that are written `<name = value, ...>`, and keep only the few of their many members that are given."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self

from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, IntegerAttr
from pyopt.ir.declare.kinds import ArrayKind
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.dialect import DialectAttribute, DialectKind
from pyopt.support.interning import Speller
from pyopt.syntax.format.notations import (
    BOOLEAN,
    Notation,
    attribute_notation,
    integer_notation,
    parse_struct,
    spell_struct,
)
from pyopt.syntax.parser import Parser


class Record(DialectAttribute):
    entries: tuple[tuple[str, Any], ...] = ()
    members: ClassVar[Mapping[str, Notation]]
    required: ClassVar[tuple[str, ...]] = ()
    summary: ClassVar[str] = ""

    @classmethod
    def of(cls, **values: object) -> Self:
        members = cls.members
        given = [name for name in members if name in values and values[name] != members[name].default]
        return cls(tuple([(name, values[name]) for name in given]))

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
        start = p.position
        p.expect("<")
        known_words = p.dialect_state.setdefault(cls.name, {})
        record = cls.of(**parse_struct(p, cls.members, cls.required, known_words))
        p.expect(">")
        if problem := record.problem():
            raise p.error(problem, start)
        return record

    def spell_stripped(self, s: Speller) -> str:
        return f"<{spell_struct(s, self.members, self.entries)}>"


class AliasedRecord(Record):
    """One that the printer names by an alias."""

    def alias(self) -> str:
        return self.name.partition(".")[2]


def nested(mnemonic: str) -> Notation:
    """Another attribute of the dialect, whose name may be left out. Records refer to each other in cycles."""

    @cache
    def kind() -> type[DialectAttribute]:
        found = registry.find_value(f"#llvm.{mnemonic}")
        assert found and issubclass(found, DialectAttribute)
        return found

    return Notation(lambda p: p.stripped(kind()), lambda s, value: s.stripped(value), lambda p: p.at("<") or p.at("#"))


def explained(notation: Notation, owner: str, parameter: str, expected: str) -> Notation:
    """One whose errors are followed by MLIR's second error, which names the parameter."""

    def parse(p: Parser) -> object:
        try:
            return notation.parse(p)
        except CompileError as error:
            summary = f"failed to parse LLVM_{owner}Attr parameter '{parameter}' which is to be a `{expected}`"
            raise error.followed_by(p.error(summary)) from None

    return notation._replace(parse=parse)


ATTRIBUTE = attribute_notation(Attribute)
INTEGER_ATTRIBUTE = attribute_notation(IntegerAttr)
NUMBER = integer_notation(65)._replace(parse=lambda p: p.integer(65) % (1 << 64))
FALSE_BY_DEFAULT = BOOLEAN._replace(default=False)
