"""Follows a buffer through its views, to learn whether it may be freed or outlive its function."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import func
from pyopt.interfaces.destination import is_buffer
from pyopt.interfaces.views import ViewLike
from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import Op, Value
from pyopt.ir.symbols import SymbolTables

# Ops of memref go by name here, so that lowering functions alone does not import that dialect.
_ADDRESS_OF = "memref.extract_aligned_pointer_as_index"


def gives_buffer(op: Op) -> bool:
    return any(is_buffer(result.type) for result in op.results)


def uses_through_views(buffer: Value) -> Iterator[tuple[Op, int]]:
    """The uses of `buffer` and of its views, except those that make the views."""
    pending, seen = [buffer], {buffer}
    for value in pending:
        for user, position in value.uses:
            if not (isinstance(user, ViewLike) and user.view_source is value):
                yield user, position
            elif user.results[0] not in seen:
                seen.add(user.results[0])
                pending.append(user.results[0])


def only_accesses(user: Op, position: int) -> bool:
    """Whether an op at most reads or writes the elements of this operand, and keeps no reference to it."""
    operand = user.operands[position]
    if user.terminator or user.name == _ADDRESS_OF or isinstance(user, UnrealizedCast) or gives_buffer(user):
        return False
    if any(each.type.scalar is operand.type for each in user.operands):
        # It may be stored in that other buffer.
        return False
    if (effects := user.effects()) is None:
        return user.name in ("memref.atomic_rmw", "memref.generic_atomic_rmw")
    return all(effect.kind != "free" for effect in effects)


def may_be_freed(buffer: Value, symbols: SymbolTables) -> bool:
    """Whether the function of `buffer`, or one that it calls, may free it."""
    pending, seen = [buffer], {buffer}
    for value in pending:
        for user, position in uses_through_views(value):
            callee = symbols.lookup(user, user.callee) if isinstance(user, func.Call) else None
            if isinstance(callee, func.Func) and not callee.is_external and not gives_buffer(user):
                if (argument := callee.body.arguments[position]) not in seen:
                    seen.add(argument)
                    pending.append(argument)
            elif not (isinstance(user, func.Return) or only_accesses(user, position)):
                return True
    return False
