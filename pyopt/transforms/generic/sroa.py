"""`--sroa`: splits the slot of an aggregate into a slot for each part that is used."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pyopt.interfaces.attached import implementation_of
from pyopt.interfaces.slots import Accessor, Aggregate, Allocation, BoundedAccess, Marker, Slot
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Op
from pyopt.ir.types import Type
from pyopt.passes.declaration import declare_pass
from pyopt.passes.options import option
from pyopt.rewrite.builder import Builder
from pyopt.transforms.generic.slot_analysis import EXPLAIN, Obstacle, SlotPass, removable_markers, remove_all

_ESCAPES = "may reach any part of it"


@declare_pass(
    "sroa",
    title="SROA",
    statistics={
        "destructured slots": "Total amount of memory slots destructured",
        "max subelement number": "Maximal number of sub-elements a successfully destructured slot initially had",
        "slots with memory benefit": (
            "Total amount of memory slots in which the destructured size was smaller than the total size after "
            "eliminating unused fields"
        ),
    },
)
def split_aggregates(
    root: Op,
    *,
    max_elements: int = option(0, "Leave larger aggregates whole; 0 for any struct and arrays up to 16", minimum=0),
    explain: bool = EXPLAIN,
) -> dict[str, int]:
    """Split the stack slot of an aggregate into one for each part that is used."""
    splitter = _Splitter(max_elements)
    remaining = splitter.run(root)
    if explain:
        splitter.explain(remaining)
    return {
        "destructured slots": splitter.split_count,
        "slots with memory benefit": splitter.shrunk_count,
        "max subelement number": splitter.most_parts,
    }


class _Splitter(SlotPass):
    failure = "this slot stays whole"

    def __init__(self, max_elements: int) -> None:
        self.max_elements = max_elements
        self.split_count = self.shrunk_count = self.most_parts = 0

    def slots_of(self, allocation: Allocation[Any]) -> Sequence[Slot] | str:
        slots = allocation.slots_to_split()
        if isinstance(slots, str):
            return slots
        return [slot for slot in slots if implementation_of(Aggregate, slot.type)]

    def plan(self, allocation: Allocation[Any], slot: Slot) -> Callable[[], Sequence[Op]] | Obstacle:
        aggregate = implementation_of(Aggregate, slot.type)
        assert aggregate
        limit = self.max_elements or aggregate.default_limit
        if limit and aggregate.part_count > limit:
            return Obstacle(allocation.subject, f"has {aggregate.part_count} elements, and max-elements is {limit}")
        parts: dict[Attribute, Type] = {}
        accessors: list[Accessor[Any]] = []
        views: list[Slot] = []
        blockers: list[Obstacle] = []
        for user in dict.fromkeys(slot.pointer.users):
            accessor = implementation_of(Accessor, user)
            rewiring = accessor.plan_rewiring(slot) if accessor else _ESCAPES
            if isinstance(rewiring, str):
                blockers.append(Obstacle(user, rewiring))
            elif accessor:
                accessors.append(accessor)
                parts.update((index, aggregate.part_type(index)) for index in rewiring.indices)
                views += rewiring.views
        markers = removable_markers(blockers + _out_of_bounds(views))
        if isinstance(markers, Obstacle):
            return markers
        return partial(self._split, allocation, slot, aggregate.part_count, parts, accessors, markers)

    def _split(
        self,
        allocation: Allocation[Any],
        slot: Slot,
        part_count: int,
        parts: dict[Attribute, Type],
        accessors: Sequence[Accessor[Any]],
        markers: Sequence[Marker[Any]],
    ) -> Sequence[Op]:
        self.split_count += 1
        self.shrunk_count += len(parts) < part_count
        self.most_parts = max(self.most_parts, part_count)
        slots = allocation.allocate_parts(slot, parts, Builder.preceding(allocation.subject))
        remove_all(markers)
        for accessor in accessors:
            if accessor.subject.block:
                accessor.rewire(slot, slots, Builder.preceding(accessor.subject))
        allocation.release(slot)
        return [part.pointer.op for part in slots.values() if part.pointer.op]


def _out_of_bounds(views: list[Slot]) -> list[Obstacle]:
    """The users of `views`, and of the pointers derived from them, that may leave their part."""
    blockers, seen = [], {view.pointer for view in views}
    for view in views:
        for user in dict.fromkeys(view.pointer.users):
            access = implementation_of(BoundedAccess, user)
            derived = access.check_bounds(view) if access else _ESCAPES
            if isinstance(derived, str):
                blockers.append(Obstacle(user, derived))
            else:
                views += [each for each in derived if each.pointer not in seen]
                seen.update(each.pointer for each in derived)
    return blockers
