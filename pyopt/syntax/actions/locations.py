"""Builds locations. An op or argument may name a location alias that is defined further on."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from pyopt.ir.attributes import Attribute
from pyopt.ir.locations import (
    UNKNOWN_LOCATION,
    CallSiteLocation,
    FileLocation,
    LocationAttr,
    NameLocation,
    fuse_locations,
)
from pyopt.support.interning import Interned
from pyopt.syntax.scanner import Scanner, integer_value, unquote

_SCOPED = r"loc\(fused<(#\w+)>\[(#\w+)]\)"


class LaterAlias(NamedTuple):
    name: str
    position: int


ParsedLocation = LocationAttr | LaterAlias


class LocationActions:
    def __init__(self, scanner: Scanner, aliases: Mapping[str, Interned]) -> None:
        self.p = scanner
        self._aliases = aliases
        self._use = scanner.tables.prioritized["LOCATION_USE"].match
        self._waiting: list[tuple[LaterAlias, object, str]] = []

    def assign(self, location: ParsedLocation, owner: object, slot: str) -> None:
        """Store `location` in `owner`, now or when the file has been read."""
        if isinstance(location, LaterAlias):
            self._waiting.append((location, owner, slot))
        else:
            setattr(owner, slot, location)

    def finish(self) -> None:
        for alias, owner, slot in self._waiting:
            if alias.name not in self._aliases:
                raise self.p.syntax_error("operation location alias was never defined", alias.position)
            setattr(owner, slot, self._lookup(alias))

    def _lookup(self, alias: LaterAlias) -> LocationAttr:
        value = self._aliases[alias.name]
        if not isinstance(value, LocationAttr):
            raise self.p.syntax_error(f"expected location, but found '{value}'", alias.position)
        return value

    def location_alias(self, name: str) -> ParsedLocation:
        alias = LaterAlias(name, self.p.start_of(0))
        if "." in name:
            raise self.p.syntax_error(f"expected location, but found dialect attribute: '{name}'", alias.position)
        return self._lookup(alias) if name in self._aliases else alias

    def accept_use(self) -> ParsedLocation | None:
        """A LOCATION_USE that stands next, with no further location after it, needs no parse."""
        p, start = self.p, self.p.position
        match = self._use(p.text, start)
        if match is None or p.text.startswith("loc", match.end()):
            return None
        p.position = match.end()
        return self._used(match[1], start)

    def accept_scoped(self) -> LocationAttr | None:
        """`loc(fused<#scope>[#loc])` of known aliases, as a compiler gives each argument."""
        match = re.compile(_SCOPED).match(self.p.text, self.p.position)
        scope, place = map(self._aliases.get, match.groups()) if match else (None, None)
        if not (match and isinstance(scope, Attribute) and isinstance(place, LocationAttr)):
            return None
        self.p.position = self.p.skip_space(match.end())
        return fuse_locations([place], scope)

    def location_use(self, text: str) -> ParsedLocation:
        return self._used(text, self.p.start_of(0))

    def _used(self, text: str, start: int) -> ParsedLocation:
        name = text[len("loc(") : -1]
        known = self._aliases.get(name)
        if isinstance(known, LocationAttr):
            return known
        # A named tuple's own constructor is slow.
        alias = tuple.__new__(LaterAlias, (name, start + len("loc(")))
        return self._lookup(alias) if known else alias

    def defined_location(self, location: ParsedLocation) -> LocationAttr:
        if isinstance(location, LaterAlias):
            raise self.p.syntax_error(f"undefined symbol alias id '{location.name[1:]}'", location.position)
        return location

    def unknown_location(self) -> LocationAttr:
        return UNKNOWN_LOCATION

    def name_location(self, name: str, child: ParsedLocation = UNKNOWN_LOCATION) -> LocationAttr:
        return NameLocation(unquote(name), self.defined_location(child))

    def file_location(
        self, file: str, line: str, column: str = "0", end_line: str | None = None, end_column: str | None = None
    ) -> LocationAttr:
        numbers = [integer_value(text) for text in (line, column, end_line or line, end_column or column)]
        if max(numbers) >> 32:
            raise self.p.syntax_error("expected integer line number in FileLineColRange", self.p.start_of(2))
        return FileLocation(unquote(file), numbers[0], numbers[1], (numbers[2], numbers[3]) if end_column else None)

    def callsite_location(self, callee: ParsedLocation, caller: ParsedLocation) -> LocationAttr:
        return CallSiteLocation(self.defined_location(callee), self.defined_location(caller))

    def fused_location(self, parts: list[ParsedLocation]) -> LocationAttr:
        return fuse_locations(map(self.defined_location, parts))

    def annotated_location(self, metadata: Attribute, parts: list[ParsedLocation]) -> LocationAttr:
        return fuse_locations(map(self.defined_location, parts), metadata)
