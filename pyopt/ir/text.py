"""Quoting of names and strings. Bytes that are not UTF-8 live in a `str` as escaped surrogates."""

from __future__ import annotations

import re

_BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]+")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _escape(match: re.Match[str]) -> str:
    return "".join("\\\\" if byte == ord("\\") else f"\\{byte:02X}" for byte in to_bytes(match[0]))


def quote(text: str) -> str:
    """A string literal, as MLIR and LLVM IR both write it."""
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def keyword_or_string(text: str) -> str:
    return text if _BARE_NAME.fullmatch(text) else quote(text)


def symbol(name: str) -> str:
    return f"@{keyword_or_string(name)}" if name else "@<<INVALID EMPTY SYMBOL>>"


def decimal(number: int) -> str:
    """`str(number)` without Python's limit on the count of digits."""
    if number.bit_length() < 2000:
        return str(number)
    if number < 0:
        return "-" + decimal(-number)
    digits = number.bit_length() * 3 // 20
    high, low = divmod(number, 10**digits)
    return decimal(high) + decimal(low).zfill(digits)


def from_decimal(digits: str) -> int:
    """`int(digits)` without Python's limit on the count of digits."""
    if len(digits) < 600:
        return int(digits)
    half = len(digits) // 2
    scale: int = 10**half
    return from_decimal(digits[:-half]) * scale + from_decimal(digits[-half:])


def suggestion(word: str, known: list[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, known, n=1)), None)
