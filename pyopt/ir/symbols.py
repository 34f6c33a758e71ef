"""Symbols: ops that are referred to by name, and the tables in which they are looked up."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.ir.attributes import Attribute, StringAttr, SymbolRefAttr
from pyopt.ir.core import Op
from pyopt.ir.types import Type
from pyopt.support.interning import Interned

VISIBILITIES = ("public", "private", "nested")


def symbol_name(op: Op) -> str | None:
    name = op.get_attribute("sym_name")
    return name.value if isinstance(name, StringAttr) else None


class Symbol(Op):
    """An op with a `sym_name`."""

    @property
    def visibility(self) -> str:
        visibility = self.get_attribute("sym_visibility")
        return visibility.value if isinstance(visibility, StringAttr) else "public"

    def set_visibility(self, visibility: str) -> None:
        self.set_attribute("sym_visibility", None if visibility == "public" else StringAttr(visibility))

    @property
    def is_declaration(self) -> bool:
        """Whether it only names something defined elsewhere, and so cannot be public."""
        return False

    def verify_interface(self) -> None:
        if symbol_name(self) is None:
            return
        visibility = self.get_attribute("sym_visibility")
        if visibility and not isinstance(visibility, StringAttr):
            expected = "requires visibility attribute 'sym_visibility' to be a string attribute"
            raise self.error(f"{expected}, but got {visibility}")
        if self.visibility not in VISIBILITIES:
            expected = 'visibility expected to be one of ["public", "private", "nested"]'
            raise self.error(f"{expected}, but got {visibility}")
        if self.is_declaration and self.visibility == "public":
            raise self.error("symbol declaration cannot have public visibility")
        if (parent := self.parent) and parent.registered and not parent.symbol_table:
            raise self.error("symbol's parent must have the SymbolTable trait")


class SymbolUser(Op):
    """An op whose references to symbols need checking."""

    def verify_symbol_uses(self, symbols: SymbolTables) -> None:
        """Raise an error if a reference leads nowhere, or to the wrong kind of op."""
        raise NotImplementedError


def is_discardable(op: Op, root: Op) -> bool:
    """Whether `op` is a symbol that nothing outside `root` can refer to."""
    if not isinstance(op, Symbol) or symbol_name(op) is None or op.visibility == "public":
        return False
    return op.visibility == "private" or root.parent is None or symbol_name(root) is None


def may_be_symbol_table(op: Op) -> bool:
    """Whether `op` is unregistered and shaped like a symbol table, so that names inside it are unknowable."""
    return not op.registered and len(op.regions) == 1


def nearest_symbol_table(op: Op) -> Op | None:
    """`op` or the closest op around it that is a symbol table."""
    current: Op | None = op
    while current and not current.symbol_table:
        current = None if may_be_symbol_table(current) else current.parent
    return current


class SymbolTables:
    """Looks symbols up, indexing each table once. Use `insert` and `forget` to keep it current."""

    def __init__(self) -> None:
        self._tables: dict[Op, dict[str, Op]] = {}
        #: Where the last search for each unused name ended, so that many symbols of one stem take linear time.
        self._suffixes: dict[Op, dict[str, int]] = {}

    def symbols_in(self, table: Op) -> dict[str, Op]:
        if table not in self._tables:
            ops = reversed(table.regions[0].entry)
            self._tables[table] = {name: op for op in ops if (name := symbol_name(op)) is not None}
        return self._tables[table]

    def lookup(self, user: Op, reference: str | SymbolRefAttr) -> Op | None:
        """The symbol that `reference` names, seen from `user`."""
        path = self.resolve(user, SymbolRefAttr(reference) if isinstance(reference, str) else reference)
        return path[-1] if path else None

    def resolve(self, user: Op, reference: SymbolRefAttr) -> list[Op]:
        """The symbol for each part of `reference`; empty if one is missing."""
        path, found = [], nearest_symbol_table(user)
        for name in (reference.root, *reference.nested):
            found = self.symbols_in(found).get(name) if found and found.symbol_table else None
            if found is None:
                return []
            path.append(found)
        return path

    def unused_name(self, table: Op, wanted: str) -> str:
        """`wanted`, or else the first of `wanted_0`, `wanted_1` and so on."""
        taken = self.symbols_in(table)
        if wanted not in taken:
            return wanted
        suffixes = self._suffixes.setdefault(table, {})
        while (name := f"{wanted}_{suffixes.setdefault(wanted, 0)}") in taken:
            suffixes[wanted] += 1
        return name

    def insert(self, table: Op, symbol: Op) -> None:
        """Record a symbol that has been put into `table`."""
        self.symbols_in(table)[symbol_name(symbol) or ""] = symbol

    def forget(self, table: Op) -> None:
        self._tables.pop(table, None)
        self._suffixes.pop(table, None)


def ops_in_scope(table: Op) -> Iterator[Op]:
    """The ops whose references `table` resolves: all inside it, but not inside a nested table."""
    pending = [op for region in reversed(table.regions) for block in reversed(list(region)) for op in reversed(block)]
    while pending:
        op = pending.pop()
        yield op
        if op.regions and not op.symbol_table:
            pending += reversed([inner for region in op.regions for block in region for inner in block])


def symbol_references(op: Op) -> list[SymbolRefAttr]:
    """The references in the properties and attributes of `op`."""
    found = []
    pending: list[Interned] = [*op.properties.values(), *op.attributes.values()]
    seen = set(pending)
    for value in pending:
        if isinstance(value, SymbolRefAttr):
            found.append(value)
        elif isinstance(value, Attribute | Type):
            fresh = [child for child in dict.fromkeys(value.children()) if child not in seen]
            seen.update(fresh)
            pending += fresh
    return found


def verify_symbol_table(table: Op) -> None:
    if not table.regions[0].has_one_block:
        raise table.error("Operations with a 'SymbolTable' must have exactly one block")
    defined: dict[str, Op] = {}
    for op in table.regions[0].entry:
        name = symbol_name(op)
        if name is not None and (first := defined.setdefault(name, op)) is not op:
            error = op.plain_error(f"redefinition of symbol named '{name}'")
            raise error.note("see existing symbol definition here", first.loc)
