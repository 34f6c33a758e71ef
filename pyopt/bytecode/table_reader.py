"""Reads the tables to which ops refer by number: strings, dialects, resources, types and attributes."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pyopt.bytecode import streams
from pyopt.bytecode.encodings import encoding_of
from pyopt.bytecode.streams import Input, MalformedError, ResourceKind, Section
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute, DistinctAttr, StringAttr
from pyopt.ir.diagnostics import CompileError
from pyopt.ir.dialect import DialectAttribute
from pyopt.ir.elements import Resource
from pyopt.ir.locations import LocationAttr, Source
from pyopt.ir.types import Type
from pyopt.support.interning import Interned
from pyopt.support.limits import MAX_ALIAS_GROWTH, MAX_NESTING
from pyopt.support.text import from_bytes, quote
from pyopt.syntax.actions.definitions import ExternalResources
from pyopt.syntax.parser import Parser

T = TypeVar("T")
InternedT = TypeVar("InternedT", bound=Interned)

# No type or attribute goes on with this.
_END_OF_TEXT = "\n)"


def item(table: Sequence[T], index: int, noun: str) -> T:
    if index >= len(table):
        raise MalformedError(f"invalid {noun} index: {index}")
    return table[index]


class OpName(NamedTuple):
    name: str
    #: Whether the writer knew the op, and so stored its properties without their names.
    was_registered: bool


class _Entry:
    """A type or attribute, decoded when it is first asked for."""

    __slots__ = ("depth", "dialect", "index", "input", "is_binary", "is_open", "length", "text_start", "value")

    def __init__(self, index: int, dialect: str, input: Input, is_binary: bool) -> None:
        self.index = index
        self.dialect = dialect
        self.input = input
        self.is_binary = is_binary
        self.is_open = False
        self.text_start = 0
        self.value: Any = None
        #: Measures of its text, with all that it refers to written out.
        self.length = input.remaining
        self.depth = 1


class TableReader:
    def __init__(self, sections: Mapping[Section, Input], version: int, producer: str, allow_unregistered: bool):
        self.version = version
        self.allow_unregistered = allow_unregistered
        self.strings = _read_strings(sections[Section.STRINGS])
        self.dialects: list[str] = []
        self.op_names: list[OpName] = []
        self._read_dialects(sections[Section.DIALECTS])
        self.resources: list[Resource] = []
        self.external_resources: ExternalResources = {}
        if Section.RESOURCE_SIZES in sections:
            self._read_resources(sections[Section.RESOURCE_SIZES], sections[Section.RESOURCES])
        self.attributes, self.types = self._find_entries(sections[Section.VALUE_SIZES], sections[Section.VALUES])
        self._longest = 8 * len(sections[Section.VALUES].data) + MAX_ALIAS_GROWTH
        #: In its own files, pyopt numbers a distinct attribute by its entry, even inside a text.
        self._shares_distincts = producer.startswith(streams.PRODUCER)
        self._distincts: dict[int, DistinctAttr] = {}

    def string(self, index: int) -> str:
        return item(self.strings, index, "string")

    def attribute(self, index: int, kind: builtins.type[InternedT]) -> InternedT:
        return self.value_of(item(self.attributes, index, "Attribute"), kind)

    def type(self, index: int) -> Type:
        return self.value_of(item(self.types, index, "Type"), Type)

    def value_of(self, entry: _Entry, kind: builtins.type[InternedT]) -> InternedT:
        value = entry.value or self._decode(entry, issubclass(kind, Type))
        if not isinstance(value, kind):
            raise MalformedError(f"expected a {kind.__name__}, but got a {type(value).__name__}")
        return value

    def distinct(self, index: int, referenced: Attribute) -> DistinctAttr:
        fresh = DistinctAttr(object(), referenced)
        return self._distincts.setdefault(index, fresh) if self._shares_distincts else fresh

    def _groups(self, input: Input, is_done: Callable[[], bool]) -> Iterator[str]:
        """The dialect of each item, in a list that is made of runs from one dialect."""
        while not is_done():
            dialect = item(self.dialects, input.number(), "dialect")
            for _ in range(input.count()):
                yield dialect

    def _read_dialects(self, input: Input) -> None:
        for _ in range(input.count()):
            name, has_version = input.flagged() if self.version >= streams.DIALECT_VERSIONS else (input.number(), False)
            self.dialects.append(self.string(name))
            if has_version and input.section()[0] != Section.DIALECT_VERSION:
                raise MalformedError("expected dialect version section")
        if self.version >= streams.OPTIONAL_ARGUMENT_LOCATIONS:
            input.count()
        for dialect in self._groups(input, lambda: not input.remaining):
            name, was_registered = input.flagged() if self.version >= streams.PROPERTIES else (input.number(), False)
            short_name = self.string(name)
            self.op_names.append(OpName(f"{dialect}.{short_name}" if short_name else dialect, was_registered))

    def _read_resources(self, sizes: Input, data: Input) -> None:
        def group() -> Iterator[tuple[str, Input, int]]:
            for _ in range(sizes.count()):
                yield self.string(sizes.number()), data.part(sizes.number()), sizes.byte()

        for _ in range(sizes.count()):
            owner = self.string(sizes.number())
            for key, input, kind in group():
                if input.remaining:
                    self.external_resources.setdefault(owner, {})[key] = self._resource_text(input, kind)
        while sizes.remaining:
            if (dialect := item(self.dialects, sizes.number(), "dialect")) != "builtin":
                raise MalformedError(f"unexpected resources for dialect '{dialect}'")
            for key, input, kind in group():
                self.resources.append(resource := Resource(key))
                if input.remaining and kind != ResourceKind.BLOB:
                    raise MalformedError(f"expected a blob resource entry for key '{key}'")
                if input.remaining:
                    resource.alignment, resource.data = _read_blob(input)
        if len({resource.name for resource in self.resources}) < len(self.resources):
            raise MalformedError("two resources have the same key")

    def _resource_text(self, input: Input, kind: int) -> str:
        if kind == ResourceKind.BOOL:
            return "true" if input.byte() else "false"
        if kind == ResourceKind.STRING:
            return quote(self.string(input.number()))
        if kind != ResourceKind.BLOB:
            raise MalformedError(f"unknown kind of resource: {kind}")
        alignment, data = _read_blob(input)
        return f'"0x{(alignment.to_bytes(4, "little") + data).hex().upper()}"'

    def _find_entries(self, sizes: Input, data: Input) -> tuple[list[_Entry], list[_Entry]]:
        def table(count: int) -> list[_Entry]:
            entries: list[_Entry] = []
            for dialect in self._groups(sizes, lambda: len(entries) >= count):
                size, is_binary = sizes.flagged()
                entries.append(_Entry(len(entries), dialect, data.part(size), is_binary))
            return entries

        attribute_count, type_count = sizes.count(), sizes.count()
        tables = table(attribute_count), table(type_count)
        sizes.finish("the sizes of attributes and types")
        return tables

    def _decode(self, entry: _Entry, is_type: bool) -> Interned:
        if entry.is_open:
            raise MalformedError("a type or attribute contains itself")
        entry.is_open = True
        value = self._decode_binary(entry, is_type) if entry.is_binary else self._decode_text(entry, is_type)
        # Debug information is a web that is printed through aliases of its own, and so never written out.
        if isinstance(value, DialectAttribute) and value.alias():
            entry.length = entry.depth = 1
        if entry.length > self._longest:
            raise MalformedError(f"a type or attribute stands for more than {self._longest} characters, the limit")
        if entry.depth > MAX_NESTING:
            raise RecursionError
        entry.value = value
        return value

    def _decode_binary(self, entry: _Entry, is_type: bool) -> Interned:
        if (encoding := encoding_of(entry.dialect)) is None:
            if registry.find_dialect(entry.dialect):
                raise MalformedError(f"dialect '{entry.dialect}' does not implement the bytecode interface")
            raise MalformedError(f"dialect '{entry.dialect}' is unknown, and stores its values in a form of its own")
        r = EntryReader(self, entry)
        value = encoding.read_type(r.number(), r) if is_type else encoding.read_attribute(r.number(), r)
        r.finish("a type or attribute")
        return value

    @cached_property
    def _parser(self) -> Parser:
        """One for all texts, so that they agree on what a name stands for."""
        texts, start = [], 0
        for entry in (*self.attributes, *self.types):
            if not entry.is_binary:
                texts.append(from_bytes(entry.input.terminated()) + _END_OF_TEXT)
                entry.text_start, entry.length = start, len(texts[-1]) - len(_END_OF_TEXT)
                start += len(texts[-1])
        parser = Parser(Source("".join(texts)), allow_unregistered=self.allow_unregistered)
        parser.share(self.resources, self._distincts)
        return parser

    def _decode_text(self, entry: _Entry, is_type: bool) -> Interned:
        p = self._parser
        if not self._shares_distincts:
            self._distincts.clear()
        p.position, end = p.skip_space(entry.text_start), entry.text_start + entry.length
        try:
            value = p.type() if is_type else p.attribute()
        except CompileError as error:
            text = p.text[entry.text_start : end]
            raise MalformedError(f"{error.diagnostics[0].message}, in {quote(text[:200])}") from None
        if p.position != end + 1:
            raise MalformedError("trailing characters found after a type or attribute in assembly format")
        return value


def _read_strings(input: Input) -> list[str]:
    sizes = [input.number() for _ in range(input.count())]
    # The sizes come last to first, and count a null at the end.
    strings = [from_bytes(input.raw(size)[:-1]) for size in reversed(sizes)]
    input.finish("the strings")
    return strings


def _read_blob(input: Input) -> tuple[int, bytes]:
    alignment, size = input.number(), input.number()
    if alignment >> 32:
        raise MalformedError(f"a resource has an alignment of {alignment} bytes")
    input.align(alignment)
    data = input.raw(size)
    input.finish("a resource")
    return alignment, data


class EntryReader(Input):
    """What an `Encoding` reads the parts of one type or attribute from."""

    __slots__ = ("_entry", "_tables")

    def __init__(self, tables: TableReader, entry: _Entry) -> None:
        super().__init__(entry.input.data, entry.input.position, entry.input.end)
        self._tables = tables
        self._entry = entry

    def _part(self, entry: _Entry, kind: builtins.type[InternedT]) -> InternedT:
        value, own = self._tables.value_of(entry, kind), self._entry
        own.length += entry.length
        own.depth = max(own.depth, entry.depth + 1)
        return value

    def attribute(self, kind: builtins.type[InternedT]) -> InternedT:
        return self._part(item(self._tables.attributes, self.number(), "Attribute"), kind)

    def optional_attribute(self, kind: builtins.type[InternedT]) -> InternedT | None:
        index, is_present = self.flagged()
        return self._part(item(self._tables.attributes, index, "Attribute"), kind) if is_present else None

    def location(self) -> LocationAttr:
        return self.attribute(LocationAttr)

    def name(self) -> str:
        """The value of a string attribute."""
        return self.attribute(StringAttr).value

    def type_of(self, kind: builtins.type[InternedT]) -> InternedT:
        return self._part(item(self._tables.types, self.number(), "Type"), kind)

    def type(self) -> Type:
        return self.type_of(Type)

    def string(self) -> str:
        string = self._tables.string(self.number())
        self._entry.length += len(string)
        return string

    def blob(self) -> bytes:
        return self.raw(self.number())

    def resource(self) -> Resource:
        return item(self._tables.resources, self.number(), "resource handle")

    def distinct(self) -> DistinctAttr:
        return self._tables.distinct(self._entry.index, self.attribute(Attribute))

    def listed(self, read: Callable[[], T]) -> tuple[T, ...]:
        return tuple([read() for _ in range(self.count())])
