"""Turns an op's `syntax` into its parser and printer, on first use."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyopt.ir.core import Op, Region, per_class
from pyopt.ir.declare.fields import Field, OperandField, OperandGroups, Property, RegionField, ValueField
from pyopt.ir.declare.kinds import FLAG
from pyopt.ir.declare.schema import Schema
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.types import Type
from pyopt.syntax.format import elements as e
from pyopt.syntax.format.groups import DIRECTIVES, Clauses, CommaSeparated, Custom, Group, OptionalGroup, Reference
from pyopt.syntax.format.reading import read_format
from pyopt.syntax.format.runs import with_runs
from pyopt.syntax.format.spreads import AllOperands, AllTypes, FunctionalType, Spread

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser


class _FormatActions:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def _field(self, token: str) -> Field:
        if token[1:] not in self.schema.fields:
            raise ValueError(f"it has no field '{token[1:]}'")
        return self.schema.fields[token[1:]]

    def _each_of(self, fields: Sequence[Field]) -> e.Element:
        """The fields one after another, with commas between those that are there."""
        return CommaSeparated([self.variable(f"${field.python_name}") for field in fields])

    def literal(self, token: str) -> e.Element:
        text = token[1:-1]
        return e.Whitespace(text) if text in ("", " ", "\n", "\\n") else e.Literal(text)

    def variable(self, token: str) -> e.Element:
        field = self._field(token)
        if isinstance(field, Property):
            return e.FlagVariable(field) if field.kind is FLAG else e.PropertyVariable(field)
        if isinstance(field, OperandField):
            return e.SingleOperand(field) if field.arity == "one" else e.OperandVariable(field)
        return e.RegionVariable(field) if isinstance(field, RegionField) else e.SuccessorVariable(field)

    def attr_dict(self) -> e.Element:
        return e.AttrDict(keyword=False)

    def attr_dict_with_keyword(self) -> e.Element:
        return e.AttrDict(keyword=True)

    def prop_dict(self) -> e.Element:
        return e.PropDict()

    def operand_list(self) -> e.Element:
        return AllOperands([e.OperandVariable(field) for field in self.schema.operands])

    def region_list(self) -> e.Element:
        return self._each_of(self.schema.regions)

    def successor_list(self) -> e.Element:
        return self._each_of(self.schema.successors)

    def operand_types(self) -> e.Element:
        return AllTypes(self.all_operands())

    def result_types(self) -> e.Element:
        return AllTypes(self.all_results())

    def type_of(self, token: str) -> e.TypeVariable:
        field = self._field(token)
        return e.SingleType(field) if field.arity == "one" else e.TypeVariable(field)

    def typed_field(self, token: str) -> list[e.TypeVariable]:
        return [self.type_of(token)]

    def all_operands(self) -> list[e.TypeVariable]:
        return [e.TypeVariable(field) for field in self.schema.operands]

    def all_results(self) -> list[e.TypeVariable]:
        return [e.TypeVariable(field) for field in self.schema.results]

    def functional_type(self, sides: list[list[e.TypeVariable]]) -> e.Element:
        return FunctionalType(*sides)

    def qualified(self, element: e.Element) -> e.Element:
        if isinstance(element, e.PropertyVariable):
            element.qualified = True
        return element

    def custom(self, name: str, arguments: list[e.Variable | Reference]) -> e.Element:
        return Custom(DIRECTIVES[name], arguments)

    def reference(self, variable: e.Variable) -> e.Element:
        return Reference(variable)

    def optional_group(self, chosen: list[e.Element], otherwise: Sequence[e.Element] = ()) -> e.Element:
        return OptionalGroup(chosen, otherwise)

    def oilist(self, clauses: list[list[e.Element]]) -> e.Element:
        return Clauses(clauses)

    def anchor(self, element: e.Element) -> e.Element:
        element.is_anchor = True
        return element


def _read_elements(op_class: type[Op]) -> list[e.Element]:
    import_module("pyopt.syntax.index_lists")
    # Without a place for them, attributes would be lost.
    syntax = op_class.syntax if "attr-dict" in op_class.syntax else f"{op_class.syntax} attr-dict"
    return read_format(syntax, op_class.name, "elements", _FormatActions(op_class.schema))


def _with_literals_merged(elements: Sequence[e.Element]) -> list[e.Element]:
    """What writes the same text. A literal becomes part of the space that the operand or type after it writes."""
    merged: list[e.Element] = []
    for element in elements:
        if isinstance(element, e.OperandVariable | e.TypeVariable):
            while merged and isinstance(literal := merged[-1], e.Literal):
                element.space = merged.pop().space + literal.text + element.space
        merged.append(element)
    return merged


def _assign_properties(schema: Schema, leaves: Sequence[e.Element]) -> None:
    """Give `prop-dict`, or else `attr-dict`, the properties that nothing else in the format shows."""
    shown = {leaf.field.name for leaf in leaves if isinstance(leaf, e.PropertyVariable)}
    needed_sizes = {name for leaf in leaves if isinstance(leaf, Spread) for name in leaf.size_names}
    shown.update(set(schema.size_names) - needed_sizes)
    dictionaries = [leaf for leaf in leaves if isinstance(leaf, e.AttrDict)]
    for dictionary in [each for each in dictionaries if isinstance(each, e.PropDict)] or dictionaries:
        dictionary.properties = [name for name in schema.properties if name not in shown]


def _absent(field: Field) -> Any:
    return [] if field.arity == "variadic" else None


class Format:
    def __init__(self, op_class: type[Op]) -> None:
        self.op_class = op_class
        schema = self.schema = op_class.schema
        self.body = Group(_read_elements(op_class))
        self.body.lay_out(e.Spacing())
        self.printers = [element.print for element in _with_literals_merged(self.body.elements)]

        leaves = list(self.body.leaves())
        _assign_properties(schema, leaves)
        typed = [leaf.field for leaf in leaves if isinstance(leaf, e.TypeVariable)]
        known = [field.python_name for field in (*typed, *schema.properties.values())]
        self.derivations = schema.plan_inference(known)
        self._parsers = [element.parse for element in with_runs(self.body.elements)]
        # Operands come first, since their types are spread as they are.
        spreads = [leaf for leaf in leaves if isinstance(leaf, Spread)]
        spreads.sort(key=lambda spread: not isinstance(spread, AllOperands))
        self._parsers += [spread.finish for spread in spreads]
        self._regions_and_successors = (*schema.regions, *schema.successors)
        self.optional_types = [field for field in typed if field.arity != "one"]
        if untyped := {f.python_name for f in schema.operands} - {*known, *(step.target for step in self.derivations)}:
            raise ValueError(f"the syntax of {op_class.name} gives no type to {', '.join(sorted(untyped))}")

    def parse(self, p: Parser) -> Op:
        schema, parts = self.schema, e.Parts(self.op_class)
        for parse in self._parsers:
            parse(p, parts)
        values, types = parts.values, parts.types
        for typed in self.optional_types:
            types.setdefault(typed.python_name, _absent(typed))
        for target, source, derive in self.derivations:
            types[target] = derive(source and (types[source] if source in types else self._type_of(p, source, parts)))
        for field in schema.operands:
            name = field.python_name
            if field.arity == "one":
                values[name] = p.resolve(values[name], types[name])
            else:
                values[name] = _resolve(p, field, values.get(name), types[name])
        for other in self._regions_and_successors:
            if other.python_name not in values:
                values[other.python_name] = [] if other.arity == "variadic" else Region()
        properties = schema.default_properties
        if parts.properties:
            properties = {**properties, **parts.properties}
        op = self.op_class.__new__(self.op_class)
        try:
            schema.assemble(op, values, types, properties)
        except CompileError as error:
            raise p.syntax_error(error.diagnostics[0].message, p.op_start) from None
        return op

    def _type_of(self, p: Parser, name: str, parts: e.Parts) -> Type:
        field = self.schema.fields[name]
        attribute = parts.properties.get(field.name)
        if attribute is None or attribute.value_type is None:
            raise p.error("invalid kind of attribute specified", p.op_start)
        return attribute.value_type


def _resolve(p: Parser, field: ValueField, refs: Any, types: Any) -> Any:
    if not refs and (not types or isinstance(types, Type)):
        return _absent(field)
    if isinstance(field, OperandGroups):
        if isinstance(types, Type):
            types = [types] * len(refs)
        if len(types) != len(refs or ()):
            raise p.error("number of operand groups and type groups do not match")
        return [p.resolve_all(group, group_types) for group, group_types in zip(refs, types, strict=True)]
    if field.arity == "variadic":
        return p.resolve_all(refs or (), types or (), None if refs else p.op_start)
    return p.resolve_all([refs] if refs else [], [types] if types else [])[0]


@per_class
def format_of(op_class: type[Op]) -> Format:
    return Format(op_class)
