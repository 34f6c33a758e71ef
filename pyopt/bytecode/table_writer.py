"""Numbers the strings, dialects, resources, types and attributes that ops refer to, and writes their tables."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

from pyopt.bytecode import streams
from pyopt.bytecode.encodings import encoding_of
from pyopt.bytecode.streams import Output, ResourceKind, Section
from pyopt.ir.attributes import Attribute, DistinctAttr, StringAttr
from pyopt.ir.dialect import DialectValue, OpaqueAttr, OpaqueType
from pyopt.ir.elements import Resource
from pyopt.ir.types import Type
from pyopt.support.interning import Interned, Speller
from pyopt.support.limits import MAX_ALIAS_GROWTH
from pyopt.support.text import to_bytes
from pyopt.syntax.actions.literals import hex_bytes
from pyopt.syntax.scanner import unquote

T = TypeVar("T")


class UnwritableError(Exception):
    """The format cannot hold something. Whoever catches this knows the op to blame."""


class Numbering(dict[T, int], Generic[T]):
    """Gives each key the next number when it is first looked up."""

    def __init__(self) -> None:
        self.in_order: list[T] = []

    def __missing__(self, key: T) -> int:
        number = self[key] = len(self)
        self.in_order.append(key)
        return number


class _EntrySpeller(Speller):
    """Numbers a distinct attribute by its entry, which lets pyopt's reader see that two texts mean the same one."""

    def __init__(self, attributes: Numbering[Attribute]) -> None:
        super().__init__()
        self._attributes = attributes

    def text(self, value: Interned) -> str:
        if isinstance(value, DistinctAttr):
            self.numbers[value.identity] = self._attributes[value]
        return super().text(value)

    def abridged(self, value: Interned) -> str:
        raise UnwritableError(f"bytecode stores a '{value.alias()}' as text, here over {MAX_ALIAS_GROWTH} characters")


