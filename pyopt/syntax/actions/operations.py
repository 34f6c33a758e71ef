"""Builds ops, regions and blocks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, DictionaryAttr
from pyopt.ir.builtin import OPAQUE_PROPERTIES, unregistered_op
from pyopt.ir.core import NO_ATTRIBUTES, Block, Op, Region
from pyopt.ir.declare import invariants
from pyopt.ir.diagnostics import CompileError, error_at
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.locations import SourceOffset
from pyopt.ir.types import FunctionType, Type
from pyopt.support.text import suggestion
from pyopt.syntax.actions.dialect_values import UNREGISTERED_ADVICE
from pyopt.syntax.actions.locations import LocationActions, ParsedLocation
from pyopt.syntax.repeats import Repeats, can_repeat
from pyopt.syntax.scanner import integer_value, unquote
from pyopt.syntax.scopes import Scopes, ValueRef, numbered, value_ref

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser


class Argument(NamedTuple):
    """A block argument that an op's custom form names outside the region."""

    ref: ValueRef
    type: Type
    location: ParsedLocation | None = None


class OperationActions:
    def __init__(self, parser: Parser, scopes: Scopes, locations: LocationActions) -> None:
        self.p = parser
        self._scopes = scopes
        self._locations = locations
        self._repeats = Repeats(parser, scopes, self._parse_custom)
        #: The block being filled in each open region; the first holds the file's ops.
        self.blocks = [scopes.open_region().insert(Block())]
        #: The arguments of the region that is about to be read.
        self.entry_arguments: Sequence[Argument] = ()
        #: What the current op's custom form has had in attribute dictionaries.
        self.attributes: Mapping[str, Attribute] = NO_ATTRIBUTES
        self._default_dialect = "builtin"
        self._properties: dict[tuple[type[Op], Attribute], Mapping[str, Attribute]] = {}

    # Results

    def result(self, name: str, count: str = "1") -> tuple[ValueRef, int]:
        if not 0 < (number := integer_value(count)) < 1 << 64:
            raise self.p.syntax_error("expected named operation to have at least 1 result", self.p.start_of(2))
        return ValueRef(name, self.p.start_of(0)), number

    def bind_no_results(self, op: Op) -> None:
        self.blocks[-1].insert(op)

    def add_statement(self, earlier: None, name: str, op: Op, location: ParsedLocation | None = None) -> None:
        self.blocks[-1].insert(self.relocate(op, location) if location else op)

    def bind_sole_result(self, earlier: None, definition: str, op: Op, location: ParsedLocation | None = None) -> None:
        start = self.p.start_of(1)
        if location:
            self.relocate(op, location)
        if len(op.results) != 1:
            raise self._wrong_result_count(op, 1, start)
        self._scopes.define(definition.rstrip("= \t"), start, op.results[0])
        self.blocks[-1].insert(op)

    def bind_results(self, groups: list[tuple[ValueRef, int]], op: Op) -> None:
        if (total := sum(count for _, count in groups)) != len(op.results):
            raise self._wrong_result_count(op, total, self.p.start_of(0))
        results = iter(op.results)
        for ref, count in groups:
            for number in range(count):
                self._scopes.define(numbered(ref.name, number), ref.position, next(results))
        self.blocks[-1].insert(op)

    def _wrong_result_count(self, op: Op, named: int, position: int) -> CompileError:
        message = f"operation defines {len(op.results)} results but was provided {named} to bind"
        return self.p.syntax_error(message if op.results else "cannot name an operation with no results", position)

    def relocate(self, op: Op, location: ParsedLocation) -> Op:
        self._locations.assign(location, op, "loc")
        return op

    # The custom form

    def custom_operation(self, name: str, op: Op, location: ParsedLocation | None = None) -> Op:
        return self.relocate(op, location) if location else op

    def read_custom_op(self) -> tuple[Op, int] | None:
        start, written = self.p.position, self.p.accept_keyword()
        return self._read_custom(written, start) if written else None

    def read_custom_body(self) -> tuple[Op, int]:
        return self._read_custom(*self.p.last_token())

    def _read_custom(self, written: str, start: int) -> tuple[Op, int]:
        p = self.p
        name = written if "." in written else f"{self._default_dialect}.{written}"
        op_class = p.find_custom_op(written, name, start)
        if op_class is None:
            raise self._unknown_custom_op(written, name, start)
        read = self._repeats.read if can_repeat(op_class) else self._parse_custom
        op = read(op_class, name, start)
        if location := self._locations.accept_use():
            self._locations.assign(location, op, "loc")
        return op, p.position

    def _parse_custom(self, op_class: type[Op], name: str, start: int) -> Op:
        p = self.p
        outer = p.custom_op, p.op_start, self._default_dialect, self.attributes
        p.custom_op, p.op_start, self.attributes = name.removeprefix("."), start, NO_ATTRIBUTES
        self._default_dialect = op_class.default_dialect
        try:
            op = op_class.parse(p)
            op.loc = SourceOffset(p.source, start)
            if self.attributes:
                self._add_attributes(op, self.attributes, f"custom op '{p.custom_op}' " if op_class.syntax else "")
        finally:
            p.custom_op, p.op_start, self._default_dialect, self.attributes = outer
        return op

    def _add_attributes(self, op: Op, attributes: Mapping[str, Attribute], prefix: str) -> None:
        """Those that the op declares become its properties."""
        op.with_attributes(attributes)
        for name in op.schema.property_names.intersection(attributes):
            if not op.schema.properties[name].kind.accepts(attributes[name]):
                try:
                    invariants.verify_property_kinds(op)
                except CompileError as error:
                    raise error_at(op.loc, prefix + error.diagnostics[0].message) from None

    def _unknown_custom_op(self, written: str, name: str, start: int) -> CompileError:
        dialect = name.partition(".")[0]
        if not dialect or registry.find_dialect(dialect):
            tried = f" (tried '{name}' as well)" if name != written else ""
            return _with_nearest_op(self.p.syntax_error(f"custom op '{written}' is unknown{tried}", start), name)
        error = self.p.syntax_error(f"Dialect `{dialect}' not found for custom op '{written}' ", start)
        error.note(f"Available dialects: {', '.join(registry.dialect_names())}")
        if dialect not in registry.MLIR_DIALECTS and (nearest := suggestion(dialect, registry.dialect_names())):
            return error.hint(f"did you mean '{nearest}'?")
        return error.hint(
            f"{_absence(dialect)}, but keeps its ops intact if they are in generic form "
            "(mlir-opt --mlir-print-op-generic) and you pass --allow-unregistered-dialect"
        )

    # The generic form

    def generic_name(self, literal: str) -> type[Op]:
        p, name = self.p, unquote(literal)
        if op_class := registry.find_op(name):
            return op_class
        start, dialect = p.start_of(0), name.partition(".")[0]
        if not name:
            raise p.syntax_error("empty operation name is invalid", start)
        if "\0" in name:
            raise p.syntax_error("null character not allowed in operation name", start)
        if dialect != name and (known := registry.find_dialect(dialect)) and not known.keeps_unknown:
            message = f"unregistered operation '{name}' found in dialect ('{dialect}') that does not allow unknown"
            raise _with_nearest_op(p.syntax_error(f"{message} operations", start), name)
        if not p.allow_unregistered:
            error = p.syntax_error(f"operation being parsed with an unregistered dialect. {UNREGISTERED_ADVICE}")
            absence = _absence(dialect) if registry.is_lacking(dialect) else f"pyopt does not know '{name}'"
            raise error.hint(f"{absence}; with that flag it keeps the op intact", p.location(start))
        return unregistered_op(name)

    def value_use(self, name: str, number: str | None = None) -> ValueRef:
        return value_ref(self.p, name, number, self.p.start_of(0))

    def successor(self, name: str) -> Block:
        return self._scopes.block_named(name, self.p.start_of(0))

    def generic_operation(
        self,
        op_class: type[Op],
        refs: list[ValueRef],
        successors: list[Block],
        properties: Attribute | None,
        regions: list[Region],
        attributes: DictionaryAttr | None,
        signature: FunctionType,
    ) -> Op:
        p = self.p
        if successors and op_class.registered and not op_class.terminator:
            raise p.syntax_error("successors in non-terminator", p.start_of(4))
        if len(refs) != len(signature.inputs):
            expected = f"{len(refs)} operand type{'s' * (len(refs) != 1)}"
            raise p.syntax_error(f"expected {expected} but had {len(signature.inputs)}", p.start_of(9))
        operands = list(map(self._scopes.resolve, refs, signature.inputs))
        stored = self._convert_properties(op_class, properties) if properties else NO_ATTRIBUTES
        location = p.location(p.start_of(0))
        op = op_class.create(operands, signature.results, stored, NO_ATTRIBUTES, regions, successors, location)
        if attributes:
            self._add_attributes(op, attributes.as_dict(), "")
        return op

    def _convert_properties(self, op_class: type[Op], given: Attribute) -> Mapping[str, Attribute]:
        if not op_class.registered:
            return {OPAQUE_PROPERTIES: given}
        if (op_class, given) not in self._properties:
            if problem := property_problem(op_class, given):
                message = f"invalid properties {given} for op {op_class.name}: {problem}"
                raise self.p.syntax_error(message, self.p.start_of(0))
            assert isinstance(given, DictionaryAttr)
            declared = op_class.schema.property_names
            self._properties[op_class, given] = {name: value for name, value in given.entries if name in declared}
        return self._properties[op_class, given]

    # Regions and blocks

    def open_region(self) -> None:
        p = self.p
        arguments, self.entry_arguments = self.entry_arguments, ()
        region, entry = self._scopes.open_region(), Block()
        self.blocks.append(entry)
        if arguments and p.at("^"):
            raise p.syntax_error("invalid block name in region with named arguments")
        if arguments or not (p.at("^") or p.at("}")):
            region.insert(entry)
        for argument in arguments:
            self._scopes.check_unused(argument.ref)
            self._add_argument(argument)

    def close_region(self, start: None, statements: None) -> Region:
        self.blocks.pop()
        return self._scopes.close_region()

    def begin_block(self, name: str) -> None:
        self.blocks[-1] = self._scopes.define_block(name, self.p.start_of(0))

    def block_argument(self, name: str, type: Type, location: ParsedLocation | None) -> None:
        self._add_argument(Argument(ValueRef(name, self.p.start_of(0)), type, location))

    def _add_argument(self, argument: Argument) -> None:
        ref = argument.ref
        value = self.blocks[-1].add_argument(argument.type, self.p.location(ref.position))
        if argument.location:
            self._locations.assign(argument.location, value, "location")
        self._scopes.define(ref.name, ref.position, value)


