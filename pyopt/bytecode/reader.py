"""Reads a file of bytecode: its sections, and the ops in them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.bytecode import MAGIC, VERSION, Bytecode, streams
from pyopt.bytecode.properties import read_properties
from pyopt.bytecode.streams import Input, MalformedError, Section
from pyopt.bytecode.table_reader import TableReader, item
from pyopt.bytecode.use_orders import UseOrder, read_orders, restore_order
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, DictionaryAttr
from pyopt.ir.builtin import OPAQUE_PROPERTIES, unregistered_op
from pyopt.ir.core import NO_ATTRIBUTES, Block, Op, Placeholder, Region, Value
from pyopt.ir.diagnostics import error_at
from pyopt.ir.locations import UNKNOWN_LOCATION, LocationAttr
from pyopt.ir.types import NONE
from pyopt.support.limits import MAX_NESTING
from pyopt.support.text import from_bytes, quote
from pyopt.syntax.actions.definitions import ExternalResources
from pyopt.syntax.actions.dialect_values import UNREGISTERED_ADVICE
from pyopt.syntax.actions.operations import property_problem
from pyopt.syntax.parser import root_of

_ALWAYS_PRESENT = (Section.STRINGS, Section.DIALECTS, Section.VALUES, Section.VALUE_SIZES, Section.IR)

Attributes = Mapping[str, Attribute]


def read_bytecode(
    source: Bytecode, *, allow_unregistered: bool = False, implicit_module: bool = True
) -> tuple[Op, ExternalResources]:
    """The file's one op, or a module around its ops. It is not yet verified."""
    input, producer = Input(source.data, 0, len(source.data)), ""
    try:
        if not source.data.startswith(MAGIC):
            raise MalformedError("input buffer is not an MLIR bytecode file")
        input.raw(len(MAGIC))
        version, producer = input.number(), from_bytes(input.terminated())
        if version > VERSION:
            raise MalformedError(f"bytecode version {version} is newer than the current version {VERSION}")
        sections = _read_sections(input)
        tables = TableReader(sections, version, producer, allow_unregistered)
        top = _OpReader(tables, sections.get(Section.PROPERTIES)).read_file(sections[Section.IR])
    except (MalformedError, RecursionError) as problem:
        too_deep = f"nesting is too deep: pyopt reads up to {MAX_NESTING} levels"
        error = error_at(source.start(), str(problem) if isinstance(problem, MalformedError) else too_deep)
        raise error.hint(f"in bytecode produced by {quote(producer[:80])}") if producer else error from None
    return root_of(top, source, implicit_module), tables.external_resources


def _read_sections(input: Input) -> dict[Section, Input]:
    sections: dict[Section, Input] = {}
    while input.remaining:
        section, contents = input.section()
        if sections.setdefault(section, contents) is not contents:
            raise MalformedError(f"duplicate top-level section: {section}")
    resources = Section.RESOURCES, Section.RESOURCE_SIZES
    for section in _ALWAYS_PRESENT + resources * any(each in sections for each in resources):
        if section not in sections:
            raise MalformedError(f"missing data for top-level section: {section}")
    return sections


