"""The names of values and blocks while a file is read. Either may be used before its definition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pyopt.ir.core import Block, Placeholder, Region, Value
from pyopt.ir.diagnostics import CompileError, Diagnostic
from pyopt.ir.locations import SourceOffset
from pyopt.ir.types import Type
from pyopt.syntax.naming import source_names
from pyopt.syntax.scanner import Scanner, integer_value


class ValueRef(NamedTuple):
    """A use of a value whose type is not yet known. `name` has a `#number` unless that is zero."""

    name: str
    position: int


def value_ref(p: Scanner, name: str, number: str | None, position: int) -> ValueRef:
    if number is None:
        return ValueRef(name, position)
    if not number[1].isdigit():
        raise p.syntax_error("invalid SSA value result number", position)
    return ValueRef(numbered(name, integer_value(number[1:])), position)


def numbered(name: str, number: int) -> str:
    return f"{name}#{number}" if number else name


class _RegionScope:
    def __init__(self) -> None:
        self.region = Region()
        self.value_names: list[str] = []
        self.blocks: dict[str, Block] = {}
        #: Where each block that has no label yet was first named.
        self.awaited_blocks: dict[Block, int] = {}


class Scopes:
    def __init__(self, scanner: Scanner) -> None:
        self.p = scanner
        self._values: dict[str, Value] = {}
        #: Where each name was defined or, for a placeholder, first used.
        self._positions: dict[str, int] = {}
        self._awaited: dict[str, None] = {}
        self._regions: list[_RegionScope] = []
        self._kept = source_names.get()

    def open_region(self) -> Region:
        self._regions.append(_RegionScope())
        return self._regions[-1].region

    def close_region(self) -> Region:
        scope = self._regions.pop()
        if scope.awaited_blocks:
            raise self._errors("reference to an undefined block", sorted(scope.awaited_blocks.values()))
        for name in scope.value_names:
            del self._values[name], self._positions[name]
        return scope.region

    @contextmanager
    def isolated(self) -> Iterator[None]:
        """Hides every value defined so far, so that its name can be given again."""
        outer = self._values, self._positions, self._awaited
        self._values, self._positions, self._awaited = {}, {}, {}
        try:
            yield
            self.check_all_defined()
        finally:
            self._values, self._positions, self._awaited = outer

    def check_all_defined(self) -> None:
        if self._awaited:
            names = sorted(self._awaited, key=self._positions.__getitem__)
            raise self._errors("use of undeclared SSA value name", [self._positions[name] for name in names])

    def _errors(self, message: str, positions: list[int]) -> CompileError:
        return CompileError(*[Diagnostic("error", self.p.location(position), message) for position in positions])

    def resolve(self, ref: ValueRef, type: Type) -> Value:
        value = self._values.get(ref.name)
        if value is None:
            return self._await_value(ref, type)
        if value.type is not type:
            name = ref.name.partition("#")[0]
            message = f"use of value '{name}' expects different type than prior uses: '{type}' vs '{value.type}'"
            raise self.p.syntax_error(message, ref.position).note("prior use here", self._place_of(ref.name))
        return value

    def known_type(self, ref: ValueRef) -> Type | None:
        value = self._values.get(ref.name)
        return value.type if value else None

    def known_values(self, names: Iterable[str]) -> tuple[Value, ...] | None:
        """None unless each of them has been met."""
        try:
            return tuple(map(self._values.__getitem__, names))
        except KeyError:
            return None

    def _await_value(self, ref: ValueRef, type: Type) -> Value:
        first = ref.name.partition("#")[0]
        if first in self._values and first not in self._awaited:
            raise self.p.syntax_error("reference to invalid result number", ref.position)
        value = self._values[ref.name] = Placeholder(type)
        self._positions[ref.name] = ref.position
        self._awaited[ref.name] = None
        return value

    def _place_of(self, name: str) -> SourceOffset:
        return self.p.location(self._positions[name])

    def check_unused(self, argument: ValueRef) -> None:
        if argument.name in self._values:
            error = self.p.syntax_error(f"region entry argument '{argument.name}' is already in use", argument.position)
            raise error.note("previously referenced here", self._place_of(argument.name))

    def define(self, name: str, position: int, value: Value) -> None:
        if earlier := self._values.get(name):
            shown = name.partition("#")[0]
            if name not in self._awaited:
                error = self.p.syntax_error(f"redefinition of SSA value '{shown}'", position)
                raise error.note("previously defined here", self._place_of(name))
            if earlier.type is not value.type:
                number = name.partition("#")[2] or 0
                message = f"definition of SSA value '{shown}#{number}' has type '{value.type}'"
                error = self.p.syntax_error(message, position)
                raise error.note(f"previously used here with type '{earlier.type}'", self._place_of(name))
            earlier.replace_all_uses_with(value)
            del self._awaited[name]
        self._values[name] = value
        self._positions[name] = position
        self._regions[-1].value_names.append(name)
        if self._kept is not None:
            self._kept[value] = name

    def block_named(self, name: str, position: int) -> Block:
        scope = self._regions[-1]
        if name not in scope.blocks:
            scope.blocks[name] = Block()
            scope.awaited_blocks[scope.blocks[name]] = position
        return scope.blocks[name]

    def define_block(self, name: str, position: int) -> Block:
        scope, block = self._regions[-1], self.block_named(name, position)
        if scope.awaited_blocks.pop(block, None) is None:
            raise self.p.syntax_error(f"redefinition of block '{name}'", position)
        if self._kept is not None:
            self._kept[block] = name
        return scope.region.insert(block)
