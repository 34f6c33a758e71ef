"""Writes the CHECK lines of a lit test from the output of its RUN lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_SPLIT_MARKER = re.compile(r"// -----\s*")
_FUNCTION = re.compile(r'\s*(?:[\w.]+\.)?func\b[^@{]*@([\w$.-]+|"[^"]*")\(')
_FILECHECK = re.compile(r"\|\s*(?:\S*/)?[Ff]ile[Cc]heck(?:-\d+)?\s([^|]*)$")
_SUFFIXES = r"(?:-(?:NEXT|SAME|LABEL|DAG|NOT|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?"
# Strings come first, so that what is inside them stays literal.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|%[\w$.-]+')
_NAME_PATTERN = "[-$._a-zA-Z0-9]+"

#: A chunk of a split file, and the function in it; empty for what precedes the first.
Section = tuple[int, str]


class Run(NamedTuple):
    #: The part of the RUN line whose output FileCheck reads.
    command: str
    prefixes: tuple[str, ...]


class CheckError(Exception):
    """The CHECK lines cannot be written."""


def runs_of(text: str) -> list[Run]:
    """The RUN lines that end in FileCheck."""
    joined = "\n".join(re.findall(r"RUN:(.*)", text)).replace("\\\n", "")
    runs = []
    for line in joined.split("\n"):
        if checker := _FILECHECK.search(line):
            lists = re.findall(r"-check-prefix(?:es)?[= ]\s*['\"]?([\w,-]+)", checker[1])
            runs.append(
                Run(line[: checker.start()].strip(), tuple(",".join(lists).split(",")) if lists else ("CHECK",))
            )
    return runs


def _sections(lines: Sequence[str]) -> Iterator[tuple[Section, int]]:
    """Each section, with the position of its first line."""
    chunk, seen = 0, set()
    yield (0, ""), 0
    for position, line in enumerate(lines):
        if _SPLIT_MARKER.fullmatch(line):
            chunk += 1
            yield (chunk, ""), position + 1
        elif (function := _FUNCTION.match(line)) and (chunk, function[1]) not in seen:
            seen.add((chunk, function[1]))
            yield (chunk, function[1]), position


def _split_output(output: str) -> dict[Section, list[str]]:
    lines = output.split("\n")
    starts = [*_sections(lines), ((0, ""), len(lines))]
    return {section: lines[start:stop] for (section, start), (_, stop) in pairwise(starts)}


def _escaped(text: str) -> str:
    """With no `[[` or `{{`, which FileCheck would take for its own."""
    return re.sub(r"\[(?=\[)|\{(?=\{|\[\[)", lambda match: "{{\\[}}" if match[0] == "[" else "{{[{]}}", text)


class _Patterns:
    """Turns the lines of one section into patterns that capture the names of its values."""

    def __init__(self) -> None:
        self._variables: dict[str, str] = {}

    def of(self, line: str) -> str:
        results = re.match(r"(%[\w$.:-]+(, )?)+ = ", line)
        parts: list[str] = []
        end = 0
        for token in _TOKEN.finditer(line):
            if token[0].startswith("%"):
                # Sibling regions use the same names again.
                defines = token.start() < (results.end() if results else 0) or line.startswith(
                    (": ", " = "), token.end()
                )
                parts += _escaped(line[end : token.start()]), self._reference(token[0][1:], defines)
                end = token.end()
        # Where a longer line would match as well.
        is_open_ended = re.search(r"\bi1$|^[^:]*\w$", line) and end < len(line)
        return "".join(parts) + _escaped(line[end:]) + ("{{ *$}}" if is_open_ended else "")

    def _reference(self, name: str, defines: bool) -> str:
        if name in self._variables and not defines:
            return f"%[[{self._variables[name]}]]"
        if name not in self._variables:
            variable = re.sub(r"\W", "_", name if name[0].isalpha() else f"v{name}").upper()
            self._variables[name] = (
                variable if variable not in self._variables.values() else f"{variable}_{len(self._variables)}"
            )
        return f"%[[{self._variables[name]}:{_NAME_PATTERN}]]"


def _directives(lines: Sequence[str]) -> list[tuple[str, str]]:
    """The suffix and pattern of each check."""
    found: list[tuple[str, str]] = []
    patterns, follows = _Patterns(), False
    for line in map(str.strip, lines):
        if not line or _SPLIT_MARKER.fullmatch(line):
            follows = False
            continue
        if not found and (function := _FUNCTION.match(line)):
            found += [("-LABEL", _escaped(function[0])), ("-SAME", patterns.of(line[function.end() :]))]
        else:
            found.append(("-NEXT" * follows, patterns.of(line)))
        follows = True
    return [(suffix, pattern) for suffix, pattern in found if pattern]


def _checks_by_section(runs: Sequence[Run], outputs: Sequence[str]) -> dict[Section, dict[str, list[tuple[str, str]]]]:
    """Each run uses the first of its prefixes on which all runs that share it agree."""
    split = [{section: _directives(lines) for section, lines in _split_output(output).items()} for output in outputs]
    checks: dict[Section, dict[str, list[tuple[str, str]]]] = {}
    for run, sections in zip(runs, split, strict=True):
        for section, directives in sections.items():
            rivals = [other for other, theirs in zip(runs, split, strict=True) if theirs.get(section) != directives]
            free = [prefix for prefix in run.prefixes if not any(prefix in other.prefixes for other in rivals)]
            if not free:
                where = f" for @{section[1]}" if section[1] else ""
                raise CheckError(
                    f"RUN lines with the prefix {run.prefixes[0]} disagree{where}; give each one of its own"
                )
            if not any(prefix in checks.get(section, ()) for prefix in free):
                checks.setdefault(section, {})[free[0]] = directives
    return checks


def with_checks(text: str, runs: Sequence[Run], outputs: Sequence[str]) -> str:
    """`text` with new checks in place of those with the runs' prefixes: each function's stand before it."""
    prefixes = "|".join(re.escape(prefix) for run in runs for prefix in run.prefixes)
    old_check = re.compile(rf"\s*//\s*(?:{prefixes}){_SUFFIXES}:")
    lines = [line for line in text.split("\n") if not old_check.match(line)]
    places = dict(_sections(lines))
    places[0, ""] = 1 + max(position for position, line in enumerate(lines) if "RUN:" in line)
    inserted: dict[int, list[str]] = {}
    checks = _checks_by_section(runs, outputs)
    orders = [list(_split_output(output)) for output in outputs]
    for section, place in _places_in_order(orders, places):
        indent = re.match(r"\s*", lines[place] if section[1] and place < len(lines) else "")
        for prefix, directives in checks.get(section, {}).items():
            width = len(prefix) + len("-LABEL:")
            new = [
                f"{indent[0] if indent else ''}// {f'{prefix}{suffix}:':<{width}} {pattern}"
                for suffix, pattern in directives
            ]
            inserted.setdefault(place, []).extend(new)
    for place in sorted(inserted, reverse=True):
        lines[place:place] = inserted[place]
    return "\n".join(lines)


def _places_in_order(orders: Sequence[Sequence[Section]], places: dict[Section, int]) -> Iterator[tuple[Section, int]]:
    """The sections in the order of every output. One that is new, or has moved up, goes with the one before it."""
    merged: list[Section] = []
    for order in orders:
        position = 0
        for section in order:
            if section not in merged:
                merged.insert(position, section)
            elif merged.index(section) < position:
                raise CheckError("RUN lines give the functions in different orders")
            position = merged.index(section) + 1
    place = 0
    for section in merged:
        place = max(place, places.get(section, 0))
        yield section, place
