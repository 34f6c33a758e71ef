"""The sizes and alignments of types: from the `dlti.dl_spec` of the enclosing modules, or MLIR's defaults."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from pyopt.dialects.dlti.attributes import Entry, Key, LayoutSpec
from pyopt.ir.attributes import Attribute, IntegerAttr, StringAttr
from pyopt.ir.builtin import Module
from pyopt.ir.core import Op
from pyopt.ir.dialect import DialectType
from pyopt.ir.elements import DenseElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import INDEX, ComplexType, FloatType, IntegerType, Type
from pyopt.support.interning import remembered

SPEC_ATTRIBUTE = "dlti.dl_spec"
# No valid entry is longer, and a splat of any length must not be written out.
_LONGEST_ENTRY = 8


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
    if not (isinstance(value, DenseElementsAttr) and isinstance(value.type.element, IntegerType)):
        return ()
    return value.numbers if value.type.element_count <= _LONGEST_ENTRY else ()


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
    def stack_alignment(self) -> int:
        """In bytes; 0 if it is not stated."""
        bits = self.entries.get("dlti.stack_alignment")
        return bits.value // 8 if isinstance(bits, IntegerAttr) else 0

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


@remembered
def _combined(specs: tuple[LayoutSpec, ...]) -> DataLayout:
    return DataLayout(entry for spec in specs for entry in spec.entries)
