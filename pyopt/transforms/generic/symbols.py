"""`--symbol-dce` and `--symbol-privatize`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from pyopt.ir.core import Op
from pyopt.ir.symbols import Symbol, SymbolTables, is_discardable, ops_in_scope, symbol_name, symbol_references
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option


@declare_pass("symbol-privatize", title="SymbolPrivatize", takes_cycles="anywhere")
def privatize_symbols(root: Op, *, exclude: Sequence[str] = option((), "The symbols to leave as they are")) -> None:
    """Make symbols private."""
    for op in [op for region in root.regions for block in region for op in block]:
        if isinstance(op, Symbol) and symbol_name(op) not in (None, *exclude):
            op.set_visibility("private")


@declare_pass(
    "symbol-dce", title="SymbolDCE", takes_cycles="anywhere", statistics={"num-dce'd": "Number of symbols DCE'd"}
)
def eliminate_dead_symbols(root: Op) -> dict[str, int]:
    """Erase private symbols that nothing uses."""
    if not root.symbol_table:
        raise root.error("was scheduled to run under SymbolDCE, but does not define a symbol table")
    tables = SymbolTables()
    live = {root}
    pending = [root]
    while pending:
        for op in _kept_alive_by(pending.pop(), root, tables):
            if op not in live:
                live.add(op)
                pending.append(op)
    dead = [op for table in root.walk() if table.symbol_table for op in table.regions[0].entry if op not in live]
    for op in dead:
        op.erase()
    return {"num-dce'd": len(dead)}


def _is_hidden(op: Op, root: Op) -> bool:
    """Whether only what is inside `root` can refer to it. Nothing outside can see into a private table."""
    tables = takewhile(lambda each: each is not root.parent, op.ancestors())
    is_enclosed = any(isinstance(each, Symbol) and each.visibility == "private" for each in tables)
    return is_discardable(op, root.outermost() if is_enclosed else root)


def _kept_alive_by(op: Op, root: Op, tables: SymbolTables) -> list[Op]:
    """The symbols that a live op refers to and, if it is a table, those of its ops that cannot be discarded."""
    if op.symbol_table:
        kept, users = [inner for inner in op.regions[0].entry if not _is_hidden(inner, root)], [op]
    else:
        users = [op, *ops_in_scope(op)]
        kept = [inner for inner in users if inner.symbol_table]
    if op is not root and op.parent:
        for user in users:
            for reference in symbol_references(user):
                kept += tables.resolve(op.parent, reference)
    return kept
