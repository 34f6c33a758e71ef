"""How the parameters of types and attributes are read and written."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pyopt.ir.attributes import Attribute, FloatAttr, StringAttr
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.types import F64, Type
from pyopt.support.interning import Speller
from pyopt.support.text import keyword_or_string, quote

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

_NUMBER_START = re.compile(r"[-0-9]")
_NEXT_MEMBER = re.compile(r', ([A-Za-z]++) = (?=[\w#"])(?=(#?\w++)(?:>|, \w++ =)|)')
_SIZE = re.compile(r"([0-9]{1,18}|\?)\s*x")


class Notation(NamedTuple):
    """`starts` tells whether one stands next; it is asked of the first element of an optional group."""

    parse: Callable[[Parser], Any]
    spell: Callable[[Speller, Any], str]
    starts: Callable[[Parser], bool] = lambda p: not p.at(">")
    #: In a struct, the value that is left out.
    default: object = None


def _at_number(p: Parser) -> bool:
    return bool(_NUMBER_START.match(p.text, p.position))


def integer_notation(width: int) -> Notation:
    return Notation(lambda p: p.integer(width), lambda s, value: str(value), _at_number)


def attribute_notation(kind: type[Attribute]) -> Notation:
    return Notation(lambda p: p.attribute_of(kind), lambda s, value: s.text(value), lambda p: p.at_attribute())


def stripped_notation(kind: type[DialectAttribute]) -> Notation:
    """An attribute of a dialect, without its `#dialect.name`."""
    return Notation(lambda p: p.stripped(kind), lambda s, value: s.stripped(value), lambda p: p.at("<") or p.at("#"))


def type_notation(kind: type[Type]) -> Notation:
    return Notation(lambda p: p.type_of(kind), lambda s, value: s.text(value), lambda p: p.at_type())


def parse_case(p: Parser, cases: tuple[str, ...], summary: str) -> str:
    start, case = p.position, p.accept_keyword() or p.accept_string()
    if case is None:
        raise p.error(f"expected keyword for {summary}")
    if case not in cases:
        raise p.error(f"expected one of [{', '.join(cases)}] for {summary}, got: {case}", start)
    return case


def keyword_notation(summary: str, *cases: str) -> Notation:
    return Notation(
        lambda p: parse_case(p, cases, summary),
        lambda s, case: keyword_or_string(case),
        lambda p: p.peek_keyword() in cases,
    )


def list_of(item: Notation, brackets: str = "") -> Notation:
    """Without `brackets`, the list runs up to what is no item, such as the next name of a struct."""

    def continues(p: Parser) -> bool:
        start = p.position
        if p.accept(",") and item.starts(p):
            return True
        p.position = start
        return False

    def parse(p: Parser) -> tuple[Any, ...]:
        if brackets:
            return tuple(p.delimited(brackets, lambda: item.parse(p)))
        if p.at(">") or p.at("]") or p.at(")"):
            return ()
        items = [item.parse(p)]
        while continues(p):
            items.append(item.parse(p))
        return tuple(items)

    def spell(s: Speller, items: Iterable[Any]) -> str:
        return brackets[:1] + ", ".join([item.spell(s, each) for each in items]) + brackets[1:]

    return Notation(parse, spell, lambda p: p.at(brackets[0]) if brackets else item.starts(p))


def _parse_shape(p: Parser) -> tuple[int, ...]:
    sizes = []
    while match := _SIZE.match(p.text, p.position):
        sizes.append(DYNAMIC if match[1] == "?" else int(match[1]))
        p.position = p.skip_space(match.end())
    return tuple(sizes)


def _spell_shape(s: Speller, shape: Iterable[int]) -> str:
    return "".join(["?x" if size == DYNAMIC else f"{size}x" for size in shape])


INTEGER = integer_notation(64)
BOOLEAN = Notation(
    lambda p: bool(p.integer(1)), lambda s, value: str(value).lower(), lambda p: p.peek_keyword() in ("true", "false")
)
FLOAT = Notation(
    lambda p: p.attribute_of(FloatAttr, F64).value, lambda s, value: s.untyped(FloatAttr.of(value, F64)), _at_number
)
TEXT = Notation(lambda p: p.attribute_of(StringAttr).value, lambda s, value: quote(value), lambda p: p.at('"'))
#: `2x?x`: each size with the `x` after it, as before the element type of a tensor.
SHAPE = Notation(_parse_shape, _spell_shape, lambda p: bool(_SIZE.match(p.text, p.position)))

_PLAIN = {int: INTEGER, bool: BOOLEAN, float: FLOAT, str: TEXT}


def notation_for(annotation: Any, name: str, *, qualified: bool = False) -> Notation:
    """That of the parameter `name`, by its Python type. `Annotated[int, notation]` gives one outright."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        given: Notation = arguments[1]
        return given
    if origin in (Union, UnionType) and len(arguments) == 2 and arguments[1] is NoneType:
        return notation_for(arguments[0], name, qualified=qualified)
    if origin is Literal:
        return keyword_notation(name, *arguments)
    if origin is tuple and arguments[1:] == (...,):
        return list_of(notation_for(arguments[0], name, qualified=qualified))
    if annotation in _PLAIN:
        return _PLAIN[annotation]
    if isinstance(annotation, type) and issubclass(annotation, Type):
        return type_notation(annotation)
    if isinstance(annotation, type) and issubclass(annotation, Attribute):
        if issubclass(annotation, DialectAttribute) and hasattr(annotation, "name") and not qualified:
            return stripped_notation(annotation)
        return attribute_notation(annotation)
    raise TypeError(f"parameter '{name}' has no notation: annotate it as Annotated[..., Notation(parse, spell)]")


def _member_name(p: Parser) -> str:
    if (name := p.accept_keyword()) is None:
        raise p.error("expected a parameter name in struct")
    p.expect("=")
    return name


def _next_member(p: Parser) -> tuple[str | None, str | None]:
    """Its name, and the text of its value if that is a single word, number or alias."""
    if as_printed := _NEXT_MEMBER.match(p.text, p.position):
        p.position = as_printed.end()
        return as_printed[1], as_printed[2]
    return _member_name(p) if p.accept(",") else None, None


def parse_struct(
    p: Parser, notations: Mapping[str, Notation], required: Iterable[str], known: dict[object, Any] | None = None
) -> dict[str, Any]:
    """`name = value, ...` in any order. `known` remembers what single words mean for these `notations`."""
    start, values = p.position, dict[str, Any]()
    known = {} if known is None else known
    member: tuple[str | None, str | None] = None if p.at(">") else _member_name(p), None
    name, word = member
    while name:
        if name in values or name not in notations:
            raise p.error(f"duplicate or unknown struct parameter name: {name}")
        if member in known:
            values[name], length = known[member]
            p.position += length
        else:
            value_start, values[name] = p.position, notations[name].parse(p)
            if word and p.position == value_start + len(word):
                known[member] = values[name], len(word)
        name, word = member = _next_member(p)
    if missing := [name for name in required if name not in values]:
        if values and len(missing) + len(values) == len(notations) == len(list(required)):
            raise p.syntax_error("expected ','", start).hint(f"'{missing[0]}' is missing")
        raise p.error(f"struct is missing required parameter: {missing[0]}", start)
    return values


def spell_struct(s: Speller, notations: Mapping[str, Notation], entries: Iterable[tuple[str, Any]]) -> str:
    return ", ".join([f"{name} = {notations[name].spell(s, value)}" for name, value in entries])
