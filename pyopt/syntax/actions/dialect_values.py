"""Reads what follows `!name` or `#name`: an alias, a dialect's own syntax, or text to keep verbatim."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pyopt.ir import registry
from pyopt.ir.dialect import DialectValue, OpaqueAttr, OpaqueType
from pyopt.ir.types import NONE, Type
from pyopt.support.interning import Interned
from pyopt.support.text import suggestion

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

#: The dialects that have words of their own for a type that they lack.
_UNKNOWN_TYPE = {"llvm": "unknown LLVM type: ", "quant": "unknown quantized type "}
_CLOSING = {"<": ">", "(": ")", "[": "]", "{": "}"}
#: A body with no brackets inside, as most are.
_FLAT_BODY = re.compile(r'<(?:[^-"/<>()\[\]{}]++|"[^"\\\n\r\x0b\f]*+")*+>')


class DialectValueActions:
    def __init__(self, parser: Parser, aliases: Mapping[str, Interned]) -> None:
        self.p = parser
        self._aliases = aliases

    def dialect_value(self, name: str, value: Interned) -> Interned:
        return value

    def read_attribute(self) -> tuple[Interned, int] | None:
        start, name = self.p.position, self.p.accept_token("HASH_ID")
        return self._read(name, start) if name else None

    def read_body(self) -> tuple[Interned, int]:
        return self._read(*self.p.last_token())

    def _read(self, name: str, start: int) -> tuple[Interned, int]:
        p = self.p
        body_start = start + len(name)
        has_body = p.text.startswith("<", body_start)
        if not has_body and "." not in name:
            return self._alias(name, start), p.position
        end = self._end_of_body(body_start) if has_body else body_start
        dialect, dot, _ = name[1:].partition(".")
        # `!dialect.name<...>` and `!dialect<name<...>>` are the same.
        first, last = (start + len(dialect) + 2, end) if dot else (body_start + 1, end - 1)
        p.position = p.skip_space(end)
        type = p.type() if name[0] == "#" and p.accept(":") else NONE
        following = p.position
        known = self._registered(name[0], dialect, first, last)
        value = known.with_trailing_type(type) if known else self._opaque(name[0], dialect, first, last, type)
        p.position = following
        return value, following

    def _alias(self, name: str, start: int) -> Interned:
        if value := self._aliases.get(name):
            return value
        error = self.p.missing(f"undefined symbol alias id '{name[1:]}'")
        if nearest := suggestion(name, list(self._aliases)):
            error.hint(f"did you mean '{nearest}'?", self.p.location(start))
        raise error

    def _end_of_body(self, start: int) -> int:
        p = self.p
        if flat := _FLAT_BODY.match(p.text, start):
            return flat.end()
        awaited: list[str] = []
        significant = re.compile(rf'{p.tables.patterns["STRING"]}|->|//[^\n]*+|["<>()\[\]{{}}]')
        for match in significant.finditer(p.text, start):
            token = match[0]
            if token in _CLOSING:
                awaited.append(token)
            elif token == '"':
                p.position = match.start()
                raise p.syntax_error("expected '\"' in string literal")
            elif len(token) == 1:
                if _CLOSING[awaited[-1]] != token:
                    break
                awaited.pop()
                if not awaited:
                    return match.end()
        raise p.syntax_error(f"unbalanced '{awaited[-1]}' character in pretty dialect name", start)

    def _registered(self, sigil: str, dialect_name: str, first: int, last: int) -> DialectValue | None:
        p = self.p
        dialect = registry.find_dialect(dialect_name)
        if dialect is None:
            return None
        p.position = start = p.skip_space(first)
        mnemonic = p.accept_keyword() or ""
        value_class = registry.find_value(f"{sigil}{dialect_name}.{mnemonic}")
        if value_class is None:
            if (sigil + mnemonic).startswith(dialect.verbatim):
                return None
            if sigil == "!" and dialect_name in _UNKNOWN_TYPE:
                raise p.syntax_error(_UNKNOWN_TYPE[dialect_name] + mnemonic, start)
            noun = "type" if sigil == "!" else "attribute"
            if dialect.is_dynamic:
                error = p.syntax_error(f"expected dynamic {noun}", start)
                raise error.hint(f"the dialect '{dialect_name}' defines no {noun} '{mnemonic}'")
            raise p.syntax_error(f"unknown {noun} `{mnemonic}` in dialect `{dialect_name}`", start)
        enclosing, p.custom_op = p.custom_op, ""
        p.check_nesting()
        value = value_class.parse(p)
        p.custom_op = enclosing
        if p.position < last:
            raise p.missing("expected '>'")
        return value

    def _opaque(self, sigil: str, dialect: str, first: int, last: int, type: Type) -> Interned:
        p = self.p
        body = p.text[first:last]
        if not re.fullmatch(r"[A-Za-z_][A-Za-z_0-9$]*", dialect):
            raise p.syntax_error(f"invalid dialect namespace '{dialect}'", first)
        if not p.allow_unregistered and dialect not in registry.MLIR_DIALECTS:
            quoted = f'"{dialect}"<"{body}">'
            what = f"`!{quoted}` type" if sigil == "!" else f"#{quoted} : '{type}' attribute"
            raise p.syntax_error(f"{what} created with unregistered dialect. {UNREGISTERED_ADVICE}", first)
        return OpaqueType(dialect, body) if sigil == "!" else OpaqueAttr(dialect, body, type)


UNREGISTERED_ADVICE = "If this is intended, please use --allow-unregistered-dialect"
