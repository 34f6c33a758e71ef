"""An op's properties, which are stored without their names.

The attributes come first, sorted by name. Then follow the few that MLIR holds as plain numbers, and the segment sizes.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pyopt.bytecode import streams
from pyopt.bytecode.streams import Input, MalformedError, Output
from pyopt.bytecode.table_reader import TableReader
from pyopt.bytecode.table_writer import TableWriter, UnwritableError
from pyopt.ir.attributes import UNIT, Attribute, IntegerAttr
from pyopt.ir.core import Op
from pyopt.ir.declare.fields import REQUIRED, integers_of
from pyopt.ir.elements import DenseArrayAttr
from pyopt.ir.types import I32
from pyopt.support.interning import remembered

Form = Literal["required", "optional", "number", "flag", "sizes"]

#: Where MLIR's form of a property does not follow from pyopt's declaration. By op, or for a whole dialect.
_EXCEPTIONS: Mapping[str, Mapping[str, Form]] = {
    "llvm": {"overflowFlags": "number", "noWrapFlags": "number"},
    "affine.linearize_index": {"disjoint": "flag"},
    "linalg.contract": {"indexing_maps": "required"},
}


class Slot(NamedTuple):
    name: str
    form: Form


@remembered
def layout_of(op_class: type[Op], version: int) -> list[Slot]:
    schema = op_class.schema
    exceptions = _EXCEPTIONS.get(op_class.name) or _EXCEPTIONS.get(op_class.name.partition(".")[0], {})
    forms: dict[str, Form] = {
        name: exceptions.get(name, "required" if field.default is REQUIRED else "optional")
        for name, field in sorted(schema.properties.items())
    }
    if version >= streams.SPARSE_SEGMENT_SIZES:
        forms.update(dict.fromkeys(schema.segments, "sizes"))
    places = {"number": 1, "flag": 1, "sizes": 2}
    return sorted([Slot(*pair) for pair in forms.items()], key=lambda slot: places.get(slot.form, 0))


def read_properties(op_class: type[Op], input: Input, tables: TableReader) -> dict[str, Attribute]:
    properties: dict[str, Attribute] = {}
    for name, form in layout_of(op_class, tables.version):
        if form == "sizes":
            properties[name] = _read_sizes(input, len(op_class.schema.segments[name]))
        elif form == "number":
            properties[name] = IntegerAttr(input.number(), I32)
        elif form == "flag":
            properties.update({name: UNIT} if input.byte() else {})
        else:
            index, is_present = input.flagged() if form == "optional" else (input.number(), True)
            if is_present:
                properties[name] = tables.attribute(index, Attribute)
    input.finish(f"the properties of '{op_class.name}'")
    return properties


def _read_sizes(input: Input, length: int) -> DenseArrayAttr:
    count, is_sparse = input.flagged()
    index_bits = input.number() if is_sparse and count else 0
    if count > length or index_bits > 8:
        raise MalformedError(f"trying to read an array of {count} but only {length} storage available.")
    sizes = [0] * length
    for position in range(count):
        size, index = divmod(input.number(), 1 << index_bits) if is_sparse else (input.number(), position)
        if index >= length or size >> 31:
            raise MalformedError(f"a segment size is out of range: {size} at index {index}")
        sizes[index] = size
    return DenseArrayAttr(tuple(sizes), I32)


def write_properties(op: Op, tables: TableWriter) -> bytes:
    out = Output()
    for name, form in layout_of(type(op), tables.version):
        value = op.properties.get(name)
        if form == "sizes":
            out.flagged(len(sizes := integers_of(op, name)), False)
            for size in sizes:
                out.number(size)
        elif form == "number":
            out.number(plain_value(op, name))
        elif form == "flag":
            out.byte(plain_value(op, name))
        elif form == "optional":
            out.flagged(tables.attributes[value] if value else 0, value is not None)
        elif value:
            out.number(tables.attributes[value])
        else:
            raise UnwritableError(f"bytecode needs the property '{name}' of '{op.name}'")
    return out.joined()


def plain_value(op: Op, name: str) -> int:
    """That of a property which MLIR holds as a number or a flag."""
    kind, value = op.schema.properties[name].kind, op.properties.get(name)
    number = value and kind.encode(kind.decode(value))
    return number.unsigned if isinstance(number, IntegerAttr) else int(number is not None)
