"""The sizes and alignments of types: from the `dlti.dl_spec` of the enclosing modules, or MLIR's defaults."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pyopt.dialects.dlti.attributes import Entry, Key, LayoutSpec, Map, SystemSpec
from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr
from pyopt.ir.builtin import Module
from pyopt.ir.core import Op
from pyopt.ir.dialect import DialectType
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import I64, INDEX, ComplexType, FloatType, IntegerType, Type

SPEC_ATTRIBUTE = "dlti.dl_spec"
_ATTRIBUTE_CLASSES = {SPEC_ATTRIBUTE: LayoutSpec, "dlti.target_system_spec": SystemSpec, "dlti.map": Map}
_NAMED_ENTRIES = frozenset(
    "endianness default_memory_space alloca_memory_space program_memory_space global_memory_space stack_alignment "
    "function_pointer_alignment legal_int_widths mangling_mode".split()
)


class Footprint(NamedTuple):
    """How a type lies in memory. Alignments are in bytes."""

    bits: int
    alignment: int
    preferred_alignment: int

    @property
    def size(self) -> int:
        return (self.bits + 7) // 8

    @property
    def stride(self) -> int:
        """The distance between the elements of an array of it."""
        return align_to(self.size, self.alignment)


class LaidOutType(DialectType):
    """A dialect's type that has a place in memory."""

    def footprint(self, layout: DataLayout) -> Footprint | None:
        raise NotImplementedError

    def layout_entry_problem(self, value: Attribute) -> str | None:
        """What is wrong with `value` as the entry for this type."""
        return None


def align_to(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def next_power_of_two(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()


def entry_numbers(value: Attribute | None) -> tuple[int, ...]:
    """The integers of an entry such as `dense<[32, 64]>`; none if it is anything else."""
    is_short_list = isinstance(value, DenseElementsAttr) and value.type.element_count <= 8
    if is_short_list and isinstance(value, DenseElementsAttr) and isinstance(value.type.element, IntegerType):
        return value.numbers
    return ()


def bytes_of(bits: int) -> int:
    """An alignment, given in bits."""
    return max(bits // 8, 1)


class DataLayout:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: dict[Key, Attribute] = {entry.key: entry.value for entry in entries}
        self._footprints: dict[Type, Footprint | None] = {}

    @staticmethod
    def at(op: Op) -> DataLayout:
        """The layout that holds at `op`, or inside it if it is a module."""
        specs = [each.attributes.get(SPEC_ATTRIBUTE) for each in (op, *op.ancestors()) if isinstance(each, Module)]
        return _combined(tuple([spec for spec in reversed(specs) if isinstance(spec, LayoutSpec)]))

    @property
    def is_big_endian(self) -> bool:
        return self.entries.get("dlti.endianness") is StringAttr("big")

    @property
    def index_width(self) -> int:
        width = self.entries.get(INDEX)
        return width.value if isinstance(width, IntegerAttr) else 64

    def find(self, type: Type) -> Footprint | None:
        """None for a type that has no size, or none that is known before run time."""
        if type not in self._footprints:
            # A struct that contains itself meets this None.
            self._footprints[type] = None
            self._footprints[type] = self._measure(type)
        return self._footprints[type]

    def of(self, type: Type) -> Footprint:
        footprint = self.find(type)
        assert footprint, f"{type} has no size"
        return footprint

    def _measure(self, type: Type) -> Footprint | None:
        if isinstance(type, LaidOutType):
            return type.footprint(self)
        if type is INDEX:
            return self.find(IntegerType(self.index_width))
        if isinstance(type, IntegerType | FloatType):
            return self._number(type)
        if isinstance(type, ComplexType) and (part := self.find(type.element)):
            return part._replace(bits=align_to(part.bits, 8 * part.preferred_alignment) + part.bits)
        if isinstance(type, VectorType) and not type.is_scalable and (element := self.find(type.element)):
            size = math.prod(type.shape[:-1]) * next_power_of_two(math.prod(type.shape[-1:])) * element.size
            return Footprint(8 * size, next_power_of_two(size), next_power_of_two(size))
        return None

    def _number(self, type: IntegerType | FloatType) -> Footprint:
        entry = self.entries.get(type)
        if isinstance(type, IntegerType):
            # An integer follows the entry of the next wider one, or else of the widest.
            by_width = {key.width: value for key, value in self.entries.items() if isinstance(key, IntegerType)}
            wider = [width for width in by_width if width >= type.width]
            entry = by_width.get(min(wider) if wider else max(by_width, default=0))
        if alignments := entry_numbers(entry):
            return Footprint(type.bits, bytes_of(alignments[0]), bytes_of(alignments[-1]))
        natural = next_power_of_two((type.bits + 7) // 8)
        return Footprint(type.bits, 4 if isinstance(type, IntegerType) and type.bits >= 64 else natural, natural)


@cache
def _combined(specs: tuple[LayoutSpec, ...]) -> DataLayout:
    return DataLayout(entry for spec in specs for entry in spec.entries)


def verify_attribute(op: Op, name: str, value: Attribute) -> None:
    expected = _ATTRIBUTE_CLASSES.get(name)
    if expected is None:
        raise op.plain_error(f"attribute '{name}' not supported by dialect")
    if not isinstance(value, expected):
        raise op.plain_error(f"'{name}' is expected to be a #{name} attribute")
    if isinstance(value, LayoutSpec) and isinstance(op, Module):
        for entry in value.entries:
            key = entry.key
            if problem := _named_problem(key, entry.value) if isinstance(key, str) else _type_problem(key, entry):
                raise op.plain_error(problem)


def _named_problem(name: str, value: Attribute) -> str | None:
    dialect, _, short_name = name.partition(".")
    if dialect == "dlti" and short_name not in _NAMED_ENTRIES:
        return f"unknown data layout entry name: {name}"
    if name == "dlti.endianness" and value not in (StringAttr("big"), StringAttr("little")):
        return f"'{name}' data layout entry is expected to be either 'big' or 'little'"
    return None


def _type_problem(type: Type, entry: Entry) -> str | None:
    value = entry.value
    if isinstance(type, LaidOutType):
        return type.layout_entry_problem(value)
    if type is INDEX:
        is_width = isinstance(value, IntegerAttr)
        return None if is_width else f"expected integer attribute in the data layout entry for '{type}'"
    if isinstance(type, DialectType):
        return "data layout specified for a type that does not support it"
    if not isinstance(type, IntegerType | FloatType):
        return "unexpected data layout for a built-in type"
    if not (isinstance(value, DenseElementsAttr) and value.type.element is I64):
        return f"expected a dense i64 elements attribute in the data layout entry {entry}"
    if value.type.element_count not in (1, 2):
        return f"expected 1 or 2 elements in the data layout entry {entry}"
    if value.numbers[-1] < value.numbers[0]:
        expected = "preferred alignment is expected to be greater than or equal to the abi alignment"
        return f"{expected} in data layout entry {entry}"
    return None
