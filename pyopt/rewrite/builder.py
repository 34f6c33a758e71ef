"""Inserts ops at a movable place."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Self

from pyopt.ir.core import Block, CloneMap, Op, OpT, Region, Value
from pyopt.ir.locations import UNKNOWN_LOCATION, Location
from pyopt.ir.types import Type
from pyopt.rewrite.folding import fold_fully
from pyopt.rewrite.listeners import NOBODY, Listener


class SavedPlace:
    """Used in a `with`, it takes the builder back to where it was."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._place = builder.block, builder.following

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        self._builder.block, self._builder.following = self._place


class Builder:
    """New ops go before `following` or, if that is None, at the end of `block`; they get the location `loc`.

    `before`, `after`, `at_start` and `at_end` move that place: for good, or for the length of a `with`.
    Insert an op before filling its regions, so that the `listener` hears of their contents.
    """

    def __init__(self, loc: Location = UNKNOWN_LOCATION, *, listener: Listener = NOBODY) -> None:
        self.loc = loc
        self.listener = listener
        self.block: Block | None = None
        self.following: Op | None = None

    @classmethod
    def preceding(cls, op: Op) -> Self:
        """A builder that inserts before `op`, with its location."""
        builder = cls(op.loc)
        builder.before(op)
        return builder

    def _move(self, block: Block | None, following: Op | None) -> SavedPlace:
        saved = SavedPlace(self)
        self.block, self.following = block, following
        return saved

    def before(self, op: Op) -> SavedPlace:
        return self._move(op.block, op)

    def after(self, op: Op) -> SavedPlace:
        return self._move(op.block, op.next)

    def at_start(self, block: Block) -> SavedPlace:
        return self._move(block, block.first)

    def at_end(self, block: Block) -> SavedPlace:
        return self._move(block, None)

    def after_value(self, value: Value) -> SavedPlace:
        """Just after its definition."""
        assert value.block
        return self.after(value.op) if value.op else self.at_start(value.block)

    @property
    def current_block(self) -> Block:
        block = self.following.block if self.following else self.block
        assert block, "the builder has no place to insert at"
        return block

    def _place(self, op: Op) -> None:
        if op.loc is UNKNOWN_LOCATION:
            op.loc = self.loc
            for region in op.regions:
                self._locate_skeleton(region)
        self.current_block.insert(op, self.following)

    def _locate_skeleton(self, region: Region) -> None:
        for argument in region.arguments:
            if argument.location is UNKNOWN_LOCATION:
                argument.location = self.loc
        if region.first and (last := region.first.last) and last.loc is UNKNOWN_LOCATION:
            last.loc = self.loc

    def insert(self, op: OpT) -> OpT:
        """Put `op` at the builder's place, and give it back."""
        self._place(op)
        self.listener.inserted(op)
        return op

    def emit(self, op: Op) -> Value:
        """Insert an op and give its one result."""
        (result,) = self.insert(op).results
        return result

    def fold(self, op: Op) -> Value:
        """Like `emit`, but if the op folds, give what it folds to instead."""
        (result,) = self.fold_results(op)
        return result

    def fold_results(self, op: Op) -> Sequence[Value]:
        self._place(op)
        folded = fold_fully(op)
        if not isinstance(folded, tuple):
            self.listener.inserted(op)
            return op.results
        op.erase()
        values, constants = folded
        for constant in constants:
            self.insert(constant)
        return values

    def clone(self, op: OpT, mapping: CloneMap | None = None) -> OpT:
        """Insert a copy of `op`."""
        copy = op.clone(mapping)
        self.current_block.insert(copy, self.following)
        for inserted in copy.walk():
            self.listener.inserted(inserted)
        return copy

    def add_block(self, region: Region, argument_types: Iterable[Type] = (), before: Block | None = None) -> Block:
        """Add a block, by default at the end of `region`, and go on inserting in it."""
        block = region.insert(Block(argument_types, self.loc), before)
        self.at_end(block)
        return block
