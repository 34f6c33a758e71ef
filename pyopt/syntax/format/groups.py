"""The parts of an assembly format that contain others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.ir.core import Op
from pyopt.syntax.format.elements import Element, FlagVariable, Literal, Parts, Spacing, Variable, Whitespace

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser
    from pyopt.syntax.printer import Printer


class Directive(NamedTuple):
    """Hand-written syntax for `custom<Name>(...)` in a format.

    `parse(p, *references)` gets the values of the `ref(...)` arguments and returns a tuple with a value for
    each other argument: `ValueRef`s for operands, types for `type(...)`, Python values for properties.
    `print(p, *values)` gets the values of all arguments. `starts` is needed to open an optional group.
    """

    parse: Callable[..., Sequence[Any]]
    print: Callable[..., object]
    starts: Callable[[Parser], bool] | None = None


#: Directives by name. A dialect adds its own when it is imported.
DIRECTIVES: dict[str, Directive] = {}


class Reference(Element):
    """`ref(...)`: hands a directive something that was read earlier."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable


class Custom(Element):
    def __init__(self, directive: Directive, arguments: Sequence[Variable | Reference]) -> None:
        self.directive = directive
        self.arguments = [each.variable if isinstance(each, Reference) else each for each in arguments]
        self.references = [each.variable for each in arguments if isinstance(each, Reference)]
        self.outputs = [each for each in arguments if isinstance(each, Variable)]

    def leaves(self) -> Iterator[Element]:
        yield from self.outputs

    def starts(self, p: Parser) -> bool:
        assert self.directive.starts
        return self.directive.starts(p)

    def is_present(self, op: Op) -> bool:
        return any(variable.is_present(op) for variable in self.outputs)

    def parse(self, p: Parser, parts: Parts) -> None:
        values = self.directive.parse(p, *[variable.parsed(parts) for variable in self.references])
        for variable, value in zip(self.outputs, values, strict=True):
            variable.put(parts, value)

    def print(self, p: Printer, op: Op) -> None:
        p.write(self.space)
        self.directive.print(p, *[variable.get(op) for variable in self.arguments])


class Group(Element):
    """Elements one after another."""

    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = elements

    def lay_out(self, spacing: Spacing) -> None:
        for element in self.elements:
            element.lay_out(spacing)

    def leaves(self) -> Iterator[Element]:
        for element in self.elements:
            yield from element.leaves()

    def is_present(self, op: Op) -> bool:
        return any(element.is_present(op) for element in self.elements)

    def parse(self, p: Parser, parts: Parts) -> None:
        for element in self.elements:
            element.parse(p, parts)

    def print(self, p: Printer, op: Op) -> None:
        for element in self.elements:
            element.print(p, op)


class CommaSeparated(Group):
    """`regions` or `successors`. Only the last of those fields may be variadic, and so have nothing to write."""

    def lay_out(self, spacing: Spacing) -> None:
        space = spacing.before_value()
        for element in self.elements:
            element.space, space = space, ", "

    def starts(self, p: Parser) -> bool:
        return self.elements[0].starts(p)

    def parse(self, p: Parser, parts: Parts) -> None:
        for index, element in enumerate(self.elements):
            if index and not p.accept(","):
                if isinstance(element, Variable) and element.field.arity == "variadic":
                    return
                p.expect(",")
            element.parse(p, parts)

    def print(self, p: Printer, op: Op) -> None:
        for element in self.elements:
            if element.is_present(op) or (isinstance(element, Variable) and element.field.arity == "one"):
                element.print(p, op)


class OptionalGroup(Group):
    """`(...)?` or `(...) : (...)?`. Its first element decides when reading, and its anchor when writing."""

    def __init__(self, chosen: Sequence[Element], otherwise: Sequence[Element]) -> None:
        self.chosen, self.otherwise = Group(chosen), Group(otherwise)
        super().__init__((self.chosen, self.otherwise))
        self.first = next(element for element in chosen if not isinstance(element, Whitespace | FlagVariable))
        (self.anchor,) = (element for element in (*chosen, *otherwise) if element.is_anchor)
        self.inverted = self.anchor in otherwise

    def parse(self, p: Parser, parts: Parts) -> None:
        if self.first.starts(p):
            self.chosen.parse(p, parts)
        elif self.otherwise.elements:
            self.otherwise.parse(p, parts)

    def print(self, p: Printer, op: Op) -> None:
        if self.anchor.is_present(op) != self.inverted:
            self.chosen.print(p, op)
        elif self.otherwise.elements:
            self.otherwise.print(p, op)


class Clauses(Group):
    """`oilist(...)`: optional clauses in any order, each led by a keyword."""

    def __init__(self, clauses: Sequence[Sequence[Element]]) -> None:
        super().__init__([Group(clause) for clause in clauses])
        keywords = [clause[0].text for clause in clauses if isinstance(clause[0], Literal)]
        self.by_keyword = dict(zip(keywords, self.elements, strict=True))

    def parse(self, p: Parser, parts: Parts) -> None:
        seen = set()
        while (keyword := p.peek_keyword()) and keyword in self.by_keyword:
            if keyword in seen:
                raise p.error(f"`{keyword}` clause can appear at most once in the expansion of the oilist directive")
            seen.add(keyword)
            self.by_keyword[keyword].parse(p, parts)

    def print(self, p: Printer, op: Op) -> None:
        for clause in self.elements:
            if clause.is_present(op):
                clause.print(p, op)
