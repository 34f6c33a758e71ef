"""SSA values and their uses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from pyopt.ir.locations import UNKNOWN_LOCATION, Location
from pyopt.ir.types import Type

if TYPE_CHECKING:
    from pyopt.ir.core import Block, Op

OpT = TypeVar("OpT", bound="Op")

#: An op and the position of one of its operands (or, for a block, successors).
Use = tuple["Op", int]


class Value:
    """An SSA value. `uses` holds its uses as keys, oldest first; do not change it."""

    __slots__ = ("type", "uses")
    #: The op that defines it; None for a block argument.
    op: Op | None

    def __init__(self, type: Type) -> None:
        self.type = type
        self.uses: dict[Use, None] = {}

    @property
    def block(self) -> Block | None:
        """The block in which it is defined."""
        return None

    @property
    def loc(self) -> Location:
        return UNKNOWN_LOCATION

    @property
    def users(self) -> list[Op]:
        """The op of each use, newest first as in MLIR, where this order shows in the output."""
        return [op for op, _ in reversed(self.uses)]

    @property
    def has_one_use(self) -> bool:
        return len(self.uses) == 1

    def defined_by(self, kind: type[OpT]) -> OpT | None:
        """The op of which it is a result, if that is of this class."""
        return self.op if isinstance(self.op, kind) else None

    def replace_all_uses_with(self, other: Value) -> None:
        if other is not self:
            for op, index in list(reversed(self.uses)):
                op.set_operand(index, other)


class OpResult(Value):
    __slots__ = ("index", "op")
    op: Op

    def __init__(self, type: Type, op: Op, index: int) -> None:
        self.type = type
        self.uses = {}
        self.op = op
        self.index = index

    @property
    def block(self) -> Block | None:
        return self.op.block

    @property
    def loc(self) -> Location:
        return self.op.loc


class BlockArgument(Value):
    __slots__ = ("index", "location", "owner")
    op = None

    def __init__(self, type: Type, owner: Block, index: int, location: Location) -> None:
        super().__init__(type)
        self.owner = owner
        self.index = index
        self.location = location

    @property
    def block(self) -> Block:
        return self.owner

    @property
    def loc(self) -> Location:
        return self.location


class Placeholder(Value):
    """Stands in for a value that does not exist yet, or no longer."""

    __slots__ = ()
    op = None


def owner_of(value: Value) -> Op:
    """The op of which it is a result or a region argument. It must stand in the IR."""
    owner = value.op or (value.block and value.block.parent)
    assert owner
    return owner


def types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    return tuple([value.type for value in values])
