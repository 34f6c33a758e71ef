"""The parts of an assembly format that stand for several fields: `operands`, `type(results)`, `functional-type`.

Each reads one list, which is spread over the fields. Where the lengths of those depend on text further on,
that waits for `finish`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from pyopt.ir.core import Op
from pyopt.ir.declare.fields import OperandField
from pyopt.ir.elements import DenseArrayAttr
from pyopt.syntax.format.elements import Element, OperandVariable, Parts, TypeVariable, Variable

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser
    from pyopt.syntax.printer import Printer


class Spread(Element):
    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables
        #: The properties that must be written out, since the text does not show where each field ends.
        self.size_names = {each.field.segment_sizes for each in variables if not _is_operand_type(each)} - {""}

    def leaves(self) -> Iterator[Element]:
        yield self
        yield from self.variables

    def is_present(self, op: Op) -> bool:
        return any(variable.is_present(op) for variable in self.variables)

    def read(self, p: Parser) -> Any:
        raise NotImplementedError

    def parse(self, p: Parser, parts: Parts) -> None:
        start = p.position
        parts.values[self] = start, self.read(p)

    def finish(self, p: Parser, parts: Parts) -> None:
        start, items = parts.values.get(self, (p.op_start, []))
        _spread(p, self.variables, items, parts, start)


class AllOperands(Spread):
    def starts(self, p: Parser) -> bool:
        return p.at("%")

    def read(self, p: Parser) -> Any:
        return p.operands()

    def print(self, p: Printer, op: Op) -> None:
        p.write(self.space + p.values(op.operands))


class AllTypes(Spread):
    variables: Sequence[TypeVariable]

    def starts(self, p: Parser) -> bool:
        return p.at_type()

    def read(self, p: Parser) -> Any:
        return p.types() if p.at_type() else []

    def print(self, p: Printer, op: Op) -> None:
        p.write(self.space + p.types_of(_values(self.variables, op)))


class FunctionalType(Spread):
    """`(inputs) -> results`, each side the types of some fields."""

    def __init__(self, inputs: Sequence[TypeVariable], results: Sequence[TypeVariable]) -> None:
        super().__init__((*inputs, *results))
        self.inputs = inputs
        self.results = results
        if len(results) == 1:
            self.size_names = set()

    def starts(self, p: Parser) -> bool:
        return p.at("(")

    def read(self, p: Parser) -> Any:
        return p.function_type()

    def finish(self, p: Parser, parts: Parts) -> None:
        if self in parts.values:
            start, type = parts.values[self]
            _spread(p, self.inputs, type.inputs, parts, start, of_operands=True)
            _spread(p, self.results, type.results, parts, start)

    def print(self, p: Printer, op: Op) -> None:
        p.write(self.space + p.functional_type(_values(self.inputs, op), _values(self.results, op)))


def _is_operand_type(variable: Variable) -> bool:
    return isinstance(variable, TypeVariable) and isinstance(variable.field, OperandField)


def _values(variables: Sequence[TypeVariable], op: Op) -> list[Any]:
    return [value for variable in variables for value in variable.field.values(op)]


def _spread(
    p: Parser, variables: Sequence[Variable], items: Sequence[Any], parts: Parts, start: int, of_operands: bool = False
) -> None:
    counts: Sequence[int]
    if all(map(_is_operand_type, variables)) and (variables or of_operands):
        counts = [_operand_count(variable, parts) for variable in variables]
        if sum(counts) != len(items):
            counted = f"got {sum(counts)} operands and {len(items)} types"
            raise p.error(f"number of operands and types do not match: {counted}", start)
    else:
        counts = _declared_counts(p, variables, len(items), parts, start)
    for variable, (first, end) in zip(variables, pairwise(accumulate(counts, initial=0)), strict=True):
        taken = items[first:end]
        variable.put(parts, taken if variable.field.arity == "variadic" else next(iter(taken), None))


def _operand_count(variable: Variable, parts: Parts) -> int:
    refs = parts.values.get(variable.name)
    return len(refs or ()) if variable.field.arity == "variadic" else int(refs is not None)


def _declared_counts(p: Parser, variables: Sequence[Variable], total: int, parts: Parts, start: int) -> Sequence[int]:
    fields = [variable.field for variable in variables]
    if len(fields) > 1 and (name := fields[0].segment_sizes):
        sizes = parts.properties.get(name)
        if not isinstance(sizes, DenseArrayAttr) or len(sizes.values) != len(fields):
            raise p.error(f"requires dense i32 array attribute '{name}' with {len(fields)} elements", start)
        counts = list(sizes.values)
    else:
        spare = total - sum(field.arity == "one" for field in fields)
        counts = [1 if field.arity == "one" else spare for field in fields]
    allowed = {"one": (1,), "optional": (0, 1), "variadic": range(total + 1)}
    if sum(counts) != total or any(count not in allowed[f.arity] for f, count in zip(fields, counts, strict=True)):
        noun = "operands" if variables and isinstance(variables[0], OperandVariable) else "results"
        if [field.arity for field in fields] == ["optional"]:
            raise p.error(f"{noun[:-1]} group starting at #0 requires 0 or 1 element, but found {total}", start)
        raise p.error(f"cannot have {total} {noun}", start)
    return counts
