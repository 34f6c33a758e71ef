"""The parts of an assembly format. Each reads and writes its own piece of an op."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pyopt.ir.attributes import UNIT, Attribute, DictionaryAttr
from pyopt.ir.core import Op, Region, types_of
from pyopt.ir.declare.fields import Field, OperandGroups, PropertyField, ValueField

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser
    from pyopt.syntax.printer import Printer

# The start of the next op, which can follow an op that has left out its only operand.
_NEXT_RESULTS = re.compile(r"%[\w$.-]+(?::[0-9]+)?(?:, *%[\w$.-]+(?::[0-9]+)?)* *=")


class Parts:
    """What has been read of one op, by field: operands, regions and successors; types; properties."""

    __slots__ = ("op_class", "properties", "types", "values")

    def __init__(self, op_class: type[Op]) -> None:
        self.op_class = op_class
        self.values: dict[object, Any] = {}
        self.types: dict[str, Any] = {}
        self.properties: dict[str, Attribute] = {}


class Spacing:
    """Decides where spaces go, in one pass over the format. The rules are MLIR's."""

    def __init__(self) -> None:
        self.wants_space = True
        self.after_punctuation = False

    def before_value(self) -> str:
        space = self.wants_space or not self.after_punctuation
        self.wants_space, self.after_punctuation = True, False
        return " " * space

    def before_literal(self, text: str) -> str:
        tight = ">)}]," if self.after_punctuation else "<>(){}[],"
        space = self.wants_space and not (len(text) == 1 and text in tight)
        self.wants_space = text not in ("<", "(", "{", "[")
        self.after_punctuation = not is_word(text)
        return " " * space

    def written_out(self, whitespace: str) -> None:
        if whitespace in ("", " "):
            self.after_punctuation = not whitespace
        self.wants_space = False


def is_word(text: str) -> bool:
    return text[0].isalpha() or text[0] == "_"


class Element:
    #: Whether it decides if its optional group is written.
    is_anchor = False
    space = ""

    def lay_out(self, spacing: Spacing) -> None:
        self.space = spacing.before_value()

    def leaves(self) -> Iterator[Element]:
        yield self

    def starts(self, p: Parser) -> bool:
        """Whether its text stands next."""
        raise NotImplementedError

    def is_present(self, op: Op) -> bool:
        """Whether it has anything to write."""
        return False

    def parse(self, p: Parser, parts: Parts) -> None:
        raise NotImplementedError

    def print(self, p: Printer, op: Op) -> None:
        raise NotImplementedError


class Literal(Element):
    def __init__(self, text: str) -> None:
        self.text = text
        self.is_word = is_word(text)

    def lay_out(self, spacing: Spacing) -> None:
        self.space = spacing.before_literal(self.text)

    def starts(self, p: Parser) -> bool:
        return p.peek_keyword() == self.text if self.is_word else p.at(self.text)

    def parse(self, p: Parser, parts: Parts) -> None:
        if self.is_word:
            p.expect_keyword(self.text)
        elif not p.accept(self.text):
            p.expect(self.text)

    def print(self, p: Printer, op: Op) -> None:
        p.write(self.space + self.text)


class Whitespace(Element):
    """A space, a line break, or nothing in place of the usual space."""

    def __init__(self, text: str) -> None:
        self.text = text

    def lay_out(self, spacing: Spacing) -> None:
        spacing.written_out(self.text)

    def parse(self, p: Parser, parts: Parts) -> None:
        pass

    def print(self, p: Printer, op: Op) -> None:
        if self.text in ("", " "):
            p.write(self.text)
        else:
            p.newline()