class TableWriter:
    def __init__(self, version: int) -> None:
        self.version = version
        self.strings = Numbering[str]()
        self.dialects = Numbering[str]()
        #: Each with whether its properties are stored without their names.
        self.op_names = Numbering[tuple[str, bool]]()
        self.attributes = Numbering[Attribute]()
        self.types = Numbering[Type]()
        self.resources = Numbering[Resource]()
        self._speller = _EntrySpeller(self.attributes)

    def sections(
        self, external_resources: Mapping[str, Mapping[str, str]], elide_resources: bool
    ) -> dict[Section, Output]:
        """Call it once all ops are written. Each table may add to those after it."""
        sections = self._values()
        # Text refers to a resource by its name, so those need no number.
        if (resources := self.resources | self._speller.resources) or external_resources:
            sections |= self._resources(resources, external_resources, elide_resources)
        return {Section.DIALECTS: self._dialects(), **sections, Section.STRINGS: self._strings()}

    def _write_groups(self, out: Output, items: Iterable[tuple[int, int]]) -> None:
        """The number of each item, in runs from one dialect."""
        for dialect, run in groupby(items, itemgetter(0)):
            numbers = [number for _, number in run]
            for number in (dialect, len(numbers), *numbers):
                out.number(number)

    def _values(self) -> dict[Section, Output]:
        attributes, types = EntryWriter(self), EntryWriter(self)
        tables: list[tuple[EntryWriter, list[Attribute] | list[Type]]]
        tables = [(attributes, self.attributes.in_order), (types, self.types.in_order)]
        while any(len(w.sizes) < len(values) for w, values in tables):
            for w, values in tables:
                while len(w.sizes) < len(values):
                    self._write_entry(values[len(w.sizes)], w)
        sizes = Output()
        sizes.number(len(self.attributes))
        sizes.number(len(self.types))
        self._write_groups(sizes, attributes.sizes)
        self._write_groups(sizes, types.sizes)
        attributes.extend(types)
        return {Section.VALUE_SIZES: sizes, Section.VALUES: attributes}

    def _write_entry(self, value: Interned, w: EntryWriter) -> None:
        dialect, start = _dialect_of(value), len(w)
        encoding = encoding_of(dialect)
        is_binary = encoding is not None and encoding.write(value, w)
        if not is_binary:
            w.raw(to_bytes(self._speller.text(value)) + b"\0")
        w.sizes.append((self.dialects[dialect], (len(w) - start) << 1 | is_binary))

    def _resources(
        self, resources: Collection[Resource], external: Mapping[str, Mapping[str, str]], elide: bool
    ) -> dict[Section, Output]:
        sizes, data = Output(), Output()

        def describe(key: str, start: int, kind: int) -> None:
            sizes.number(self.strings[key])
            sizes.number(len(data) - start)
            sizes.byte(kind)

        sizes.number(len(external))
        for owner, entries in external.items():
            sizes.number(self.strings[owner])
            sizes.number(len(entries))
            for key, text in entries.items():
                describe(key, len(data), self._write_external(text, data))
        if resources:
            sizes.number(self.dialects["builtin"])
            sizes.number(len(resources))
        for resource in resources:
            start = len(data)
            if resource.data is not None and not elide:
                _write_blob(resource.alignment, resource.data, data)
            describe(resource.name, start, ResourceKind.BLOB)
        return {Section.RESOURCE_SIZES: sizes, Section.RESOURCES: data}

    def _write_external(self, text: str, out: Output) -> int:
        """Gives the kind of the resource."""
        if text in ("true", "false"):
            out.byte(text == "true")
            return ResourceKind.BOOL
        if blob := hex_bytes(text):
            _write_blob(int.from_bytes(blob[:4], "little"), blob[4:], out)
            return ResourceKind.BLOB
        out.number(self.strings[unquote(text)])
        return ResourceKind.STRING

    def _dialects(self) -> Output:
        names = []
        for name, is_registered in self.op_names:
            dialect, _, short_name = name.partition(".")
            number = self.strings[short_name]
            has_flag = self.version >= streams.PROPERTIES
            names.append((self.dialects[dialect], number << 1 | is_registered if has_flag else number))
        out = Output()
        out.number(len(self.dialects))
        for dialect in self.dialects:
            out.number(self.strings[dialect] << (self.version >= streams.DIALECT_VERSIONS))
        if self.version >= streams.OPTIONAL_ARGUMENT_LOCATIONS:
            out.number(len(names))
        self._write_groups(out, names)
        return out

    def _strings(self) -> Output:
        out, strings = Output(), [to_bytes(string) + b"\0" for string in self.strings]
        out.number(len(strings))
        for string in reversed(strings):
            out.number(len(string))
        for string in strings:
            out.raw(string)
        return out


def _dialect_of(value: Interned) -> str:
    if isinstance(value, OpaqueAttr | OpaqueType):
        return value.dialect
    return value.name.partition(".")[0] if isinstance(value, DialectValue) else "builtin"


def _write_blob(alignment: int, data: bytes, out: Output) -> None:
    out.number(alignment or 1)
    out.number(len(data))
    out.align(alignment or 1)
    out.raw(data)


class EntryWriter(Output):
    """What an `Encoding` writes the parts of types or attributes to."""

    __slots__ = ("_tables", "sizes")

    def __init__(self, tables: TableWriter) -> None:
        super().__init__()
        self._tables = tables
        #: For each entry so far, its dialect, and its size with the flag of a binary form.
        self.sizes: list[tuple[int, int]] = []

    def attribute(self, attribute: Attribute) -> None:
        self.number(self._tables.attributes[attribute])

    def optional_attribute(self, attribute: Attribute | None) -> None:
        self.flagged(self._tables.attributes[attribute] if attribute else 0, attribute is not None)

    def name(self, name: str) -> None:
        self.attribute(StringAttr(name))

    def type(self, type: Type) -> None:
        self.number(self._tables.types[type])

    def string(self, string: str) -> None:
        self.number(self._tables.strings[string])

    def resource(self, resource: Resource) -> None:
        self.number(self._tables.resources[resource])

    def listed(self, write: Callable[[T], None], items: Collection[T]) -> None:
        self.number(len(items))
        for each in items:
            write(each)
