"""Remembers what spellings mean, so that Lark sees each type and dictionary of a file once."""

from __future__ import annotations

import re
from typing import Generic, TypeVar

from pyopt.syntax.engine import Engine

T = TypeVar("T")

_LONGEST = 600


def _bracketed(opening: str, closing: str, depth: int) -> str:
    inside = rf"[^\{opening}\{closing}\n-]++|->?+"
    nested = f"|{_bracketed(opening, closing, depth - 1)}" if depth else ""
    return rf"\{opening}(?:{inside}{nested})*+\{closing}"


# These only guess where a construct ends. A spelling is remembered when the parser ended at the same place.
_TYPE = rf"!?[A-Za-z_][\w$.-]*+(?:{_bracketed('<', '>', 3)}|(?!<))"
TYPE_EXTENT = re.compile(_TYPE)
SIGNATURE_EXTENT = re.compile(rf"\([^()\n]*+\) -> (?:\([^()\n]*+\)|{_TYPE})")
NUMBER_EXTENT = re.compile(rf"-?[0-9][\w.+-]*+ : {_TYPE}")
DICTIONARY_EXTENT = re.compile(_bracketed("{", "}", 1))


class Memo(Generic[T]):
    def __init__(self, engine: Engine, extent: re.Pattern[str]) -> None:
        self._engine = engine
        self._extent = extent.match
        self._values: dict[str, T] = {}

    def recall(self) -> tuple[T, int] | None:
        """The value of the spelling that stands next, and where the token after it starts."""
        engine = self._engine
        start = engine.position
        match = self._extent(engine.text, start, start + _LONGEST)
        if match and (value := self._values.get(match[0])) and match.end() < start + _LONGEST:
            return value, engine.skip_space(match.end())
        return None

    def remember(self, start: int, value: T) -> T:
        """Record that the text from `start` to the next token means `value`."""
        engine = self._engine
        match = self._extent(engine.text, start, start + _LONGEST)
        if match and engine.skip_space(match.end()) == engine.position:
            self._values[match[0]] = value
        return value
