"""What `--mem2reg` and `--sroa` share: finding slots, and the reasons for which one has to stay."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.slots import Allocation, Marker, Slot
from pyopt.ir.core import Op
from pyopt.ir.diagnostics import Diagnostic, report
from pyopt.ir.dominance import has_ssa_dominance
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder

EXPLAIN = option(False, "Give a remark at each slot that stays, with a note at the use that keeps it")


class Obstacle(NamedTuple):
    """The op that keeps a slot in memory, or whole."""

    op: Op
    reason: str


def removable_markers(blockers: Iterable[Obstacle]) -> list[Marker[Any]] | Obstacle:
    """The ops of `blockers` and all that depend on them, if each can go; else the first that cannot."""
    pending, markers = list(blockers), dict[Op, Marker[Any]]()
    seen = {blocker.op for blocker in pending}
    for blocker in pending:
        marker = implementation_of(Marker, blocker.op)
        if marker is None:
            return blocker
        if reason := marker.why_not_removable():
            return Obstacle(blocker.op, reason)
        markers[blocker.op] = marker
        for user in [user for result in blocker.op.results for user in result.users]:
            if user not in seen:
                seen.add(user)
                pending.append(Obstacle(user, f"uses the slot through '{blocker.op.name}'"))
    return list(markers.values())


def remove_all(markers: Sequence[Marker[Any]]) -> None:
    for marker in markers:
        marker.remove(Builder.preceding(marker.subject))


class SlotPass:
    """Transforms slots for as long as any can be: each that goes may have been another's obstacle."""

    #: How a remark starts.
    failure = ""

    def slots_of(self, allocation: Allocation[Any]) -> Sequence[Slot] | str:
        raise NotImplementedError

    def plan(self, allocation: Allocation[Any], slot: Slot) -> Callable[[], Sequence[Op]] | Obstacle:
        """Decide, changing nothing. Calling the plan transforms the slot, and gives the new allocations."""
        raise NotImplementedError

    def run(self, root: Op) -> list[Op]:
        """Gives the allocations that stay."""
        pending = [op for op in root.walk(post_order=True)[:-1] if implementation_of(Allocation, op)]
        changed = True
        while changed:
            changed, current, pending = False, pending, []
            for op in current:
                created = next((plan() for plan in self._plans(op) if not isinstance(plan, Obstacle)), None)
                changed |= created is not None
                pending += [each for each in dict.fromkeys((op, *(created or ()))) if each.block]
        return pending

    def _plans(self, op: Op) -> Iterable[Callable[[], Sequence[Op]] | Obstacle]:
        allocation = implementation_of(Allocation, op)
        if allocation is None or op.region is None:
            return []
        slots = self.slots_of(allocation)
        if slots and not has_ssa_dominance(op.region):
            slots = "stands in a region whose ops have no order"
        if isinstance(slots, str):
            return [Obstacle(op, slots)]
        return (self.plan(allocation, slot) for slot in slots if slot.pointer.uses)

    def explain(self, remaining: Sequence[Op]) -> None:
        for op in remaining:
            for plan in self._plans(op):
                if isinstance(plan, Obstacle):
                    remark = Diagnostic("remark", op.loc, self.failure)
                    report(remark.note(f"'{plan.op.name}' {plan.reason}", plan.op.loc))
