"""PyPI's parser of checks, which here reads each plain variable once: suites have the same few on every line."""

from __future__ import annotations

import re

from filecheck.ops import Literal, UOp
from filecheck.parser import Parser

#: `[[NAME]]`, or `[[NAME:pattern]]` with a pattern such as `.*` or `[a-z0-9]+`.
_PLAIN_VARIABLE = re.compile(r"(\[\[[A-Za-z_]\w*+(?::(?:\.|\[[-$.\w]++])[*+])?]])", re.ASCII)
_MOST_VARIABLES = 10_000

_variables: dict[str, list[UOp]] = {}


class CheckParser(Parser):
    def parse_args(self, arg: str, line: str) -> list[UOp]:
        pieces = _PLAIN_VARIABLE.split(arg)
        rest = " ".join(pieces[::2])
        if "[[" in rest or "{{" in rest:
            return super().parse_args(arg, line)
        if len(_variables) > _MOST_VARIABLES:
            _variables.clear()
        parsed: list[UOp] = [Literal(pieces[0])] if pieces[0] else []
        for variable, text in zip(pieces[1::2], pieces[2::2], strict=True):
            if variable not in _variables:
                _variables[variable] = super().parse_args(variable, line)
            parsed += _variables[variable]
            if text:
                parsed.append(Literal(text))
        return parsed
