"""A grammar's LALR tables and tokens, cached in the user's own cache folder."""

from __future__ import annotations

import marshal
import os
import re
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pyopt.syntax.lalr import Production, TableData, Terminal, actions_by_code, build_tables

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# Raise this when `TableData` changes.
_FORMAT = 1


class State(dict[str, Any]):
    """A row of the table.

    On a token that it cannot accept, a state reduces if it can, and else shifts to `Tables.stuck`. So Lark
    finishes what is complete and then stops, either at the end of a sub-parse or where something is missing.
    """

    __slots__ = ("declared", "expected", "fallback", "prioritized")
    #: The terminals of those kinds that it accepts, which are tried in this order before any other.
    declared: list[str]
    prioritized: list[tuple[str, re.Pattern[str]]]
    expected: list[tuple[str, str]]
    fallback: Any

    def __missing__(self, terminal: str) -> Any:
        return self.fallback


class Tables:
    def __init__(self, name: str, starts: Sequence[str]) -> None:
        data = _load(name, starts)
        self.literals = data.literals
        self.starts = data.starts
        self.productions = [Production(*rule) for rule in data.rules]
        self.patterns = {name: pattern for name, pattern, _ in data.patterns}
        self.skip = f"(?:{'|'.join(self.patterns[name] for name in data.ignored)})*+"
        self.stuck = len(data.states)

        by_priority = sorted(data.patterns, key=lambda terminal: -terminal[2])
        self.prioritized = {name: self.token_regex(pattern) for name, pattern, priority in by_priority if priority}
        ordinary = [name for name, _, priority in data.patterns if not priority and name not in data.ignored]
        punctuation = sorted((text for text in data.literals if not text[0].isalpha()), key=len, reverse=True)
        choices = [f"(?P<punctuation>{'|'.join(map(re.escape, punctuation))})"]
        choices += [f"(?P<{name}>{self.patterns[name]})" for name in ordinary]
        self.any_token = re.compile(f"(?:{'|'.join(choices)}){self.skip}")

        actions = actions_by_code(self.stuck + 1, self.productions)
        symbols = set(filter(str.isupper, set[str]().union(*[codes for codes, _, _ in data.states])))
        declared = sorted(symbols - self.patterns.keys() - {*data.literals.values(), "$END"})
        openers = {data.literals.get(bracket) for bracket in "([{<"}
        self.terminals = {name: Terminal(name, name in openers) for name in (*symbols, "")}
        self.states: list[State] = []
        for codes, default, expected in data.states:
            state = State(zip(codes, map(actions.__getitem__, codes.values()), strict=True))
            state.fallback = actions[self.stuck if default is None else default]
            state.expected = expected
            state.declared = list(filter(codes.__contains__, declared))
            state.prioritized = [terminal for terminal in self.prioritized.items() if terminal[0] in codes]
            self.states.append(state)

    def token_regex(self, pattern: str) -> re.Pattern[str]:
        """Matches `pattern` as group 1, and the space after it."""
        return re.compile(f"({pattern}){self.skip}")


def _load(name: str, starts: Sequence[str]) -> TableData:
    # A wheel holds the grammars inside the package; a checkout, beside it.
    folder = os.path.join(_PACKAGE, "grammar")
    if not os.path.isdir(folder):
        folder = os.path.join(os.path.dirname(_PACKAGE), "grammar")
    with open(os.path.join(folder, f"{name}.lark"), encoding="utf-8") as file:
        grammar = file.read()
    key = zlib.crc32(repr((grammar, starts, sys.version_info[:2], _FORMAT)).encode())
    path = os.path.join(_cache_folder(), f"{name}-{key:08x}.tables")
    with suppress(OSError), open(path, "rb") as cached:
        checksum, payload = cached.read(4), cached.read()
        if payload and checksum == _checksum(payload):
            return TableData(*marshal.loads(payload))
    data = build_tables(grammar, starts)
    with suppress(OSError):
        _store(path, marshal.dumps(tuple(data)))
    return data


def _cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return os.path.join(base, "pyopt")


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4, "little")


def _store(path: str, payload: bytes) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    # Several first runs may race; each renames a whole file into place.
    partial = f"{path}.{os.getpid()}"
    with open(partial, "wb") as file:
        file.write(_checksum(payload) + payload)
    os.replace(partial, path)
