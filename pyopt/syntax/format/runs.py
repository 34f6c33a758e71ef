"""Reads a row of operands and punctuation, such as `%a[%i, %j] :`, in one step.

That works where it is spaced as the printer would, and its optional parts are left out. Any other text is read
element by element, which also gives the errors.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pyopt.ir.declare.fields import OperandGroups
from pyopt.syntax.format.elements import AttrDict, Element, Literal, OperandVariable, Parts, Whitespace
from pyopt.syntax.format.groups import Group, OptionalGroup
from pyopt.syntax.scanner import mlir_tables
from pyopt.syntax.scopes import ValueRef

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

# None of these starts a longer token, an attribute dictionary or a keyword.
_PUNCTUATION = frozenset(",:=[]()")
# A named tuple's own constructor is slow.
_new = tuple.__new__


class _Run(Group):
    """It ends in punctuation, which shows that the optional parts before it are absent."""

    def __init__(self, elements: Sequence[Element]) -> None:
        super().__init__(elements)
        operands = [element for element in elements if isinstance(element, OperandVariable)]
        self._operands = [(number, each.name, each.field.arity == "one") for number, each in enumerate(operands, 1)]

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        value, pattern = mlir_tables().patterns["VALUE_ID"], ""
        for element in self.elements:
            if isinstance(element, Literal):
                pattern += f"{re.escape(element.text)} ?+"
            elif isinstance(element, OperandVariable):
                pattern += f"({value}) ?+" if element.field.arity == "one" else f"((?:{value}(?:, {value})*+)?+) ?+"
        return re.compile(rf"{pattern}(?![\s\0/])")

    def parse(self, p: Parser, parts: Parts) -> None:
        match = self._regex.match(p.text, p.position)
        if match is None:
            super().parse(p, parts)
            return
        for group, name, is_single in self._operands:
            text, position = match[group], match.start(group)
            if is_single:
                parts.values[name] = _new(ValueRef, (text, position))
                continue
            refs = parts.values[name] = []
            for value in text.split(", ") if text else ():
                refs.append(_new(ValueRef, (value, position)))
                position += len(value) + len(", ")
        p.position = match.end()


def with_runs(elements: Sequence[Element]) -> Iterator[Element]:
    """What reads the same text as `elements`."""
    run: list[Element] = []
    # The elements since the run's last punctuation.
    tail: list[Element] = []
    for element in elements:
        if isinstance(element, Whitespace):
            continue
        if _closes(element, tail):
            run, tail = [*run, *tail, element], []
        elif _is_optional(element) or (_is_plain_operand(element) and not tail):
            tail.append(element)
        else:
            yield from (*_joined(run), *tail, element)
            run, tail = [], []
    yield from (*_joined(run), *tail)


def _joined(run: list[Element]) -> list[Element]:
    return [_Run(run)] if len(run) > 1 else run


def _closes(element: Element, tail: Sequence[Element]) -> bool:
    if not (isinstance(element, Literal) and element.text in _PUNCTUATION):
        return False
    # A list would take the comma for its own.
    return element.text != "," or not any(isinstance(e, OperandVariable) and e.field.arity != "one" for e in tail)


def _is_plain_operand(element: Element) -> bool:
    if not isinstance(element, OperandVariable):
        return False
    return element.field.arity != "optional" and not isinstance(element.field, OperandGroups)


def _is_optional(element: Element) -> bool:
    """Whether it reads nothing unless a brace or a keyword stands next."""
    if isinstance(element, OptionalGroup):
        return isinstance(element.first, Literal) and element.first.is_word and not element.otherwise.elements
    return isinstance(element, AttrDict)
