"""Feeds Lark's LALR parser, from any start symbol, with tokens that depend on the parser's state."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from typing import Any, NoReturn

from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.locations import Source, SourceOffset
from pyopt.support.limits import MAX_NESTING
from pyopt.syntax.lalr import Configuration, Production, begin_parse
from pyopt.syntax.tables import State, Tables

#: Gives the value of a declared terminal at the current position and where the next token starts, or None.
Supplier = Callable[[], tuple[Any, int] | None]


class ListActions:
    """The actions of the list templates that every grammar has."""

    def nothing(self, *values: object) -> None:
        return None

    def no_items(self) -> list[Any]:
        return []

    def first_item(self, item: object) -> list[Any]:
        return [item]

    def next_item(self, items: list[Any], item: object) -> list[Any]:
        items.append(item)
        return items


class Engine:
    """Reads `source` by one grammar. `position` is always at the start of a token."""

    def __init__(self, tables: Tables, source: Source) -> None:
        self.tables = tables
        self.source = source
        self.text = source.text
        self._skip: Callable[[str, int], Any] = re.compile(tables.skip).match
        self.position: int = self.skip_space(0)
        self._suppliers: Mapping[str, Supplier] = {}
        self._configurations: dict[str, Configuration] = {}
        # Of the innermost parse in progress: its values, where each starts, and which are open brackets.
        self._values: list[Any] = []
        self._starts: dict[int, int] = {}
        self._open: list[int] = []
        self._outer_nesting = 0

    def bind(self, actions: Iterable[object], suppliers: Mapping[str, Supplier]) -> None:
        """Take each rule's action from whichever of `actions` has a method of that name.

        The rules of a start symbol that will not be read need none.
        """
        owners = {name: owner for owner in (ListActions(), *actions) for name in vars(type(owner))}
        callbacks = {
            rule: _callback(rule, getattr(owners[rule.action], rule.action) if rule.action else None)
            for rule in self.tables.productions
            if not rule.action or rule.action in owners
        }
        self._suppliers = suppliers
        self._configurations = {
            start: Configuration(self.tables.states, first, last, callbacks)
            for start, (first, last) in self.tables.starts.items()
        }

    def read(self, start: str) -> Any:
        """Parse one `start`, ending at the first token that cannot belong to it."""
        configuration = self._configurations[start]
        feed, stack, values = begin_parse(configuration)
        states, stuck, terminals = self.tables.states, self.tables.stuck, self.tables.terminals
        next_token = self._next_token
        outer = self._values, self._starts, self._open, self._outer_nesting
        self._outer_nesting += len(self._open) + 1
        starts: dict[int, int] = {}
        self._values, self._starts, self._open = values, starts, []
        try:
            while True:
                position = self.position
                name, value, end = next_token(states[stack[-1]])
                terminal = terminals[name]
                feed(terminal)
                if stack[-1] == stuck:
                    if stack[-2] == configuration.end_state:
                        return values[-2]
                    self.reject(states[stack[-2]])
                values[-1] = value
                starts[len(values) - 1] = position
                if terminal.opens:
                    self._note_open_bracket()
                self.position = end
        finally:
            self._values, self._starts, self._open, self._outer_nesting = outer

    def can_start(self, start: str) -> bool:
        """Whether the next token can be the first of a `start`."""
        state = self.tables.states[self.tables.starts[start][0]]
        return self._next_token(state)[0] in state

    def _next_token(self, state: State) -> tuple[str, Any, int]:
        tables = self.tables
        for name in state.declared:
            if supplied := self._suppliers[name]():
                return name, supplied[0], supplied[1]
        for name, regex in state.prioritized:
            if match := regex.match(self.text, self.position):
                return name, match[1], match.end()
        match = tables.any_token.match(self.text, self.position)
        if match is None:
            return "", None, self.position
        name = match.lastgroup or ""
        text = match[name]
        if name == "punctuation":
            name = tables.literals[text]
        elif name == "BARE_ID" and (keyword := tables.literals.get(text)) and keyword in state:
            name = keyword
        return name, text, match.end()

    def _note_open_bracket(self) -> None:
        # A bracket counts until its rule is reduced, which takes it off the stack.
        opened, top = self._open, len(self._values) - 1
        while opened and (opened[-1] >= top or self._values[opened[-1]] not in ("(", "[", "{", "<")):
            opened.pop()
        opened.append(top)
        self.check_nesting(len(opened))

    def check_nesting(self, depth: int = 0) -> None:
        if self._outer_nesting + depth > 2 * MAX_NESTING + 16:
            raise self.syntax_error(f"nesting is too deep: pyopt reads up to {MAX_NESTING} levels")

    def start_of(self, index: int) -> int:
        """In an action, where symbol `index` of its rule starts, counting quoted ones. It must not be empty."""
        return self._starts[len(self._values) + index]

    def last_token(self) -> tuple[str, int]:
        """In a supplier, the text and position of the token before."""
        return self._values[-1], self._starts[len(self._values) - 1]

    def skip_space(self, position: int) -> int:
        end: int = self._skip(self.text, position).end()
        return end

    def location(self, position: int | None = None) -> SourceOffset:
        return SourceOffset(self.source, self.position if position is None else position)

    def syntax_error(self, message: str, position: int | None = None) -> CompileError:
        return error_at(self.location(position), message)

    def reject(self, state: State) -> NoReturn:
        """Report the token at `position`, which `state` cannot accept."""
        raise self.syntax_error(f"expected {state.expected[0][1]}")


def _callback(rule: Production, action: Callable[..., Any] | None) -> Callable[[list[Any]], Any]:
    kept = rule.kept
    if action is None:
        return itemgetter(*kept) if kept else lambda values: None
    if len(kept) == len(rule.expansion):
        return lambda values: action(*values)
    if not kept:
        return lambda values: action()
    select = itemgetter(*kept)
    if len(kept) == 1:
        return lambda values: action(select(values))
    return lambda values: action(*select(values))
