"""Types and attributes whose parser and printer follow from their parameters and a `syntax`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_type_hints

from pyopt.ir.dialect import DialectAttribute, DialectType, DialectValue
from pyopt.support.interning import Speller
from pyopt.syntax.format.elements import Spacing, is_word
from pyopt.syntax.format.notations import notation_for, parse_struct, spell_struct
from pyopt.syntax.format.reading import read_format

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

Values = dict[str, Any]


class DeclaredValue(DialectValue):
    """Its parameters are its annotated fields; one with a default may be left out of a struct or optional group."""

    #: What follows the name, in MLIR's assembly-format language.
    syntax: ClassVar[str] = "`<` params `>`"

    def problem(self) -> str | None:
        """Why it is invalid, if it is."""
        return None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start, values = p.position, Values()
        format_of_value(cls).parse(p, values)
        value = cls(**values)
        if problem := value.problem():
            raise p.error(problem, start)
        return value

    def spell_stripped(self, s: Speller) -> str:
        return format_of_value(type(self)).spell(s, self)


class DeclaredType(DeclaredValue, DialectType):
    """Base of a dialect's types: a subclass has a `name=`, and an annotated field for each parameter."""


class DeclaredAttribute(DeclaredValue, DialectAttribute):
    """Base of a dialect's attributes, which are declared as its types are."""


class _Element:
    is_anchor = False
    space = ""
    #: The parameters that it reads.
    names: Sequence[str] = ()

    def lay_out(self, spacing: Spacing) -> None:
        self.space = spacing.before_value()

    def starts(self, p: Parser) -> bool:
        raise NotImplementedError

    def is_present(self, value: DeclaredValue) -> bool:
        return any(_differs_from_default(value, name) for name in self.names)

    def parse(self, p: Parser, values: Values) -> None:
        raise NotImplementedError

    def spell(self, s: Speller, value: DeclaredValue) -> str:
        raise NotImplementedError


def _differs_from_default(value: DeclaredValue, name: str) -> bool:
    value_class = type(value)
    return not hasattr(value_class, name) or getattr(value, name) != getattr(value_class, name)


class _Literal(_Element):
    def __init__(self, text: str) -> None:
        self.text = text

    def lay_out(self, spacing: Spacing) -> None:
        if self.text.strip():
            self.space = spacing.before_literal(self.text)
        else:
            spacing.written_out(self.text)

    def starts(self, p: Parser) -> bool:
        return p.peek_keyword() == self.text if is_word(self.text) else p.at(self.text)

    def parse(self, p: Parser, values: Values) -> None:
        if self.text.strip():
            expect = p.expect_keyword if is_word(self.text) else p.expect
            expect(self.text)

    def spell(self, s: Speller, value: DeclaredValue) -> str:
        return self.space + self.text


class _Parameter(_Element):
    def __init__(self, name: str, annotation: object, *, qualified: bool = False) -> None:
        self.name, self.names = name, (name,)
        self.notation = notation_for(annotation, name, qualified=qualified)

    def starts(self, p: Parser) -> bool:
        return self.notation.starts(p)

    def parse(self, p: Parser, values: Values) -> None:
        values[self.name] = self.notation.parse(p)

    def spell(self, s: Speller, value: DeclaredValue) -> str:
        return self.space + self.notation.spell(s, getattr(value, self.name))


class _Struct(_Element):
    def __init__(self, parameters: Sequence[_Parameter], required: Sequence[str]) -> None:
        self.notations = {parameter.name: parameter.notation for parameter in parameters}
        self.names = list(self.notations)
        self.required = required

    def starts(self, p: Parser) -> bool:
        return p.peek_keyword() in self.notations

    def parse(self, p: Parser, values: Values) -> None:
        values.update(parse_struct(p, self.notations, self.required))

    def spell(self, s: Speller, value: DeclaredValue) -> str:
        entries = [(name, getattr(value, name)) for name in self.names if _differs_from_default(value, name)]
        return self.space + spell_struct(s, self.notations, entries)


