"""How a dialect gives its types and attributes a binary form. Those that have none are stored as their text."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from pyopt.bytecode.streams import MalformedError
from pyopt.ir import registry
from pyopt.ir.attributes import Attribute
from pyopt.ir.types import Type
from pyopt.support.interning import Interned

if TYPE_CHECKING:
    from pyopt.bytecode.table_reader import EntryReader
    from pyopt.bytecode.table_writer import EntryWriter

_encodings: dict[str, Encoding] = {}


class Encoding:
    """A subclass with `dialect=` is that dialect's, which names its module under the topic "bytecode"."""

    def __init_subclass__(cls, dialect: str) -> None:
        _encodings[dialect] = cls()

    def read_attribute(self, code: int, r: EntryReader) -> Attribute:
        raise MalformedError(f"unknown attribute code: {code}")

    def read_type(self, code: int, r: EntryReader) -> Type:
        raise MalformedError(f"unknown type code: {code}")

    def write(self, value: Interned, w: EntryWriter) -> bool:
        """Write its code and its parts; or write nothing and give False."""
        return False


def encoding_of(name: str) -> Encoding | None:
    if name not in _encodings:
        dialect = registry.find_dialect(name)
        if module := dialect and dialect.interfaces.get("bytecode"):
            import_module(module)
    return _encodings.get(name)