class _OpReader:
    def __init__(self, tables: TableReader, properties: Input | None) -> None:
        self._tables = tables
        self._version = tables.version
        self._stored_properties: list[Input] = []
        if properties and properties.remaining:
            self._stored_properties = [properties.part(properties.number()) for _ in range(properties.count())]
        self._classes: dict[int, type[Op]] = {}
        self._parts: dict[tuple[int, int | None, int | None], tuple[Attributes, Attributes]] = {}
        #: By number, the values of the open regions out to the nearest isolated op; None for one not yet met.
        self._values: list[Value | None] = []
        #: The numbers of the values that the innermost region has yet to define.
        self._undefined = iter(range(0))
        #: How many more blocks and values the file has bytes for, since room is made before they are read.
        self._allowance = 0
        self._depth = 0
        self._orders: dict[Value, UseOrder | None] = {}

    def read_file(self, input: Input) -> Region:
        top, self._allowance = Region(Block()), input.remaining
        self._read_block(top.entry, [top.entry], input)
        input.finish("the ops")
        if self._orders:
            positions = {op: position for position, op in enumerate(top.walk())}
            for value, order in self._orders.items():
                restore_order(value, order, positions)
        return top

    def _reserve(self, count: int) -> int:
        self._allowance -= count
        if self._allowance < 0:
            raise MalformedError(f"a region claims {count} blocks or values, more than the file can hold")
        return count

    def _read_region(self, region: Region, input: Input) -> None:
        blocks = [region.insert(Block()) for _ in range(self._reserve(input.number()))]
        if not blocks:
            return
        outer, start = self._undefined, len(self._values)
        self._values += [None] * self._reserve(input.number())
        self._undefined = iter(range(start, len(self._values)))
        for block in blocks:
            self._read_block(block, blocks, input)
        if any(self._values[number] for number in self._undefined):
            raise MalformedError("not all forward unresolved forward operand references")
        del self._values[start:]
        self._undefined = outer

    def _read_block(self, block: Block, blocks: Sequence[Block], input: Input) -> None:
        op_count, has_arguments = input.flagged()
        if has_arguments:
            self._read_arguments(block, input)
        for _ in range(input.plausible(op_count)):
            block.insert(self._read_op(blocks, input))

    def _read_arguments(self, block: Block, input: Input) -> None:
        may_omit = self._version >= streams.OPTIONAL_ARGUMENT_LOCATIONS
        for _ in range(input.count()):
            type, has_location = input.flagged() if may_omit else (input.number(), True)
            location = self._tables.attribute(input.number(), LocationAttr) if has_location else UNKNOWN_LOCATION
            self._define(block.add_argument(self._tables.type(type), location))
        if self._version >= streams.USE_ORDERS and input.byte():
            self._orders |= read_orders(block.arguments, input)

    def _define(self, value: Value) -> None:
        if (number := next(self._undefined, None)) is None:
            raise MalformedError("value index range was outside of the expected range for the parent region")
        if placeholder := self._values[number]:
            placeholder.replace_all_uses_with(value)
            self._orders[value] = None
        self._values[number] = value

    def _use(self, number: int) -> Value:
        value = item(self._values, number, "value")
        if value is None:
            value = self._values[number] = Placeholder(NONE)
        return value

    def _read_op(self, blocks: Sequence[Block], input: Input) -> Op:
        number, tables = input.number, self._tables
        name, parts = number(), input.byte()
        op_class = self._classes.get(name) or self._find_class(name)
        location = tables.attribute(number(), LocationAttr)
        stored = name, number() if parts & streams.HAS_ATTRIBUTES else None
        key = *stored, number() if parts & streams.HAS_PROPERTIES else None
        if key not in self._parts:
            self._parts[key] = self._properties_and_attributes(op_class, *key)
        types = [tables.type(number()) for _ in range(input.count())] if parts & streams.HAS_RESULTS else ()
        operands = [self._use(number()) for _ in range(input.count())] if parts & streams.HAS_OPERANDS else ()
        successors: Sequence[Block] = ()
        if parts & streams.HAS_SUCCESSORS:
            successors = [item(blocks, number(), "successor") for _ in range(input.count())]
            if successors and op_class.registered and not op_class.terminator:
                raise MalformedError(f"successors in non-terminator '{op_class.name}'")
        op = op_class.create(operands, types, *self._parts[key], (), successors, location)
        for result in op.results:
            self._define(result)
        if parts & streams.HAS_USE_ORDERS and self._version >= streams.USE_ORDERS:
            self._orders |= read_orders(op.results, input)
        if parts & streams.HAS_REGIONS:
            self._read_regions(op, input)
        return op

    def _read_regions(self, op: Op, input: Input) -> None:
        count, is_isolated = input.flagged()
        if is_isolated and self._version >= streams.NESTED_SECTIONS:
            section, input = input.section()
            if section != Section.IR:
                raise MalformedError("expected IR section for region")
        self._depth += 1
        if self._depth > MAX_NESTING + 2:
            raise RecursionError
        outer, self._values = self._values, [] if is_isolated else self._values
        op.regions = tuple([Region() for _ in range(self._reserve(count))])
        for region in op.regions:
            region.op = op
            self._read_region(region, input)
        self._values = outer
        self._depth -= 1

    def _find_class(self, index: int) -> type[Op]:
        name = item(self._tables.op_names, index, "operation name").name
        self._classes[index] = registry.find_op(name) or self._unregistered(name)
        return self._classes[index]

    def _unregistered(self, name: str) -> type[Op]:
        dialect = name.partition(".")[0]
        if not name or "\0" in name:
            raise MalformedError("an operation name cannot be empty or hold a null character")
        if dialect != name and (known := registry.find_dialect(dialect)) and not known.keeps_unknown:
            raise MalformedError(f"unregistered operation '{name}' found in dialect ('{dialect}')")
        if not self._tables.allow_unregistered:
            raise MalformedError(f"dialect '{dialect}' is unknown, or lacks '{name}'. {UNREGISTERED_ADVICE}")
        return unregistered_op(name)

    def _properties_and_attributes(
        self, op_class: type[Op], name: int, attribute_index: int | None, property_index: int | None
    ) -> tuple[Attributes, Attributes]:
        attributes = properties = NO_ATTRIBUTES
        if attribute_index is not None:
            attributes = self._tables.attribute(attribute_index, DictionaryAttr).as_dict()
        if property_index is not None:
            stored = item(self._stored_properties, property_index, "properties")
            input = Input(stored.data, stored.position, stored.end)
            properties = self._read_properties(op_class, input, self._tables.op_names[name].was_registered)
        if not op_class.registered:
            return properties, attributes
        # Older versions have the properties among the attributes.
        declared = op_class.schema.property_names
        properties = {key: value for key, value in (*properties.items(), *attributes.items()) if key in declared}
        if problem := properties and property_problem(op_class, DictionaryAttr.of(properties)):
            raise MalformedError(f"invalid properties for op {op_class.name}: {problem}")
        return properties, {key: value for key, value in attributes.items() if key not in declared}

    def _read_properties(self, op_class: type[Op], input: Input, was_registered: bool) -> Attributes:
        if was_registered and not op_class.registered:
            cure = "write the file as text in generic form, or with --emit-bytecode-version=4"
            raise MalformedError(f"pyopt lacks '{op_class.name}', whose properties are stored without names; {cure}")
        if was_registered:
            return read_properties(op_class, input, self._tables)
        if op_class.registered:
            return self._tables.attribute(input.number(), DictionaryAttr).as_dict()
        return {OPAQUE_PROPERTIES: self._tables.attribute(input.number(), Attribute)}