class Variable(Element):
    """Stands for one field, or for its types. A custom directive exchanges values with it by `get` and `put`."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.name = field.python_name

    def get(self, op: Op) -> Any:
        return getattr(op, self.name)

    def put(self, parts: Parts, value: Any) -> None:
        parts.values[self.name] = value

    def parsed(self, parts: Parts) -> Any:
        return parts.values.get(self.name)

    def is_present(self, op: Op) -> bool:
        return bool(self.get(op))


class OperandVariable(Variable):
    def starts(self, p: Parser) -> bool:
        return p.at("%") and not (self.field.arity == "optional" and _NEXT_RESULTS.match(p.text, p.position))

    def parse(self, p: Parser, parts: Parts) -> None:
        if isinstance(self.field, OperandGroups):
            parts.values[self.name] = p.separated(lambda: p.operands("()")) if p.at("(") else []
        else:
            parts.values[self.name] = p.operands() if self.field.arity == "variadic" else p.accept_operand()

    def print(self, p: Printer, op: Op) -> None:
        value = getattr(op, self.name)
        if isinstance(self.field, OperandGroups):
            p.write(self.space + ", ".join([f"({p.values(group)})" for group in value]))
        elif self.field.arity == "variadic":
            p.write(self.space + p.values(value))
        else:
            p.write(self.space + p.value(value) if value else self.space)


class SingleOperand(OperandVariable):
    def parse(self, p: Parser, parts: Parts) -> None:
        parts.values[self.name] = p.operand()

    def print(self, p: Printer, op: Op) -> None:
        p.write(self.space + p.value(getattr(op, self.name)))


class TypeVariable(Variable):
    field: ValueField

    def get(self, op: Op) -> Any:
        value = getattr(op, self.name)
        if isinstance(self.field, OperandGroups):
            return [types_of(group) for group in value]
        return types_of(value) if self.field.arity == "variadic" else value and value.type

    def put(self, parts: Parts, value: Any) -> None:
        parts.types[self.name] = value

    def parsed(self, parts: Parts) -> Any:
        return parts.types.get(self.name)

    def starts(self, p: Parser) -> bool:
        return p.at_type()

    def parse(self, p: Parser, parts: Parts) -> None:
        if isinstance(self.field, OperandGroups):
            parts.types[self.name] = p.separated(lambda: p.delimited("()", p.type)) if p.at("(") else []
        elif self.field.arity == "variadic":
            parts.types[self.name] = p.types()
        elif p.at_type():
            self._parse_one(p, parts)

    def _parse_one(self, p: Parser, parts: Parts) -> None:
        start = p.position
        type = parts.types[self.name] = p.type()
        kind = self.field.constraint.kind
        if kind and not isinstance(type, kind[0]):
            raise p.wrong_kind(type, kind[1], start)

    def print(self, p: Printer, op: Op) -> None:
        if isinstance(self.field, OperandGroups):
            p.write(self.space + ", ".join([f"({p.types(group)})" for group in self.get(op)]))
        else:
            p.write(self.space + p.types_of(self.field.values(op)))


class SingleType(TypeVariable):
    parse = TypeVariable._parse_one

    def print(self, p: Printer, op: Op) -> None:
        p.write(self.space + p.type(getattr(op, self.name).type))


class PropertyVariable(Variable):
    field: PropertyField
    #: Whether a dialect attribute keeps its `#dialect.name`.
    qualified = False

    def put(self, parts: Parts, value: Any) -> None:
        if attribute := self.field.encode(value):
            parts.properties[self.field.name] = attribute

    def parsed(self, parts: Parts) -> Any:
        attribute = parts.properties.get(self.field.name)
        return self.field.default if attribute is None else self.field.kind.decode(attribute)

    def starts(self, p: Parser) -> bool:
        return self.field.kind.starts(p)

    def is_present(self, op: Op) -> bool:
        attribute = op.properties.get(self.field.name)
        return attribute is not None and attribute is not self.field.default_attribute

    def parse(self, p: Parser, parts: Parts) -> None:
        parts.properties[self.field.name] = self.field.kind.parse(p, self.field.name)

    def print(self, p: Printer, op: Op) -> None:
        if attribute := op.properties.get(self.field.name) or self.field.default_attribute:
            text = p.attribute(attribute) if self.qualified else self.field.kind.spell(p.speller, attribute)
            # Apart, since the text may be a constant of many megabytes.
            p.write(self.space)
            p.write(text)


class FlagVariable(PropertyVariable):
    """A unit property, which has no text: the presence of its group says it all."""

    def lay_out(self, spacing: Spacing) -> None:
        pass

    def parse(self, p: Parser, parts: Parts) -> None:
        parts.properties[self.field.name] = UNIT

    def print(self, p: Printer, op: Op) -> None:
        pass


class RegionVariable(Variable):
    def starts(self, p: Parser) -> bool:
        return p.at("{")

    def is_present(self, op: Op) -> bool:
        value = self.get(op)
        return not value.is_empty if isinstance(value, Region) else bool(value)

    def parse(self, p: Parser, parts: Parts) -> None:
        def region() -> Region:
            return p.complete_region(p.region(), parts.op_class) if parts.op_class.single_block else p.region()

        if self.field.arity == "one":
            parts.values[self.name] = region()
        else:
            parts.values[self.name] = p.separated(region) if p.at("{") else []

    def print(self, p: Printer, op: Op) -> None:
        value = self.get(op)
        for index, region in enumerate([value] if isinstance(value, Region) else value):
            p.write(", " if index else self.space)
            last = region.first and region.first.last
            implied = op.implicit_terminator and last and not (last.operands or last.attributes or last.properties)
            p.region(region, terminators=not implied)


class SuccessorVariable(Variable):
    def starts(self, p: Parser) -> bool:
        return p.at("^")

    def parse(self, p: Parser, parts: Parts) -> None:
        if self.field.arity == "one":
            parts.values[self.name] = p.successor()
        else:
            parts.values[self.name] = p.separated(p.successor) if p.at("^") else []

    def print(self, p: Printer, op: Op) -> None:
        blocks = [self.get(op)] if self.field.arity == "one" else self.get(op)
        p.write(self.space + ", ".join([p.successor(block) for block in blocks]))


class AttrDict(Element):
    def __init__(self, keyword: bool) -> None:
        self.keyword = keyword
        #: The properties that the format has no other place for.
        self.properties: Sequence[str] = ()

    def lay_out(self, spacing: Spacing) -> None:
        spacing.after_punctuation = False

    def parse(self, p: Parser, parts: Parts) -> None:
        if entries := p.attr_dict(self.keyword).entries:
            # Type inference may need the properties among them.
            parts.properties.update(
                (name, value)
                for name, value in entries
                if name in self.properties and parts.op_class.schema.properties[name].kind.accepts(value)
            )

    def print(self, p: Printer, op: Op) -> None:
        if op.attributes or (self.properties and op.properties):
            p.write(p.attr_dict(op, keyword=self.keyword, properties=self.properties))


class PropDict(AttrDict):
    """`<{...}>`. With it, `attr-dict` has only the discardable attributes."""

    def __init__(self) -> None:
        super().__init__(keyword=False)

    def parse(self, p: Parser, parts: Parts) -> None:
        if not p.accept("<"):
            return
        start, declared = p.position, parts.op_class.schema.properties
        for name, value in p.attribute_of(DictionaryAttr).entries:
            if name not in self.properties or not declared[name].kind.can_store(value):
                raise p.error(f"Invalid attribute `{name}` in property conversion: {value}", start)
            parts.properties[name] = value
        p.expect(">")

    def print(self, p: Printer, op: Op) -> None:
        if text := p.dictionary(p.shown_properties(op, self.properties)):
            p.write(f" <{text.lstrip()}>")
