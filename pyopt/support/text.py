"""Decoding, quoting and comparing text. Bytes that are not UTF-8 live in a `str` as escaped surrogates."""

from __future__ import annotations

import json
import os
import re
from functools import cache, lru_cache, partial

_BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
# Matching is four times as quick as searching.
_PLAIN = re.compile(r"[ !#-\[\]-~]*+")
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]+")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def decoded(file: bytes) -> str:
    """The text of a file as people save it: in UTF-8, -16 or -32, and with either kind of line end."""
    text = file.decode(json.detect_encoding(file), "surrogateescape")
    # Looking for one character is far quicker than for two.
    return text.replace("\r\n", "\n") if "\r" in text else text


def _escape(match: re.Match[str]) -> str:
    return "".join("\\\\" if byte == ord("\\") else f"\\{byte:02X}" for byte in to_bytes(match[0]))


def quote(text: str) -> str:
    """A string literal, as MLIR and LLVM IR both write it."""
    return f'"{text if _PLAIN.fullmatch(text) else _NEEDS_ESCAPE.sub(_escape, text)}"'


def keyword_or_string(text: str) -> str:
    return text if _BARE_NAME.fullmatch(text) else quote(text)


def symbol(name: str) -> str:
    return f"@{keyword_or_string(name)}" if name else "@<<INVALID EMPTY SYMBOL>>"


def decimal(number: int) -> str:
    """`str(number)` without Python's limit on the count of digits."""
    if number.bit_length() < 2000:
        return str(number)
    return _long_decimal(number)


# A constant's digits are needed twice in a row: for its name and for its value.
@lru_cache(maxsize=4)
def _long_decimal(number: int) -> str:
    """Dividing an `int` takes quadratic time, whereas multiplying a `Decimal` takes nearly linear time."""
    from decimal import MAX_EMAX, MAX_PREC, Context, Decimal

    exact = Context(prec=MAX_PREC, Emax=MAX_EMAX)
    power_of_two = cache(partial(exact.power, 2))

    def converted(part: int, bits: int) -> Decimal:
        if part.bit_length() < 2000:
            return Decimal(part)
        half = bits // 2
        high, low = converted(part >> half, bits - half), converted(part & ((1 << half) - 1), half)
        return exact.fma(high, power_of_two(half), low)

    return str(converted(number, number.bit_length()))


def from_decimal(digits: str) -> int:
    """`int(digits)` without Python's limit on the count of digits."""
    if len(digits) < 600:
        return int(digits)
    half = len(digits) // 2
    fives: int = 5**half
    return (from_decimal(digits[:-half]) * fives << half) + from_decimal(digits[-half:])


def listed_words(module_path: str, name: str) -> list[str]:
    """The words of the file `name` beside a module, but for its lines of comment."""
    with open(os.path.join(os.path.dirname(module_path), name), encoding="utf-8") as file:
        return [word for line in file if not line.startswith("#") for word in line.split()]


def text_diff(before: str, after: str, old_name: str, new_name: str, limit: int | None = None) -> str:
    """A unified diff, cut short after `limit` lines."""
    from difflib import unified_diff

    lines = list(unified_diff(before.splitlines(), after.splitlines(), old_name, new_name, n=2, lineterm=""))
    if limit is not None and len(lines) > limit:
        lines[limit:] = [f"... and {len(lines) - limit} more lines"]
    return "".join([f"{line}\n" for line in lines])


def suggestion(word: str, known: list[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, known, n=1)), None)


def explain_stray(character: str, language: str) -> str | None:
    """A hint about a character that a terminal or an editor has left in a program, and that may not be visible."""
    if character == "\x1b":
        return "this is a terminal's colour code; save the output without colours"
    if character.isascii():
        return None
    import unicodedata

    if unicodedata.category(character) == "Cs":
        return f"this is the byte 0x{to_bytes(character)[0]:02X}, which is not UTF-8 text"
    name = unicodedata.name(character, "unnamed").lower()
    return f"this is U+{ord(character):04X} ({name}); outside strings and comments, {language} is ASCII"
