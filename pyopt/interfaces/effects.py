"""What follows from the memory effects that ops declare."""

from __future__ import annotations

from pyopt.ir.core import Op, Value
from pyopt.ir.effects import Effect


def nested_effects(op: Op) -> list[Effect] | None:
    """The effects of `op`, with those of its regions where they count; None if any is unknown."""
    found: list[Effect] = []
    pending = [op]
    while pending:
        op = pending.pop()
        own = op.effects()
        if own is None and not op.recursive_effects:
            return None
        found += own or ()
        if op.recursive_effects:
            pending += [inner for region in op.regions for block in region for inner in block]
    return found


def is_allocation(value: Value) -> bool:
    return value.op is not None and ("allocate", value) in (value.op.effects() or ())


def is_effect_free(op: Op) -> bool:
    return (op.pure and not op.recursive_effects) or nested_effects(op) == []


def is_removable(op: Op) -> bool:
    """Whether `op` could go if its results were unused: at most it reads, or allocates its own results."""
    if op.terminator or "sym_name" in op.properties:
        return False
    if op.pure and not op.recursive_effects:
        return True
    pending = [op]
    while pending:
        op = pending.pop()
        own = op.effects()
        if own is None and not op.recursive_effects:
            return False
        for kind, value in own or ():
            if kind != "read" and not (value and value.op is op and ("allocate", value) in (own or ())):
                return False
        if op.recursive_effects:
            pending += [inner for region in op.regions for block in region for inner in block]
    return True


def is_trivially_dead(op: Op) -> bool:
    return op.is_unused and is_removable(op)
