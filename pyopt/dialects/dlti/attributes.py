"""Maps from types or names to attributes."""

from __future__ import annotations

from typing import Self

from pyopt.ir.attributes import Attribute
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.types import Type
from pyopt.support.interning import Speller
from pyopt.support.text import quote
from pyopt.syntax.format.declared import DeclaredAttribute
from pyopt.syntax.parser import Parser

Key = Type | str

_EMPTY = "no DLTI entries provided"


def _accept_key(p: Parser) -> Key | None:
    return p.type() if p.at_type() else p.accept_string()


def _spell_key(s: Speller, key: Key) -> str:
    return quote(key) if isinstance(key, str) else s.text(key)


class Entry(DialectAttribute, name="dlti.dl_entry"):
    key: Key
    value: Attribute

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        if (key := _accept_key(p)) is None:
            raise p.error("expected a type or a quoted string")
        p.expect(",")
        entry = cls(key, p.attribute())
        p.expect(">")
        return entry

    def spell_stripped(self, s: Speller) -> str:
        return f"<{_spell_key(s, self.key)}, {s.text(self.value)}>"


class Entries(DialectAttribute):
    """`<key = value, ...>`, where an entry may also be written as a `#dlti.dl_entry`."""

    entries: tuple[Entry, ...] = ()

    def get(self, key: Key) -> Attribute | None:
        return next((entry.value for entry in self.entries if entry.key == key), None)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        def entry() -> Entry:
            if (key := _accept_key(p)) is None:
                return p.attribute_of(Entry)
            p.expect("=")
            return Entry(key, p.attribute())

        start = p.position
        parsed = cls(tuple(p.delimited("<>", entry)))
        if problem := parsed.problem():
            raise p.error(problem, start)
        return parsed

    def problem(self) -> str | None:
        seen: set[Key] = set()
        for entry in self.entries:
            if entry.key == "":
                return "empty string as DLTI key is not allowed"
            if entry.key in seen:
                return f"repeated DLTI key: {_spell_key(Speller(), entry.key)}"
            seen.add(entry.key)
        return None

    def spell_stripped(self, s: Speller) -> str:
        return f"<{', '.join([f'{_spell_key(s, entry.key)} = {s.text(entry.value)}' for entry in self.entries])}>"


class Map(Entries, name="dlti.map"): ...


class LayoutSpec(Entries, name="dlti.dl_spec"): ...


class DeviceSpec(Entries, name="dlti.target_device_spec"):
    def problem(self) -> str | None:
        if any(isinstance(entry.key, Type) for entry in self.entries):
            return "type as DLTI key is not allowed"
        return super().problem() if self.entries else _EMPTY


class SystemSpec(Entries, name="dlti.target_system_spec"):
    def problem(self) -> str | None:
        seen: set[Key] = set()
        for entry in self.entries:
            if not isinstance(entry.key, str):
                return "non-string key of DLTI system spec"
            if not isinstance(entry.value, DeviceSpec):
                return f"value associated with key {quote(entry.key)} is not a DLTI device spec"
            if entry.key in seen:
                return f"repeated device ID in dlti.target_system_spec: {quote(entry.key)}"
            seen.add(entry.key)
        return None if self.entries else _EMPTY


class FunctionPointerAlignment(DeclaredAttribute, name="dlti.function_pointer_alignment"):
    alignment: int
    function_dependent: bool
    syntax = "`<` $alignment `,` struct($function_dependent) `>`"
