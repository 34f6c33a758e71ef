"""Removes unrealized casts that cancel out or that nothing needs."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.builtin import UnrealizedCast
from pyopt.ir.core import types_of


def reconcile_casts(casts: Sequence[UnrealizedCast]) -> list[UnrealizedCast]:
    """Bypass each of `casts` that ends a round trip, erase the unneeded ones, and give the rest."""
    for cast in reversed(casts):
        _bypass_round_trip(cast)
    candidates = set(casts)
    pending = [
        cast for cast in casts if any(user not in candidates for value in cast.results for user, _ in value.uses)
    ]
    live = set(pending)
    while pending:
        for value in pending.pop().operands:
            if (source := value.defined_by(UnrealizedCast)) and source not in live:
                live.add(source)
                pending.append(source)
    for cast in casts:
        if cast not in live:
            cast.erase()
    return [cast for cast in casts if cast in live]


def _bypass_round_trip(cast: UnrealizedCast) -> None:
    wanted, seen = types_of(cast.results), set()
    link: UnrealizedCast | None = cast
    while link and link not in seen and link.operands:
        seen.add(link)
        if types_of(link.operands) == wanted:
            if all(value.op is not cast for value in link.operands):
                for result, value in zip(cast.results, link.operands, strict=True):
                    result.replace_all_uses_with(value)
            return
        source = link.operands[0].defined_by(UnrealizedCast)
        link = source if source and source.results == link.operands else None
