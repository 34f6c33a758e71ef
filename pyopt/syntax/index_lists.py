"""The directive `custom<DynamicIndexList>($values, $numbers)`, for lists such as `[%i, 4]`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.interfaces.mixed import Mixed, mix
from pyopt.ir.core import Value
from pyopt.ir.shaped import DYNAMIC
from pyopt.syntax.format.groups import DIRECTIVES, Directive
from pyopt.syntax.parser import Parser, ValueRef
from pyopt.syntax.printer import Printer


def parse_index_list(p: Parser, brackets: str = "[]") -> tuple[list[ValueRef], tuple[int, ...]]:
    """The values, and the numbers with `DYNAMIC` for each value."""
    start = p.position
    entries = p.delimited(brackets, lambda: p.accept_operand() or p.integer(), " in dynamic index list")
    if DYNAMIC in entries:
        raise p.error(f"{DYNAMIC} is reserved to mark a dynamic index", start)
    numbers = tuple([entry if isinstance(entry, int) else DYNAMIC for entry in entries])
    return [entry for entry in entries if not isinstance(entry, int)], numbers


def index_list(p: Printer, entries: Iterable[Mixed], brackets: str = "[]") -> str:
    texts = [str(entry) if isinstance(entry, int) else p.value(entry) for entry in entries]
    return f"{brackets[0]}{', '.join(texts)}{brackets[1]}"


def _directive(brackets: str) -> Directive:
    def write(p: Printer, values: Sequence[Value], numbers: Sequence[int]) -> None:
        p.write(index_list(p, mix(numbers, values), brackets))

    return Directive(lambda p: parse_index_list(p, brackets), write, lambda p: p.at(brackets[0]))


DIRECTIVES["DynamicIndexList"] = _directive("[]")
DIRECTIVES["ParenthesizedIndexList"] = _directive("()")
