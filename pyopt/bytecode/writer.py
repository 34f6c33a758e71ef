"""Writes a file of bytecode: its sections, and the ops in them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt import __version__
from pyopt.bytecode import MAGIC, VERSION, streams
from pyopt.bytecode.properties import layout_of, plain_value, write_properties
from pyopt.bytecode.streams import Output, Section
from pyopt.bytecode.table_writer import Numbering, TableWriter, UnwritableError
from pyopt.bytecode.use_orders import unusual_orders, write_orders
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, DictionaryAttr
from pyopt.ir.builtin import OPAQUE_PROPERTIES
from pyopt.ir.core import Block, Op, Region, Value
from pyopt.ir.diagnostics import error_at, report
from pyopt.ir.locations import UNKNOWN_LOCATION


def write_bytecode(
    root: Op,
    external_resources: Mapping[str, Mapping[str, str]] | None = None,
    *,
    version: int = VERSION,
    elide_resources: bool = False,
) -> bytes:
    """`root` must be valid."""
    if not 0 <= version <= VERSION:
        raise error_at(root.loc, f"unsupported version requested {version}, must be in range [0, {VERSION}]")
    tables, ops = TableWriter(version), Output()
    writer = _OpWriter(root, tables)
    try:
        ops.flagged(1, False)
        writer.write_op(root, ops)
        sections = {**tables.sections(external_resources or {}, elide_resources), Section.IR: ops}
    except UnwritableError as problem:
        raise error_at(root.loc, str(problem)) from None
    if version >= streams.PROPERTIES:
        sections[Section.PROPERTIES] = writer.properties_section()
    out = Output()
    out.raw(MAGIC)
    out.number(version)
    out.raw(f"{streams.PRODUCER} {__version__}\0".encode())
    for section, contents in sections.items():
        out.section(section, contents)
    return out.joined()


class _OpWriter:
    def __init__(self, root: Op, tables: TableWriter) -> None:
        self._tables = tables
        self._version = tables.version
        self._positions = {op: position for position, op in enumerate(root.walk())}
        self._properties = Numbering[bytes]()
        self._parts: dict[tuple[object, ...], tuple[int, int | None, int | None]] = {}
        self._numbers: dict[Value | Block, int] = {}
        #: How many values the open regions have, out to the nearest isolated op.
        self._value_count = 0

    def properties_section(self) -> Output:
        out = Output()
        out.number(len(self._properties))
        for stored in self._properties:
            out.blob(stored)
        return out

    def write_op(self, op: Op, out: Output) -> None:
        key = type(op), *op.properties.items(), None, *op.attributes.items()
        if key not in self._parts:
            self._parts[key] = self._number_parts(op)
        name, attributes, properties = self._parts[key]
        orders = self._unusual_orders(op.results)
        out.number(name)
        out.byte(
            streams.HAS_ATTRIBUTES * (attributes is not None)
            | streams.HAS_PROPERTIES * (properties is not None)
            | streams.HAS_RESULTS * bool(op.results)
            | streams.HAS_OPERANDS * bool(op.operands)
            | streams.HAS_SUCCESSORS * bool(op.successors)
            | streams.HAS_USE_ORDERS * bool(orders)
            | streams.HAS_REGIONS * bool(op.regions)
        )
        out.number(self._tables.attributes[op.loc.resolve()])
        for index in (attributes, properties):
            if index is not None:
                out.number(index)
        types = [self._tables.types[result.type] for result in op.results]
        for numbers in (types, self._numbers_of(op.operands, op), self._numbers_of(op.successors, op)):
            if numbers:
                out.number(len(numbers))
                for number in numbers:
                    out.number(number)
        if orders:
            write_orders(orders, len(op.results), out)
        if op.regions:
            self._write_regions(op, out)

    def _numbers_of(self, used: Sequence[Value | Block], user: Op) -> list[int]:
        try:
            return [self._numbers[each] for each in used]
        except KeyError:
            raise user.error("uses a value or block that is out of its reach, which bytecode cannot say") from None

    def _unusual_orders(self, values: Sequence[Value]) -> dict[int, list[int]]:
        return unusual_orders(values, self._positions) if self._version >= streams.USE_ORDERS else {}

    def _number_parts(self, op: Op) -> tuple[int, int | None, int | None]:
        """Those of its name, its attributes and its properties."""
        # The reader needs no names only if it knows the op, which is certain only of MLIR's own.
        is_mlirs = op.dialect in registry.MLIR_DIALECTS
        is_known, attributes, properties = is_mlirs and op.registered, op.attributes, None
        if self._version < streams.PROPERTIES or (is_mlirs and not is_known):
            attributes = {**self._as_attributes(op), **attributes}
        elif is_known and op.schema.properties:
            properties = self._properties[write_properties(op, self._tables)]
        elif op.properties:
            out = Output()
            out.number(
                self._tables.attributes[op.properties.get(OPAQUE_PROPERTIES) or DictionaryAttr.of(op.properties)]
            )
            properties = self._properties[out.joined()]
        dictionary = self._tables.attributes[DictionaryAttr.of(attributes)] if attributes else None
        return self._tables.op_names[op.name, is_known], dictionary, properties

    def _as_attributes(self, op: Op) -> Mapping[str, Attribute]:
        """Its properties, for a reader that sorts them out by name."""
        if opaque := op.properties.get(OPAQUE_PROPERTIES):
            if isinstance(opaque, DictionaryAttr) and op.dialect in registry.MLIR_DIALECTS:
                return opaque.as_dict()
            raise op.error(f"has properties, which version {self._version} of bytecode cannot hold")
        plain = [name for name, form in layout_of(type(op), self._version) if form in ("number", "flag")]
        for name in plain:
            if plain_value(op, name):
                report(op.warning(f"version {self._version} of bytecode has no place for '{name}', so it is left out"))
        return {name: value for name, value in op.properties.items() if name not in plain}

    def _write_regions(self, op: Op, out: Output) -> None:
        out.flagged(len(op.regions), op.isolated)
        has_section = op.isolated and self._version >= streams.NESTED_SECTIONS
        inner, outer = Output() if has_section else out, (self._numbers, self._value_count)
        if op.isolated:
            self._numbers, self._value_count = {}, 0
        for region in op.regions:
            self._write_region(region, inner)
        self._numbers, self._value_count = outer
        if has_section:
            out.section(Section.IR, inner)

    def _write_region(self, region: Region, out: Output) -> None:
        blocks = list(region)
        out.number(len(blocks))
        if not blocks:
            return
        values: list[Value] = []
        for index, block in enumerate(blocks):
            self._numbers[block] = index
            values += block.arguments
            values += [result for op in block for result in op.results]
        out.number(len(values))
        self._numbers.update((value, number) for number, value in enumerate(values, self._value_count))
        self._value_count += len(values)
        for block in blocks:
            ops = list(block)
            out.flagged(len(ops), bool(block.arguments))
            if block.arguments:
                self._write_arguments(block, out)
            for op in ops:
                self.write_op(op, out)
        self._value_count -= len(values)

    def _write_arguments(self, block: Block, out: Output) -> None:
        out.number(len(block.arguments))
        may_omit = self._version >= streams.OPTIONAL_ARGUMENT_LOCATIONS
        for argument in block.arguments:
            type, location = self._tables.types[argument.type], argument.loc.resolve()
            has_location = not (may_omit and location is UNKNOWN_LOCATION)
            out.number(type << 1 | has_location if may_omit else type)
            if has_location:
                out.number(self._tables.attributes[location])
        if self._version >= streams.USE_ORDERS:
            orders = self._unusual_orders(block.arguments)
            out.byte(streams.HAS_USE_ORDERS * bool(orders))
            if orders:
                write_orders(orders, len(block.arguments), out)
