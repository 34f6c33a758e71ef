"""Writes the CHECK lines of a lit test from the output of its RUN lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pyopt.lit.patterns import Directive, Run, directives_for, function_start

_SPLIT_MARKER = re.compile(r"// -----\s*")
_SUFFIXES = r"(?:-(?:NEXT|SAME|LABEL|DAG|NOT|EMPTY|COUNT-\d+))?(?:\{LITERAL\})?"
_EXPECTATION_BELOW = re.compile(r"\s*//.*expected-\S+ *@ *(\+|below)")
_NEVER = "{{^this prefix is not needed$}}"

#: A chunk of a split file, and the function in it; empty for what precedes the first.
Section = tuple[int, str]


class CheckError(Exception):
    """The CHECK lines cannot be written."""


def _sections(lines: Sequence[str]) -> Iterator[tuple[Section, int]]:
    """Each section, with the position of its first line."""
    chunk, seen = 0, set()
    yield (0, ""), 0
    for position, line in enumerate(lines):
        if _SPLIT_MARKER.fullmatch(line):
            chunk += 1
            yield (chunk, ""), position + 1
        elif (function := function_start(line)) and (chunk, function[1]) not in seen:
            seen.add((chunk, function[1]))
            yield (chunk, function[1]), position


def _directives_by_section(run: Run) -> dict[Section, list[Directive]]:
    lines = run.output.rstrip().split("\n")
    starts = [*_sections(lines), ((0, ""), len(lines))]
    spans = {section: range(start, stop) for (section, start), (_, stop) in pairwise(starts)}
    return dict(zip(spans, directives_for(run, lines, list(spans.values())), strict=True))


def _checks_by_section(
    runs: Sequence[Run], split: Sequence[dict[Section, list[Directive]]]
) -> dict[Section, dict[str, list[Directive]]]:
    """Each run uses the first of its prefixes on which all runs that share it agree."""
    checks: dict[Section, dict[str, list[Directive]]] = {}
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


def with_checks(text: str, runs: Sequence[Run]) -> str:
    """`text` with new checks in place of those with the runs' prefixes: each function's stand before it."""
    prefixes = dict.fromkeys(prefix for run in runs for prefix in run.prefixes)
    lines = _without_checks(text, prefixes)
    split = [_directives_by_section(run) for run in runs]
    checks = _checks_by_section(runs, split)
    places = _places(lines)
    inserted: dict[int, list[str]] = {}
    for section, place in _places_in_order([list(sections) for sections in split], places):
        line = lines[place] if section[1] and place < len(lines) else ""
        indent = line[: len(line) - len(line.lstrip())]
        for prefix, directives in checks.get(section, {}).items():
            inserted.setdefault(place, []).extend(f"{indent}// {each.written(prefix)}" for each in directives)
    # FileCheck refuses a prefix that has no directive.
    unused = [prefix for prefix in prefixes if not any(each.get(prefix) for each in checks.values())]
    inserted.setdefault(places[0, ""], [])[:0] = [f"// {prefix}-NOT: {_NEVER}" for prefix in unused]
    for place in sorted(inserted, reverse=True):
        lines[place:place] = inserted[place]
    return "\n".join(lines)


def _without_checks(text: str, prefixes: Iterable[str]) -> list[str]:
    # A check may also follow code, or a remark, on its line.
    check = re.compile(rf"\s*//(?:(?!//|RUN:|COM:).)*?(?<![\w-])(?:{'|'.join(map(re.escape, prefixes))}){_SUFFIXES}:.*")
    lines = []
    for line in text.split("\n"):
        rest = check.sub("", line)
        if rest or not line:
            lines.append(rest)
    return lines


def _places(lines: Sequence[str]) -> dict[Section, int]:
    """The line before which each section's checks go."""
    places = dict(_sections(lines))
    for section, place in places.items():
        # An expected diagnostic counts the lines to its op.
        while section[1] and place and _EXPECTATION_BELOW.match(lines[place - 1]):
            place -= 1
        places[section] = place
    first_code = next((number for number, line in enumerate(lines) if re.match(r"\s*[^/\s]", line)), len(lines))
    commands = [number for number, line in enumerate(lines[:first_code]) if "RUN:" in line]
    places[0, ""] = commands[-1] + 1 if commands else 0
    return places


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
