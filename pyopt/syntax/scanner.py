"""Single tokens of MLIR text, for the syntax that ops and dialects own, and where errors about them point."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NoReturn, TypeVar

from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import Source
from pyopt.support.text import explain_stray, from_bytes, from_decimal, to_bytes
from pyopt.syntax import messages
from pyopt.syntax.engine import Engine
from pyopt.syntax.tables import State, Tables

T = TypeVar("T")

_STARTS = """file alias_definition region type result_types attribute untyped_attribute dictionary affine_expr
    affine_function trailing_location"""
# Punctuation that is also how a longer token begins.
_LONGER = {"-": "->", "{": "{-#", "#": "#-}"}
_SIGILS = {"%": "invalid SSA name", "^": "invalid block name", "#": "invalid attribute name"}
_ESCAPES = {b'"': b'"', b"\\": b"\\", b"n": b"\n", b"t": b"\t"}


@cache
def mlir_tables() -> Tables:
    return Tables("mlir", _STARTS.split())


def unquote(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    escape = rb'\\(["\\nt]|..)'
    return from_bytes(re.sub(escape, lambda m: _ESCAPES.get(m[1]) or bytes([int(m[1], 16)]), to_bytes(literal[1:-1])))


def symbol_text(token: str) -> str:
    """The name in `@name` or `@"name"`."""
    return unquote(token[1:]) if token[1] == '"' else token[1:]


def integer_value(token: str) -> int:
    return int(token, 16) if token[:2] == "0x" else from_decimal(token)


class Scanner(Engine):
    """`accept*` takes a token if it is there, `expect*` insists on it, and `at` and `peek*` only look."""

    def __init__(self, source: Source) -> None:
        super().__init__(mlir_tables(), source)
        self._word = self.tables.token_regex(self.tables.patterns["BARE_ID"]).match
        #: The op whose custom form is being read.
        self.custom_op = ""

    def at(self, prefix: str) -> bool:
        """Whether the next token is this punctuation, or starts with this sigil or quote."""
        if not self.text.startswith(prefix, self.position):
            return False
        return prefix not in _LONGER or not self.text.startswith(_LONGER[prefix], self.position)

    def accept(self, punctuation: str) -> bool:
        text, position = self.text, self.position
        if not text.startswith(punctuation, position) or (punctuation in _LONGER and not self.at(punctuation)):
            return False
        self.position = self._skip(text, position + len(punctuation)).end()
        return True

    def expect(self, punctuation: str, context: str = "") -> None:
        if not self.accept(punctuation):
            raise self.missing(f"expected '{punctuation}'{context}")

    def peek_keyword(self) -> str | None:
        match = self._word(self.text, self.position)
        return match[1] if match else None

    def accept_keyword(self, *keywords: str) -> str | None:
        """Take the next word if it is one of `keywords` or, given none, any word."""
        match = self._word(self.text, self.position)
        if match is None or (keywords and match[1] not in keywords):
            return None
        self.position = match.end()
        return match[1]

    def expect_keyword(self, keyword: str, context: str = "") -> None:
        if not self.accept_keyword(keyword):
            raise self.error(f"expected '{keyword}'{context}")

    def keyword(self) -> str:
        if word := self.accept_keyword():
            return word
        raise self.error("expected valid keyword")

    def accept_token(self, terminal: str) -> str | None:
        """Take the next token if it is this terminal of the grammar."""
        match = self.tables.any_token.match(self.text, self.position)
        if match is None or match.lastgroup != terminal:
            return None
        self.position = match.end()
        return match[terminal]

    def accept_string(self) -> str | None:
        token = self.accept_token("STRING")
        return token and unquote(token)

    def string(self) -> str:
        if (text := self.accept_string()) is None:
            raise self.error("expected string")
        return text

    def keyword_or_string(self) -> str:
        if (text := self.accept_keyword() or self.accept_string()) is None:
            raise self.error("expected valid keyword or string")
        return text

    def symbol_name(self) -> str:
        if (token := self.accept_token("SYMBOL_ID")) is None:
            raise self.error("expected valid '@'-identifier for symbol name")
        return symbol_text(token)

    def accept_integer(self, width: int | None = 64) -> int | None:
        """An integer (or `true` or `false`) that fits `width` bits, signed or not."""
        start = self.position
        if token := self.accept_token("INTEGER"):
            value = integer_value(token)
        elif boolean := self.accept_keyword("true", "false"):
            return int(boolean == "true")
        elif not self.accept("-"):
            return None
        elif token := self.accept_token("INTEGER"):
            value = -integer_value(token)
        else:
            raise self.missing("expected integer value")
        if width is not None and not -(1 << width >> 1) <= value < 1 << width - (width == 64):
            raise self.error("integer value too large", start)
        return value

    def integer(self, width: int | None = 64) -> int:
        if (value := self.accept_integer(width)) is None:
            raise self.error("expected integer value")
        return value

    def separated(self, item: Callable[[], T]) -> list[T]:
        """One item or more, with commas between."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def delimited(self, brackets: str, item: Callable[[], T], context: str = "") -> list[T]:
        """Any number of items between `brackets`, such as "()"."""
        self.expect(brackets[0], context)
        if self.accept(brackets[1]):
            return []
        items = self.separated(item)
        self.expect(brackets[1], context)
        return items

    def error(self, message: str, position: int | None = None) -> CompileError:
        """An error in the syntax of an op or dialect, by default at the next token."""
        return self.syntax_error(f"custom op '{self.custom_op}' {message}" if self.custom_op else message, position)

    def syntax_error(self, message: str, position: int | None = None) -> CompileError:
        if position is None:
            position = min(self.position, max(len(self.text) - 1, 0))
        return self._token_error() or error_at(self.location(position), message)

    def missing(self, message: str) -> CompileError:
        """An error about something that should have followed the last token, and so pointing at its end."""
        return self.syntax_error(message, self.end_of_token_before(self.position) or None)

    def reject(self, state: State) -> NoReturn:
        end = self.end_of_token_before(self.position)
        message = messages.explain(
            state, self.text[end - 1] if end else " ", self.text[self.position : self.position + 1]
        )
        raise self.syntax_error(message) if message in messages.AT_NEXT_TOKEN else self.missing(message)

    def end_of_token_before(self, position: int) -> int:
        text, end = self.text, min(position, len(self.text) - 1)
        while end > 0 and text[end - 1] in " \t\r\n":
            end -= 1
            if text[end] == "\n" and (comment := text.find("//", text.rfind("\n", 0, end) + 1, end)) >= 0:
                end = comment
        return max(end, 0)

    def _token_error(self) -> CompileError | None:
        """What is wrong with the next token itself, which comes before what is wrong with its place."""
        text, start = self.text, self.position
        if start == len(text) or text[start] == "|" or text.startswith("...", start):
            return None
        if self.tables.any_token.match(text, start):
            return None
        character, position = text[start], start
        message = _SIGILS.get(character, "unexpected character")
        if character == "!":
            message = "invalid type identifier"
        elif character == ".":
            message, position = "expected three consecutive dots for an ellipsis", start + 1
        elif character == "@" and not text.startswith('@"', start):
            message, position = "@ identifier expected to start with letter or '_'", start + 1
        elif character in '"@':
            unclosed = re.compile("@?" + self.tables.patterns["STRING"].removesuffix('"')).match(text, start)
            position = unclosed.end() if unclosed else start
            escape = text.startswith("\\", position)
            message = "unknown escape in string literal" if escape else "expected '\"' in string literal"
        error = error_at(self.location(position), message)
        return error.hint(explanation) if (explanation := explain_stray(character, "MLIR")) else error
