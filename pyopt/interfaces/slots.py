"""Memory slots: what `--mem2reg` and `--sroa` ask of ops and types. See `docs/slots.md`.

A question that may be refused is answered with the reason, as a string.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from pyopt.interfaces.attached import Interface, SubjectT
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Block, Op, Value
from pyopt.ir.types import Type

if TYPE_CHECKING:
    from pyopt.rewrite.builder import Builder


class Slot(NamedTuple):
    """Memory that holds one value of `type`, and that is reached only through `pointer`."""

    pointer: Value
    type: Type


class _SlotInterface(Interface[SubjectT]):
    topic = "slots"


class Allocation(_SlotInterface[SubjectT]):
    """An op that offers slots."""

    def slots_to_promote(self) -> Sequence[Slot] | str:
        return ()

    def initial_value(self, slot: Slot, b: Builder) -> Value:
        """What the slot holds before anything is stored in it."""
        raise NotImplementedError

    def slots_to_split(self) -> Sequence[Slot] | str:
        """Those whose type is no `Aggregate` are passed over."""
        return ()

    def allocate_parts(self, slot: Slot, parts: Mapping[Attribute, Type], b: Builder) -> Mapping[Attribute, Slot]:
        """A new slot for each of the parts that are used."""
        raise NotImplementedError

    def release(self, slot: Slot) -> None:
        """Called once nothing uses the slot. The op may go along with its last one."""
        if isinstance(self.subject, Op) and self.subject.is_unused:
            self.subject.erase()


class Aggregate(_SlotInterface[SubjectT]):
    """A type that is made of parts, each with an attribute as its index."""

    #: With more parts than this it stays whole, unless `max-elements` says otherwise.
    default_limit: ClassVar[int | None] = None

    @property
    def part_count(self) -> int:
        raise NotImplementedError

    def part_type(self, index: Attribute) -> Type:
        raise NotImplementedError


class Access(_SlotInterface[SubjectT]):
    """An op that loads from or stores to a slot, and can do without it."""

    def why_not_promotable(self, slot: Slot) -> str | None:
        return None

    def stores_to(self, slot: Slot) -> bool:
        return False

    def depends_on(self, slot: Slot) -> bool:
        """Whether it needs what the slot holds, as a load does, or a store that leaves a part of it."""
        return not self.stores_to(slot)

    def promote(self, slot: Slot, content: Value, b: Builder) -> Value:
        """Do the op's work on a slot that holds `content`, and give what it holds then. The op is erased."""
        raise NotImplementedError


class Rewiring(NamedTuple):
    #: The parts that an accessor needs.
    indices: Sequence[Attribute]
    #: Pointers that it derives, each with the type within whose bounds it must be used.
    views: Sequence[Slot] = ()


class Accessor(_SlotInterface[SubjectT]):
    """An op that reaches into an aggregate's slot, and could reach its parts instead."""

    def plan_rewiring(self, slot: Slot) -> Rewiring | str:
        raise NotImplementedError

    def rewire(self, slot: Slot, parts: Mapping[Attribute, Slot], b: Builder) -> None:
        """Stop using the slot: change the op, or replace and erase it."""
        raise NotImplementedError


class BoundedAccess(_SlotInterface[SubjectT]):
    """An op that can tell whether it stays inside the part of an aggregate to which it has a pointer."""

    def check_bounds(self, view: Slot) -> Sequence[Slot] | str:
        """The pointers that it derives, which must stay in bounds in their turn."""
        raise NotImplementedError


class Marker(_SlotInterface[SubjectT]):
    """An op that can go along with the slot, if the users of its results can: a lifetime marker, or a cast."""

    #: Whether it is told of each value that is stored in a slot that is being promoted.
    follows_stores: ClassVar[bool] = False

    def why_not_removable(self) -> str | None:
        return None

    def on_store(self, value: Value, b: Builder) -> None:
        """`b` stands where the store did, or at the start of a block in which stores meet."""

    def remove(self, b: Builder) -> None:
        assert isinstance(self.subject, Op)
        self.subject.erase()


class Carrier(_SlotInterface[SubjectT]):
    """An op with single-block regions that can take one more value through them."""

    def carry(self, value: Value, through: Callable[[Block, Value], Value]) -> Value:
        """Give what `value` has become after the op. `through(block, v)` is what `v` becomes in one of its blocks."""
        raise NotImplementedError
