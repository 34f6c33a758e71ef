"""`--verify-diagnostics`: compares diagnostics with the `expected-*` comments of the source."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pyopt.ir.diagnostics import Diagnostic, error_at
from pyopt.ir.locations import Location, Source, SourceOffset

_EXPECTATION = re.compile(
    r"expected-(?P<severity>error|note|remark|warning)(?P<is_regex>-re)? *"
    r"(?:@(?P<where>[+-][0-9]{1,9}|above|below|unknown))? *\{\{(?P<text>.*)\}\}[ \t]*$"
)
_POSIX_CLASSES = {"alpha": "A-Za-z", "digit": "0-9", "alnum": "A-Za-z0-9", "space": r"\s", "xdigit": "0-9A-Fa-f"}
#: LLVM's words for what Python's `re` says.
_REGEX_PROBLEMS = {
    "missing ), unterminated subpattern": "parentheses not balanced",
    "unbalanced parenthesis": "parentheses not balanced",
    "unterminated character set": "brackets ([ ]) not balanced",
    "nothing to repeat": "repetition-operator operand invalid",
}


class _Expectation(NamedTuple):
    severity: str
    #: None for a diagnostic that has no place in a file.
    line: int | None
    text: str
    pattern: re.Pattern[str]
    loc: Location


class Expectations:
    """With `only_expected`, further diagnostics are no mistake."""

    def __init__(self, source: Source, *, only_expected: bool = False) -> None:
        self._file = source.name
        self._only_expected = only_expected
        self._expected = list(_read_expectations(source))
        self._met: set[_Expectation] = set()
        self._mistakes: list[Diagnostic] = []

    def check(self, diagnostic: Diagnostic) -> None:
        if not diagnostic.advisory:
            self._check_one(diagnostic)
            for note in diagnostic.notes:
                self.check(note)

    def _check_one(self, diagnostic: Diagnostic) -> None:
        place = diagnostic.loc.resolve().file_location()
        line = place and (place.line if place.file == self._file else 0)
        near = [each for each in self._expected if each.line == line and each.pattern.search(diagnostic.message)]
        if exact := [each for each in near if each.severity == diagnostic.severity]:
            self._met.add(next((each for each in exact if each not in self._met), exact[0]))
        elif self._only_expected:
            return
        elif near:
            message = f"'{diagnostic.severity}' diagnostic emitted when expecting a '{near[-1].severity}'"
            self._mistakes.append(Diagnostic("error", near[-1].loc, message))
        else:
            message = f"unexpected {diagnostic.severity}: {diagnostic.message}"
            self._mistakes.append(Diagnostic("error", diagnostic.loc, message))

    def mistakes(self) -> list[Diagnostic]:
        return self._mistakes + [
            Diagnostic("error", each.loc, f'expected {each.severity} "{each.text}" was not produced')
            for each in self._expected
            if each not in self._met
        ]


def _read_expectations(source: Source) -> Iterator[_Expectation]:
    lines = source.text.split("\n")
    matches = [_EXPECTATION.search(line) for line in lines]
    offset = 0
    for index, match in enumerate(matches):
        if match:
            where, target = match["where"], index
            if where in ("above", "below"):
                # The nearest line in that direction that is not itself an expectation.
                while 0 <= target < len(lines) and matches[target]:
                    target += 1 if where == "below" else -1
            elif where and where != "unknown":
                target += int(where)
            loc = SourceOffset(source, offset + match.start())
            pattern = _regex(match["text"], loc) if match["is_regex"] else re.compile(re.escape(match["text"]))
            line = None if where == "unknown" else source.first_line + target
            yield _Expectation(match["severity"], line, match["text"], pattern, loc)
        offset += len(lines[index]) + 1


def _regex(text: str, loc: Location) -> re.Pattern[str]:
    """Literal text with `{{regular expressions}}` in it."""
    parts = re.split(r"\{\{(.*?)\}\}", text)
    if any("{{" in literal for literal in parts[::2]):
        raise error_at(loc, "found start of regex with no end '}}'")
    pattern = "".join(f"({part})" if index % 2 else re.escape(part) for index, part in enumerate(parts))
    try:
        return re.compile(re.sub(r"\[:(\w+):\]", lambda match: _POSIX_CLASSES.get(match[1], match[0]), pattern))
    except re.error as problem:
        raise error_at(loc, f"invalid regex: {_REGEX_PROBLEMS.get(problem.msg, problem.msg)}") from None
