"""All that pyopt knows of Lark's insides: how to get a grammar's LALR tables out, and how to run the parser on them.

`Lark.parse` wants to lex for itself, start at one symbol, and rebuild its tables from a pickle. MLIR's custom forms
need tokens that depend on the state and parses that nest, and a short run cannot afford the pickle.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from lark.parsers.lalr_analysis import Reduce, Shift
from lark.parsers.lalr_parser_state import ParserState


class TableData(NamedTuple):
    #: Name, regular expression and priority of each terminal that is not quoted text.
    patterns: list[tuple[str, str, int]]
    literals: dict[str, str]
    ignored: list[str]
    #: Name, action, length, and the positions whose values the action gets.
    rules: list[tuple[str, str, int, list[int]]]
    #: Actions by symbol, the reduction for any other token, and the (rule, symbol) pairs awaited.
    states: list[tuple[dict[str, int], int | None, list[tuple[str, str]]]]
    #: The first and the accepting state of each start symbol.
    starts: dict[str, tuple[int, int]]


class Production:
    """A rule, with what Lark's parser reads of one: `origin.name` and the length of `expansion`."""

    __slots__ = ("action", "expansion", "kept", "name", "origin")

    def __init__(self, name: str, action: str, length: int, kept: list[int]) -> None:
        self.name = name
        self.origin = self
        self.action = action
        self.expansion = range(length)
        self.kept = kept


class Terminal:
    """All that Lark's parser needs of a token; the engine puts the value on the stack itself."""

    __slots__ = ("opens", "type")

    def __init__(self, name: str, opens: bool) -> None:
        self.type = name
        self.opens = opens


class Configuration:
    """What Lark's parser reads to parse one start symbol."""

    def __init__(
        self,
        states: Sequence[Mapping[str, Any]],
        start_state: int,
        end_state: int,
        callbacks: Mapping[Production, Callable[[list[Any]], Any]],
    ) -> None:
        self.states = states
        self.start_state = start_state
        self.end_state = end_state
        self.callbacks = callbacks


def actions_by_code(state_count: int, productions: Sequence[Production]) -> list[Any]:
    """Lark's form of each action. A shift's code is its state; a reduction's, the complement of its rule's number."""
    shifts = [(Shift, state) for state in range(state_count)]
    reductions = [(Reduce, production) for production in reversed(productions)]
    return [*shifts, *reductions]


def begin_parse(configuration: Configuration) -> tuple[Callable[[Terminal], None], list[int], list[Any]]:
    """A new parser: the function that feeds it a token, its stack of states and its stack of values."""
    state_class: Any = ParserState
    parser = state_class(configuration, lexer=None)
    return parser.feed_token, parser.state_stack, parser.value_stack


def build_tables(grammar: str, starts: Sequence[str]) -> TableData:
    from lark import Lark

    # In debug mode Lark keeps each state as its set of items, from which error messages are worked out.
    lark = Lark(grammar, parser="lalr", lexer="basic", start=list(starts), debug=True)
    frontend: Any = lark.parser
    table = frontend.parser._parse_table
    literals = {t.name: t.pattern.value for t in lark.terminals if t.pattern.type == "str"}
    states = {state: number for number, state in enumerate(table.states)}
    rules = {rule: number for number, rule in enumerate(lark.rules)}

    def label(symbol: Any) -> str:
        """A symbol as messages name it: quoted text, or a name without template arguments."""
        return f"'{literals[symbol.name]}'" if symbol.name in literals else str(symbol.name).partition("{")[0]

    def describe_state(items: Any, actions: Any) -> tuple[dict[str, int], int | None, list[tuple[str, str]]]:
        codes = {str(name): states[to] if kind is Shift else ~rules[to] for name, (kind, to) in actions.items()}
        reductions = Counter(sorted(code for code in codes.values() if code < 0))
        kernel = [item for item in items if (item.index or item.rule not in rules) and not item.is_satisfied]
        kernel.sort(key=lambda item: rules.get(item.rule, -1))
        expected = [(str(item.rule.origin.name), label(item.next)) for item in kernel]
        return codes, max(reductions, key=reductions.__getitem__, default=None), expected

    return TableData(
        patterns=[(str(t.name), t.pattern.to_regexp(), t.priority) for t in lark.terminals if t.name not in literals],
        literals={text: str(name) for name, text in literals.items()},
        ignored=[str(name) for name in lark.ignore_tokens],
        rules=[
            (
                str(rule.origin.name),
                str(rule.alias or ""),
                len(rule.expansion),
                [index for index, symbol in enumerate(rule.expansion) if symbol.name not in literals],
            )
            for rule in rules
        ],
        states=[describe_state(items, actions) for items, actions in table.states.items()],
        starts={start: (states[table.start_states[start]], states[table.end_states[start]]) for start in starts},
    )
