"""The `ins(...) outs(...)` clauses, and the short form of a body that is one op."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from pyopt.dialects.arith.attributes import FastMathAttr
from pyopt.dialects.linalg.structured import StructuredOp, Yield, element_of
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, DictionaryAttr
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.declare.enums import NO_FLAGS
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.syntax.parser import Parser
from pyopt.syntax.printer import Printer

_NO_FAST_MATH = FastMathAttr(NO_FLAGS)


class Clauses(NamedTuple):
    attributes: dict[str, Attribute]
    inputs: list[Value]
    outputs: list[Value]


def parse_clauses(p: Parser, op_class: type[Op]) -> Clauses:
    """`<{properties}> {attributes} ins(...) outs(...)`, each optional."""
    attributes: dict[str, Attribute] = {}
    start = p.position
    if p.accept("<"):
        attributes |= p.attribute_of(DictionaryAttr).as_dict()
        p.expect(">")
    attributes |= p.dictionary().as_dict()
    inputs, outputs = _parse_clause(p, "ins"), _parse_clause(p, "outs")
    check_properties(p, op_class, attributes, start)
    return Clauses(attributes, inputs, outputs)


@contextmanager
def explaining_errors(p: Parser, message: str) -> Iterator[None]:
    """Follow an error with one that names the part that was being read."""
    message = f"custom op '{p.custom_op}' {message}"
    try:
        yield
    except CompileError as error:
        raise error.followed_by(error_at(error.diagnostics[0].loc, message)) from None


def check_properties(p: Parser, op_class: type[Op], attributes: dict[str, Attribute], position: int) -> None:
    for name, value in attributes.items():
        if (field := op_class.schema.properties.get(name)) and not field.kind.accepts(value):
            problem = f"attribute '{name}' failed to satisfy constraint: {field.kind.summary}"
            raise p.error(f"'{op_class.name}' op {problem}", position)


def _parse_clause(p: Parser, keyword: str) -> list[Value]:
    if not p.accept_keyword(keyword):
        return []
    p.expect("(")
    start, refs = p.position, p.operands()
    p.expect(":")
    types = p.types()
    p.expect(")")
    return p.resolve_all(refs, types, start)


def spell_clauses(p: Printer, op: StructuredOp) -> str:
    clauses = (("ins", op.input_values), ("outs", op.destinations))
    return "".join([f" {keyword}({p.typed_values(values)})" for keyword, values in clauses if values])


def parse_dimensions(p: Parser, keyword: str) -> tuple[int, ...]:
    p.expect_keyword(keyword)
    p.expect("=")
    return tuple(p.delimited("[]", p.integer))


def spell_dimensions(keyword: str, dimensions: Sequence[int]) -> str:
    return f" {keyword} = {list(dimensions)} "


class ShortBody(NamedTuple):
    """`{ arith.addf {attributes} }`"""

    op_class: type[Op]
    attributes: DictionaryAttr

    @classmethod
    def accept(cls, p: Parser) -> ShortBody | None:
        if not p.accept("{"):
            return None
        start, name = p.position, p.keyword()
        op_class = registry.find_op(name)
        if op_class is None:
            raise p.error(f"'{name}' is not a known op", start)
        attributes = p.dictionary()
        p.expect("}")
        return cls(op_class, attributes)

    def expand(self, p: Parser, operands: Sequence[Value], order: Sequence[int]) -> Region:
        """The body, whose op takes the block's arguments in this `order`."""
        if not operands:
            raise p.error("expected an 'outs' operand", p.op_start)
        loc = p.location(p.op_start)
        block = Block(map(element_of, operands), loc)
        arguments = [block.arguments[position] for position in order]
        op = self.op_class.create(arguments, [block.arguments[-1].type], loc=loc)
        block.insert(op.with_attributes(self.attributes.as_dict()))
        block.insert(Yield.create(op.results, loc=loc))
        return Region(block)


def spell_short_body(p: Printer, block: Block, order: Sequence[int]) -> str:
    """The short form, or nothing if reading it back would not give `block`."""
    op, *rest = block
    if len(rest) != 1 or not order or op.operands != tuple([block.arguments[position] for position in order]):
        return ""
    if op.regions or not op.registered or len(op.results) != 1 or rest[0].operands != op.results:
        return ""
    entries = [entry for entry in (*op.properties.items(), *op.attributes.items()) if entry[1] is not _NO_FAST_MATH]
    return f" {{ {op.name}{p.dictionary(entries)} }}"


def parse_long_body(p: Parser) -> Region:
    return p.region(p.delimited("()", p.argument, " in argument list") if p.at("(") else ())


def print_long_body(p: Printer, region: Region) -> None:
    with p.indented():
        p.newline()
        p.write(f"({', '.join([p.argument(argument) for argument in region.arguments])}) ")
        p.region(region, entry_arguments=False)