class _Sequence(_Element):
    def __init__(self, elements: Sequence[_Element]) -> None:
        self.elements = elements
        self.names = [name for element in elements for name in element.names]

    def lay_out(self, spacing: Spacing) -> None:
        for element in self.elements:
            element.lay_out(spacing)

    def starts(self, p: Parser) -> bool:
        return self.elements[0].starts(p)

    def parse(self, p: Parser, values: Values) -> None:
        for element in self.elements:
            element.parse(p, values)

    def spell(self, s: Speller, value: DeclaredValue) -> str:
        return "".join([element.spell(s, value) for element in self.elements])


class _Optional(_Sequence):
    def __init__(self, chosen: Sequence[_Element], otherwise: Sequence[_Element]) -> None:
        self.chosen, self.otherwise = _Sequence(chosen), _Sequence(otherwise)
        super().__init__((self.chosen, self.otherwise))
        anchors = [element for element in chosen if element.is_anchor]
        if len(anchors) != 1:
            raise ValueError("an optional group needs one anchor, marked with ^")
        self.anchor = anchors[0]

    def parse(self, p: Parser, values: Values) -> None:
        taken = self.chosen if self.chosen.starts(p) else self.otherwise
        taken.parse(p, values)

    def spell(self, s: Speller, value: DeclaredValue) -> str:
        taken = self.chosen if self.anchor.is_present(value) else self.otherwise
        return taken.spell(s, value)


class _Actions:
    def __init__(self, value_class: type[DeclaredValue]) -> None:
        self._class = value_class
        self._annotations: dict[str, object] = {}
        for base in reversed(value_class.__mro__):
            own = {name: hint for name, hint in vars(base).get("__annotations__", {}).items() if name in self._names}
            # Only the parameters' annotations are evaluated: others may name what is imported for type checking alone.
            holder = type(base.__name__, (), {"__annotations__": own, "__module__": base.__module__})
            self._annotations.update(get_type_hints(holder, include_extras=True))

    @property
    def _names(self) -> Sequence[str]:
        return self._class.parameter_names

    def literal(self, token: str) -> _Element:
        return _Literal(token[1:-1])

    def parameter(self, token: str, *, qualified: bool = False) -> _Parameter:
        name = token[1:]
        if name not in self._names:
            raise ValueError(f"it has no parameter '{name}'")
        return _Parameter(name, self._annotations[name], qualified=qualified)

    def qualified_parameter(self, token: str) -> _Parameter:
        return self.parameter(token, qualified=True)

    def every_parameter(self) -> list[_Parameter]:
        return [self.parameter(f"${name}") for name in self._names]

    def parameter_list(self) -> _Element:
        first, *others = self.every_parameter()
        return _Sequence([first, *[each for other in others for each in (_Literal(","), other)]])

    def struct(self, parameters: list[_Parameter]) -> _Element:
        return _Struct(parameters, [each.name for each in parameters if not hasattr(self._class, each.name)])

    def optional_group(self, chosen: list[_Element], otherwise: Sequence[_Element] = ()) -> _Element:
        return _Optional(chosen, otherwise)

    def anchor(self, element: _Element) -> _Element:
        element.is_anchor = True
        return element


@cache
def _compile(value_class: type[DeclaredValue]) -> _Sequence:
    name = value_class.sigil + value_class.name
    syntax = value_class.syntax if value_class.parameter_names else ""
    body = _Sequence(read_format(syntax, name, "value_elements", _Actions(value_class)))
    body.lay_out(Spacing())
    if missing := [each for each in value_class.parameter_names if each not in body.names]:
        raise ValueError(f"the syntax of {name} has no place for {', '.join(missing)}")
    return body


def format_of_value(value_class: type[DeclaredValue]) -> _Sequence:
    key: type = value_class
    return _compile(key)
