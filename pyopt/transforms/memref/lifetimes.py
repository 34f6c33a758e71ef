"""Moves allocations to the stack or to globals, and removes those that nothing reads."""

from __future__ import annotations

from pyopt.dialects import memref
from pyopt.dialects.dlti.layout import DataLayout
from pyopt.interfaces.effects import nested_effects
from pyopt.ir.core import Op, Value
from pyopt.ir.symbols import SymbolTables, nearest_symbol_table
from pyopt.rewrite.outcomes import Declined
from pyopt.rewrite.patterns import PatternSet
from pyopt.rewrite.rewriter import Rewriter


def stack_patterns(*, size_limit: int | None) -> PatternSet:
    """With a limit, only buffers of fewer bytes move."""
    patterns = PatternSet()

    @patterns(memref.Alloc)
    def allocate_on_stack(op: memref.Alloc, b: Rewriter) -> bool:
        """alloc ... dealloc  ->  alloca,  within one block"""
        release = next((user for user in op.memref.users if isinstance(user, memref.Dealloc)), None)
        if release is None or release.block is not op.block:
            return False
        if size_limit and not (op.type.is_static and _bytes_in(op) < size_limit):
            return False
        b.erase(release)
        b.replace_with(op, memref.Alloca(op.type, op.dynamic_sizes, op.symbols, op.alignment))
        return True

    return patterns


def _bytes_in(op: memref.Alloc) -> int:
    return op.type.element_count * DataLayout.at(op).of(op.type.element).size


def to_global(
    op: memref.Alloca, b: Rewriter, symbols: SymbolTables
) -> tuple[memref.GetGlobal, memref.Global] | Declined:
    table = nearest_symbol_table(op)
    if table is None or not op.type.is_static or op.symbols:
        return Declined("a global needs a static type, and a module to stand in")
    b.at_end(table.regions[0].entry)
    name = symbols.unused_name(table, "alloca")
    definition = b.insert(memref.Global(name, op.type, alignment=op.alignment, sym_visibility="private"))
    symbols.insert(table, definition)
    b.before(op)
    return b.replace_with(op, memref.GetGlobal(name, op.type)), definition


def _writers_only(buffer: Value) -> list[Op] | None:
    """Its users, each after those of its own results, if they all do nothing but write or free it."""
    found: list[Op] = []
    for user in dict.fromkeys(buffer.users):
        if isinstance(user, memref.SubView | memref.ExpandShape | memref.CollapseShape | memref.Cast):
            if (inner := _writers_only(user.result)) is None:
                return None
            found += inner
        elif user.results or user.terminator or not _only_writes(user, buffer):
            return None
        found.append(user)
    return found


def _only_writes(op: Op, buffer: Value) -> bool:
    effects = nested_effects(op)
    return bool(effects) and all((kind in ("write", "free")) == (value is buffer) for kind, value in effects or ())


def erase_unread_buffers(root: Op, b: Rewriter) -> None:
    for op in root.find_all(memref.AllocLike):
        if op.block and (writers := _writers_only(op.memref)) is not None:
            for each in (*writers, op):
                b.erase(each)
