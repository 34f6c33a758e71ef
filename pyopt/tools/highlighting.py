"""MLIR text as coloured HTML, for notebooks."""

from __future__ import annotations

import html
import re

#: What to colour, and how; the colours can be read on both light and dark pages.
_TOKENS = {
    "string": (r'"(?:[^"\\\n]|\\.)*"', "#b5651d"),
    "comment": (r"//.*", "#808080"),
    "value": (r"[%^][\w$.-]+", "#2f7ed8"),
    "symbol": (r"@[\w$.]+", "#b8860b"),
    "type": (r"[#!][\w$.]+|\b(?:[su]?i\d+|b?f\d+|index|tensor|memref|vector|complex|tuple)\b(?!\.)", "#1a9988"),
    "op": (r"\b(?:[A-Za-z_]\w*(?:\.\w+)+|module|return|call)\b", "#a455d1"),
    "number": (r"(?<![\w.])-?\d[\w.]*(?:(?<=e)[-+]\d+)?", "#3c9a3c"),
}
_TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, (pattern, _) in _TOKENS.items()) + "|[&<>]")
#: A model's weights would stall the browser.
_MOST_CHARACTERS = 200_000


def as_html(text: str) -> str:
    shown = _TOKEN.sub(_marked_up, text[:_MOST_CHARACTERS])
    left_out = len(text) - _MOST_CHARACTERS
    return f"<pre>{shown}</pre>" + (f"<p>and {left_out:,} more characters</p>" if left_out > 0 else "")


def _marked_up(token: re.Match[str]) -> str:
    escaped = html.escape(token[0])
    return f'<span style="color:{_TOKENS[token.lastgroup][1]}">{escaped}</span>' if token.lastgroup else escaped