def property_problem(op_class: type[Op], given: Attribute) -> str | None:
    schema = op_class.schema
    if not schema.properties:
        return "this operation does not support properties"
    if not isinstance(given, DictionaryAttr):
        return "expected DictionaryAttr to set properties"
    for name, value in given.entries:
        field = schema.properties.get(name)
        if field and not field.kind.can_store(value):
            if name in schema.segments:
                return "expected DenseI32ArrayAttr for key `value`"
            return f"Invalid attribute `{name}` in property conversion: {value}"
        fields = schema.segments.get(name)
        if fields and isinstance(value, DenseArrayAttr) and len(value.values) != len(fields):
            return f"size mismatch in attribute conversion: {len(value.values)} vs {len(fields)}"
    return None


def _absence(dialect: str) -> str:
    is_mlirs = registry.is_lacking(dialect)
    return f"pyopt lacks MLIR's '{dialect}' dialect" if is_mlirs else f"pyopt has no '{dialect}' dialect"


def _with_nearest_op(error: CompileError, name: str) -> CompileError:
    dialect, _, short_name = name.partition(".")
    if dialect == "transform":
        # The ops of an extension name the dialect that they are for.
        for needed in sorted(filter(registry.is_lacking, registry.MLIR_DIALECTS)):
            if f"_{needed}_" in f"{name}_".replace(".", "_"):
                return error.hint(f"{_absence(needed)}, and so the transform ops that need it")
    dialects = [dialect] if dialect not in ("", "builtin", "func") else registry.dialect_names()
    known = {op.name.partition(".")[2]: op.name for each in reversed(dialects) for op in registry.ops_of(each)}
    nearest = suggestion(short_name, list(known))
    return error.hint(f"did you mean '{known[nearest]}'?") if nearest else error
