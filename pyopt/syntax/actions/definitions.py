"""What a file defines outside its ops: aliases and resources."""

from __future__ import annotations

import re
from typing import NamedTuple

from pyopt.ir import registry
from pyopt.ir.attributes import Attribute
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.elements import Resource
from pyopt.ir.locations import CallSiteLocation, FileLocation, LocationAttr, fuse_locations
from pyopt.support.interning import Interned
from pyopt.support.limits import MAX_ALIAS_GROWTH, MAX_NESTING
from pyopt.support.text import quote
from pyopt.syntax.actions.literals import hex_bytes
from pyopt.syntax.scanner import Scanner, unquote

#: Resources that belong to no dialect: the text of each value, by owner and key.
ExternalResources = dict[str, dict[str, str]]

_ALIAS_NAME = re.compile(r"[#!][\w$.-]+")


class _Expansion(NamedTuple):
    """The text that an alias stands for."""

    length: int
    depth: int


def _plain_location(text: str, named: list[Interned | None]) -> LocationAttr | None:
    """The meaning of a LOCATION_DEFINITION's text, given that of the aliases in it."""
    if not named:
        file, line, column = text.rsplit(":", 2)
        return FileLocation(file[1:-1], int(line), int(column), None)
    first, second = named
    if not (isinstance(first, Attribute) and isinstance(second, LocationAttr)):
        return None
    if text.startswith("fused"):
        return fuse_locations([second], first)
    return CallSiteLocation(first, second) if isinstance(first, LocationAttr) else None


class DefinitionActions:
    def __init__(self, scanner: Scanner) -> None:
        self.p = scanner
        #: By name, with its `#` or `!`.
        self.aliases: dict[str, Interned] = {}
        self._expansions: dict[str, _Expansion] = {}
        self.external_resources: ExternalResources = {}
        self.resources: dict[str, Resource] = {}
        self._section = self._owner = ""
        self._owner_position = 0

    def new_alias(self, name: str) -> str:
        noun, start = "attribute" if name[0] == "#" else "type", self.p.start_of(0)
        if name in self.aliases:
            raise self.p.syntax_error(f"redefinition of {noun} alias id '{name[1:]}'", start)
        if "." in name:
            raise self.p.syntax_error(f"{noun} names with a '.' are reserved for dialect-defined names", start)
        if not self.p.at("="):
            raise self.p.missing(f"expected '=' in {noun} alias definition")
        return name

    def define_alias(self, name: str, value: Interned) -> None:
        self.aliases[name] = value
        # Debug information is a web that is printed through aliases of its own, and so never written out.
        if not (isinstance(value, DialectAttribute) and value.alias()):
            self._expansions[name] = self._expansion(name, self.p.start_of(0))

    def define_location(self, earlier: None, text: str) -> None:
        name, _, body = text.partition(" = loc(")
        names = [] if body[0] == '"' else _ALIAS_NAME.findall(body)
        location = _plain_location(body[:-1], [self.aliases.get(each) for each in names])
        start = self.p.start_of(1)
        if location is None or name in self.aliases:
            # The general rules have the words for what is wrong.
            following, self.p.position = self.p.position, start
            self.p.read("alias_definition")
            self.p.position = following
            return
        self.aliases[name] = location
        self._expansions[name] = self._expansion_of(name, names, len(text), start)

    def _expansion(self, name: str, start: int) -> _Expansion:
        end = self.p.position
        return self._expansion_of(name, _ALIAS_NAME.findall(self.p.text, start, end), end - start, start)

    def _expansion_of(self, name: str, used: list[str], length: int, start: int) -> _Expansion:
        depth = 1
        for inner in filter(None, map(self._expansions.get, used)):
            length += inner.length
            depth = max(depth, inner.depth + 1)
        if length > (limit := len(self.p.text) + MAX_ALIAS_GROWTH):
            raise self.p.syntax_error(f"alias '{name}' stands for more than {limit} characters, the limit", start)
        if depth > MAX_NESTING:
            raise self.p.syntax_error(f"nesting is too deep: pyopt reads up to {MAX_NESTING} levels of aliases", start)
        return _Expansion(length, depth)

    def resource_named(self, name: str) -> Resource:
        return self.resources.setdefault(name, Resource(name))

    def begin_section(self, name: str) -> None:
        if name not in ("dialect_resources", "external_resources"):
            raise self.p.syntax_error(f"unknown key '{name}' in file metadata dictionary", self.p.start_of(0))
        self._section = name

    def begin_resource_group(self, owner: str) -> None:
        self._owner, self._owner_position = owner, self.p.start_of(0)

    def resource(self, key: str, value: str) -> None:
        position, owner = self.p.start_of(2), self._owner
        is_foreign = self._section == "dialect_resources" and owner != "builtin"
        if is_foreign and (owner in registry.MLIR_DIALECTS or registry.find_dialect(owner)):
            raise self.p.syntax_error(f"unexpected 'resource' section for dialect '{owner}'", self.p.start_of(0))
        if self._section == "dialect_resources" or value.startswith('"0x'):
            blob = self._blob(key, value, position)
            if is_foreign:
                raise self.p.syntax_error(f"dialect '{owner}' is unknown", self._owner_position)
            if self._section == "dialect_resources":
                resource = self.resource_named(key)
                resource.alignment, resource.data = int.from_bytes(blob[:4], "little"), blob[4:]
                return
            value = f'"0x{blob.hex().upper()}"'
        elif value[0] == '"':
            value = quote(unquote(value))
        elif value not in ("true", "false"):
            raise self.p.syntax_error(f"expected string value for key '{key}'", position)
        self.external_resources.setdefault(self._owner, {})[key] = value

    def _blob(self, key: str, value: str, position: int) -> bytes:
        expected = f"expected hex string blob for key '{key}'"
        if (blob := hex_bytes(value)) is None:
            raise self.p.syntax_error(expected, position)
        expected += " to encode alignment in first 4 bytes"
        if len(blob) < 4:
            raise self.p.syntax_error(expected, position)
        alignment = int.from_bytes(blob[:4], "little")
        if alignment & (alignment - 1):
            raise self.p.syntax_error(f"{expected}, but got non-power-of-2 value: {alignment}", position)
        return blob
