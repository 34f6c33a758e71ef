"""Has Lark analyse a grammar, and reduces the result to plain data that can be cached."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from lark import Lark
from lark.parsers.lalr_analysis import Shift

from pyopt.syntax.tables import TableData


def build_tables(grammar: str, starts: Sequence[str]) -> TableData:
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
        # A shift is the number of the next state; a reduction, the complement of its rule's number.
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
