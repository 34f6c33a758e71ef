"""A script vouches for the order that it asks of a loop's accesses. Where that cannot be seen, it gets a warning."""

from __future__ import annotations

from pyopt.dialects import scf
from pyopt.interfaces.effects import nested_effects
from pyopt.interfaces.views import behind_views
from pyopt.ir.core import Op, Value
from pyopt.ir.diagnostics import report
from pyopt.ir.effects import Effect


def warn_unless_independent(loop: scf.For, participle: str) -> None:
    if culprit := _shared_write(loop):
        warning = loop.warning(f"'{loop.name}' op is {participle}, though its iterations may depend on each other")
        report(warning.hint("another iteration may use what this op writes", culprit.loc))


def _shared_write(loop: scf.For) -> Op | None:
    """Iterations are apart if all accesses to a written buffer have the loop's variable as the same subscript."""
    touches: dict[Value | None, list[tuple[Op, Effect]]] = {}
    for op in loop.body.walk():
        for effect in () if op.recursive_effects else nested_effects(op) or ():
            touches.setdefault(effect.value and behind_views(effect.value), []).append((op, effect))
    for buffer, accesses in touches.items():
        writer = next((op for op, effect in accesses if effect.kind == "write"), None)
        if writer and buffer and len(accesses) > 1 and loop.is_defined_outside(buffer):
            places = [_places_of(loop.induction_variable, op, effect) for op, effect in accesses]
            if not set.intersection(*places):
                return writer
    return None


def _places_of(variable: Value, op: Op, effect: Effect) -> set[tuple[Value | None, int]]:
    indices = getattr(op, "indices", ())
    return {(effect.value, dim) for dim, index in enumerate(indices) if index is variable}
