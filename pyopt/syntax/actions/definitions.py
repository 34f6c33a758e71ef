"""What a file defines outside its ops: aliases and resources."""

from __future__ import annotations

import re

from pyopt.ir import registry
from pyopt.ir.attributes import Attribute
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.elements import Resource
from pyopt.ir.locations import CallSiteLocation, FileLocation, FusedLocation, LocationAttr
from pyopt.support.interning import Interned
from pyopt.support.limits import MAX_ALIAS_GROWTH, MAX_NESTING
from pyopt.support.text import quote
from pyopt.syntax.actions.literals import hex_bytes
from pyopt.syntax.scanner import Scanner, unquote

#: Resources that belong to no dialect: the text of each value, by owner and key.
ExternalResources = dict[str, dict[str, str]]

_NOUNS = {"#": "attribute", "!": "type"}
_ALIAS_NAME = re.compile(r"[#!][\w$.-]+")


class DefinitionActions:
    def __init__(self, scanner: Scanner) -> None:
        self.p = scanner
        #: By name, with its `#` or `!`.
        self.aliases: dict[str, Interned] = {}
        #: The length and the depth of the text that each stands for.
        self._expansions: dict[str, tuple[int, int]] = {}
        self.external_resources: ExternalResources = {}
        self.resources: dict[str, Resource] = {}
        self._section = self._owner = ""
        self._owner_position = 0

    def new_alias(self, name: str) -> str:
        self._check_new(name, self.p.start_of(0))
        if not self.p.at("="):
            raise self.p.missing(f"expected '=' in {_NOUNS[name[0]]} alias definition")
        return name

    def _check_new(self, name: str, start: int) -> None:
        noun = _NOUNS[name[0]]
        if name in self.aliases:
            raise self.p.syntax_error(f"redefinition of {noun} alias id '{name[1:]}'", start)
        if "." in name:
            raise self.p.syntax_error(f"{noun} names with a '.' are reserved for dialect-defined names", start)

    def define_alias(self, name: str, value: Interned) -> None:
        self._define(name, value, self.p.start_of(0))

    def define_dialect_alias(self, earlier: None, head: str, value: Interned) -> None:
        name, start = head.removesuffix(" ="), self.p.start_of(1)
        self._check_new(name, start)
        self._define(name, value, start)

    def _define(self, name: str, value: Interned, start: int) -> None:
        self.aliases[name] = value
        # Debug information is a web that is printed through aliases of its own, and so never written out.
        if not (isinstance(value, DialectAttribute) and value.alias()):
            end = self.p.position
            self._note_expansion(name, _ALIAS_NAME.findall(self.p.text, start, end), end - start, start)

    def define_locations(self, earlier: None, lines: str) -> None:
        start, following = self.p.start_of(1), self.p.position
        for line in lines.split("\n"):
            name, _, body = line.partition(" = loc(")
            location, used = self._plain_location(body)
            if location and name not in self.aliases:
                self.aliases[name] = location
                self._note_expansion(name, used, len(line), start)
            else:
                # The general rules have the words for what is wrong.
                self.p.position = start
                self.p.read("alias_definition")
            start += len(line) + 1
        self.p.position = following

    def _plain_location(self, body: str) -> tuple[LocationAttr | None, list[str]]:
        """The meaning of what follows `loc(` in a line of LOCATION_DEFINITIONS, and the aliases that it names."""
        if body[0] == '"':
            file, line, column = body[:-1].rsplit(":", 2)
            return FileLocation(file[1:-1], int(line), int(column), None), []
        used = _ALIAS_NAME.findall(body)
        first, second = map(self.aliases.get, used)
        if isinstance(first, LocationAttr) and isinstance(second, LocationAttr) and body.startswith("callsite"):
            return CallSiteLocation(first, second), used
        if isinstance(first, Attribute) and isinstance(second, FileLocation) and body.startswith("fused"):
            return FusedLocation((second,), first), used
        return None, used

    def _note_expansion(self, name: str, used: list[str], length: int, start: int) -> None:
        depth = 1
        for each in used:
            inner_length, inner_depth = self._expansions.get(each, (0, 0))
            length += inner_length
            if inner_depth >= depth:
                depth = inner_depth + 1
        if length > (limit := len(self.p.text) + MAX_ALIAS_GROWTH):
            raise self.p.syntax_error(f"alias '{name}' stands for more than {limit} characters, the limit", start)
        if depth > MAX_NESTING:
            raise self.p.syntax_error(f"nesting is too deep: pyopt reads up to {MAX_NESTING} levels of aliases", start)
        self._expansions[name] = length, depth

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
