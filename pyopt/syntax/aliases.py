"""Invents aliases such as `#map1` while the IR is printed.

An alias's name depends on all the others, so the text first gets a marker, replaced at the end.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from pyopt.ir.types import Type
from pyopt.support.interning import Interned, Speller

# A lone high surrogate occurs in no decoded text.
_MARK = "\ud800"
_MARKER = re.compile(f"{_MARK}([0-9]+){_MARK}")
_DISTINCT = re.compile(f"{_MARK}#([0-9]+){_MARK}")
_POSTPONED = re.compile(f"{_MARK}[?]([0-9]+){_MARK}")


class _MarkingSpeller(Speller):
    """Distinct attributes count in the order of the final text, where the aliases come first."""

    def number(self, identity: object) -> str:
        return f"{_MARK}#{super().number(identity)}{_MARK}"


class AliasingSpeller(_MarkingSpeller):
    def __init__(self) -> None:
        super().__init__()
        #: The aliased values in the order first met, each with its full text.
        self._definitions: dict[Interned, str] = {}
        #: How deeply aliases nest in each value. An alias is defined after the shallower ones.
        self._depths: dict[Interned, int] = {}
        self._deepest_child = 0
        #: Locations that only ops have named; these are defined after the IR.
        self._deferred: set[Interned] = set()
        self._deferring = False
        self._postponed: list[Callable[[Speller], str]] = []

    def text(self, value: Interned) -> str:
        text = self.texts.get(value)
        if text is None:
            text = self._visit(value)
        if depth := self._depths.get(value):
            if depth > self._deepest_child:
                self._deepest_child = depth
            if not self._deferring and value in self._deferred:
                self._define_early(value)
        return text

    def _visit(self, value: Interned) -> str:
        number = len(self._definitions)
        aliased = value.alias() is not None
        if aliased:
            self._definitions[value] = ""
        if self._deferring:
            self._deferred.add(value)
        outer, self._deepest_child = self._deepest_child, 0
        text = value.spell(self)
        if aliased or self._deepest_child:
            self._depths[value] = self._deepest_child + 1
        self._deepest_child = outer
        if aliased:
            self._definitions[value], text = text, f"{_MARK}{number}{_MARK}"
        self.texts[value] = text
        return text

    def _define_early(self, value: Interned) -> None:
        pending = [value]
        while pending:
            if (current := pending.pop()) in self._deferred:
                self._deferred.remove(current)
                pending += current.children()

    def deferred(self, location: Interned) -> str:
        """An op's location, by its alias unless locations are pretty."""
        self._deferring = True
        alias = self.text(location)
        text = location.spell(self) if self.pretty_locations else f"loc({alias})"
        self._deferring = False
        return text

    def untyped(self, value: Interned) -> str:
        return value.spell_untyped(self) if value.alias() is None else self.text(value)

    def stripped(self, value: Interned) -> str:
        text = self.text(value)  # Even without an alias, it counts towards the depth of what holds it.
        return value.spell_stripped(self) if value.alias() is None else text

    def unwrapped(self, value: Interned) -> str:
        return self.text(value)

    def without_new_aliases(self, spell: Callable[[Speller], str]) -> str:
        self._postponed.append(spell)
        return f"{_MARK}?{len(self._postponed) - 1}{_MARK}"

    def finish(self, body: str) -> str:
        """`body` with its aliases named and defined."""
        text, renumbering = self._with_aliases(body), Speller()
        return _DISTINCT.sub(lambda match: renumbering.number(match[1]), text) if self.numbers else text

    def _with_aliases(self, body: str) -> str:
        if self._postponed:
            passive = _MarkingSpeller()
            passive.texts, passive.resources, passive.numbers = self.texts, self.resources, self.numbers
            passive.elide_above, passive.hex_above = self.elide_above, self.hex_above
            passive.pretty_locations = self.pretty_locations
            body = _POSTPONED.sub(lambda match: self._postponed[int(match[1])](passive), body)
        if not self._definitions:
            return body
        stems = {value: value.alias() or "" for value in self._definitions}
        names: dict[Interned, str] = {}
        counts: dict[str, int] = {}
        before: list[str] = []
        after: list[str] = []
        for value in sorted(stems, key=lambda v: (self._depths[v], not isinstance(v, Type), stems[v])):
            stem = stems[value]
            count = counts[stem] = counts.get(stem, -1) + 1
            suffix = f"{'_' * stem[-1].isdigit()}{count}" if count else ""
            name = names[value] = f"{'!' if isinstance(value, Type) else '#'}{stem}{suffix}"
            (after if value in self._deferred else before).append(f"{name} = {self._definitions[value]}\n")
        by_number = {str(number): names[value] for number, value in enumerate(stems)}
        pieces = _MARKER.split("".join([*before, body, *after]))
        pieces[1::2] = map(by_number.__getitem__, pieces[1::2])
        return "".join(pieces)
