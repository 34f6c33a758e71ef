"""Turns a program's output into FileCheck's directives, which match that output wherever it is made, and no other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_FUNCTION = re.compile(r'\s*(?:[\w.]+\.)?func\b[^@{]*@([\w$.-]+|"[^"]*")\(')
_VALUE_NAME = "[-$._a-zA-Z0-9]+"
_DEFINED_RESULTS = re.compile(r"\s*(%[\w$.:-]+(, )?)+ = ")
# Nothing can be put before these without a change elsewhere in the line.
_START_OF_IR = re.compile(r"[%}^#!]|(module|return|call)\b|\"?[a-z_]+\.[a-z_]")
#: What lit, FileCheck or pyopt itself would obey if it stood in the test.
_COMMAND = r"(?:(?:RUN|COM|XFAIL|REQUIRES|UNSUPPORTED|DEFINE):|END\.|expected-[ewnr]|// -----)"


class Run(NamedTuple):
    """One use of FileCheck by a test."""

    output: str
    prefixes: tuple[str, ...]
    #: The test's own files and folders, which are elsewhere on another machine.
    paths: tuple[str, ...]
    whole_lines: bool = False
    #: With `whole_lines`, even the space after a directive's colon must match.
    strict_whitespace: bool = False
    may_be_empty: bool = False


class Directive(NamedTuple):
    suffix: str
    pattern: str
    is_padded: bool = True

    def written(self, prefix: str) -> str:
        name = f"{prefix}{self.suffix}:"
        padding = " " * (len(prefix) + len("-LABEL: ") - len(name)) if self.is_padded and self.pattern else ""
        return name + padding + self.pattern


def function_start(line: str) -> re.Match[str] | None:
    """Up to the parenthesis after its name, which is group 1."""
    return _FUNCTION.match(line)


def directives_for(run: Run, lines: Sequence[str], sections: Sequence[range]) -> Iterator[list[Directive]]:
    """Those of each section. Together they leave no room for another line before, between or after `lines`."""
    is_exact = run.whole_lines and run.strict_whitespace
    nothing_more = Directive("-NOT", "{{[^[:space:]]}}", not is_exact)
    first = next((number for number, line in enumerate(lines) if line.strip()), len(lines))

    def is_label(number: int) -> bool:
        starts_function = any(number == span.start for span in sections[1:]) and function_start(lines[number])
        return not run.whole_lines and (number == first or bool(starts_function))

    labels = {
        number for number in (first, *[span.start for span in sections]) if number < len(lines) and is_label(number)
    }
    for span in sections:
        patterns = _Patterns(run)
        found = [nothing_more] if first in labels and span.start == 0 and span is sections[0] else []
        for number in span:
            line = lines[number] if is_exact else lines[number].strip()
            if number in labels:
                found += patterns.label(line)
            elif number == first:
                found.append(Directive("", patterns.of(line), not is_exact))
            elif number > first:
                found.append(_following(lines[number], patterns.of(line), is_exact))
            if number >= first and (number + 1 in labels or number + 1 == len(lines)):
                found.append(nothing_more)
        yield found if first < len(lines) else [nothing_more]


def _following(line: str, pattern: str, is_exact: bool) -> Directive:
    if not line:
        return Directive("-EMPTY", "")
    return Directive("-NEXT", pattern if line.strip() else "{{^ +$}}", not is_exact)


def _literal(text: str) -> str:
    """With no `[[` or `{{`, which FileCheck would take for its own."""
    return re.sub(r"\[(?=\[)|\{(?=\{|\[\[)", lambda match: "{{\\[}}" if match[0] == "[" else "{{[{]}}", text)


def _joined(parts: Sequence[str]) -> str:
    """Of literal texts and blocks in turn. A bracket that ends a text must not run into the block after it."""
    pieces = []
    for index, part in enumerate(parts):
        is_text, next_block = index % 2 == 0, parts[index + 1] if index + 1 < len(parts) else ""
        if is_text and part and next_block[:1] == part[-1] and part[-1] in "[{":
            pieces.append(f"{_literal(part[:-1])}{{{{[{part[-1]}]}}}}")
        else:
            pieces.append(_literal(part) if is_text else part)
    return "".join(pieces)


class _Patterns:
    """The patterns of one section, which capture the names of its values."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._variables: dict[str, str] = {}
        paths = "|".join(re.escape(path) for path in sorted(run.paths, key=len, reverse=True)) or "(?!)"
        prefixes = "|".join(map(re.escape, run.prefixes))
        # Debug information has its file in one place, and its lines in others.
        names_the_test = any(name in run.output for name in (*run.paths, "<stdin>"))
        debug_line = r"(?:(?<=[lL]ine: )|(?<=[lL]ine = ))\d+" if names_the_test else "(?!)"
        self._token = re.compile(
            rf"(?P<place>(?:(?:{paths})[^\s\":]*|<stdin>)\"?:\d+(?: offset \"?:\d+)?)"
            rf"|(?P<line>{debug_line})"
            rf"|(?P<path>{paths})"
            r"|(?P<address>\b0x[0-9a-f]{9,14}\b)"
            rf"|(?P<command>{_COMMAND}|\b(?:{prefixes})[-\w{{}}]*:)"
            r"|(?P<value>%[\w$.-]+)"
        )

    def label(self, line: str) -> list[Directive]:
        """A label can capture nothing, so the line is cut before its first value."""
        parts = self._parts(line)
        function = function_start(line)
        blocks = [index for index in range(1, len(parts), 2) if parts[index].startswith("[[")]
        if not blocks:
            return [Directive("-LABEL", _joined(parts))]
        if function and parts[0].startswith(function[0]):
            head, rest = [function[0]], [parts[0].removeprefix(function[0]), *parts[1:]]
        else:
            head, rest = parts[: blocks[0]], ["", *parts[blocks[0] :]]
        return [Directive("-LABEL", _joined(head)), Directive("-SAME", _joined(rest))]

    def of(self, line: str) -> str:
        return _joined(self._parts(line))

    def _parts(self, line: str) -> list[str]:
        """Literal texts and FileCheck's blocks in turn."""
        is_anchored = self._run.whole_lines
        parts = [""] if is_anchored or _START_OF_IR.match(line) else ["", "{{^ *}}", ""]
        strings = [range(*match.span()) for match in re.finditer(r'"(?:[^"\\]|\\.)*"', line)]
        end = 0
        for token in self._token.finditer(line):
            if token.lastgroup == "value" and any(token.start() in string for string in strings):
                continue
            text, block = self._replacement(token)
            parts[-1] += line[end : token.start()] + text
            parts += block, ""
            end = token.start() + 1 if token.lastgroup == "command" else token.end()
        parts[-1] += line[end:]
        # An op that ends in its type cannot grow at the end alone, unless that is an i1.
        is_closed = line.endswith("{") or (" : " in line and not line.endswith("i1") and _START_OF_IR.match(line))
        return parts if is_anchored or is_closed else [*parts, "{{ *$}}", ""]

    def _replacement(self, token: re.Match[str]) -> tuple[str, str]:
        """The text and the block that stand for a token or, if it is a command, for its first character."""
        match token.lastgroup:
            case "place":
                return "", "{{.*:[0-9]+}}"
            case "line":
                return "", "{{[0-9]+}}"
            case "path":
                return "", "{{.*}}"
            case "address":
                return "", "{{0x[0-9a-f]+}}"
            case "command":
                return "", f"{{{{{token[0][0]}}}}}"
        results = _DEFINED_RESULTS.match(token.string)
        # Sibling regions use the same names again.
        is_result = results is not None and token.start() < results.end()
        defines = is_result or token.string.startswith((": ", " = "), token.end())
        return "%", self._reference(token[0][1:], defines)

    def _reference(self, name: str, defines: bool) -> str:
        if name in self._variables and not defines:
            return f"[[{self._variables[name]}]]"
        if name not in self._variables:
            variable = re.sub(r"\W", "_", name if name[0].isalpha() else f"v{name}").upper()
            is_taken = variable in self._variables.values()
            self._variables[name] = f"{variable}_{len(self._variables)}" if is_taken else variable
        return f"[[{self._variables[name]}:{_VALUE_NAME}]]"
