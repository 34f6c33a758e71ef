"""How a driver, or whoever else keeps track of ops, hears of what a builder or rewriter does."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir.core import Block, Op, Value


class Listener:
    """This one ignores all that it hears."""

    def inserted(self, op: Op) -> None:
        """After a new op is put in place."""

    def moved(self, op: Op) -> None:
        """After an op has gone to another place."""

    def changed(self, op: Op) -> None:
        """After an op's own operands, properties or types have changed."""

    def replaced(self, op: Op, values: Sequence[Value]) -> None:
        """Before `values` take the place of the results of `op`, which is then erased."""

    def erased(self, op: Op) -> None:
        """Before an op is erased, and after the ops inside it."""


NOBODY = Listener()


class Recorder(Listener):
    """Lists the ops that are inserted, in that order."""

    def __init__(self) -> None:
        self.ops: list[Op] = []

    def inserted(self, op: Op) -> None:
        self.ops.append(op)


class Broadcast(Listener):
    """Tells each of several listeners, in their order."""

    def __init__(self, *listeners: Listener) -> None:
        self._listeners = listeners

    def inserted(self, op: Op) -> None:
        for listener in self._listeners:
            listener.inserted(op)

    def moved(self, op: Op) -> None:
        for listener in self._listeners:
            listener.moved(op)

    def changed(self, op: Op) -> None:
        for listener in self._listeners:
            listener.changed(op)

    def replaced(self, op: Op, values: Sequence[Value]) -> None:
        for listener in self._listeners:
            listener.replaced(op, values)

    def erased(self, op: Op) -> None:
        for listener in self._listeners:
            listener.erased(op)


def also_telling(own: Listener, other: Listener) -> Listener:
    """A driver's own listener, joined by its caller's."""
    return own if other is NOBODY else Broadcast(own, other)


def erase_block(block: Block, listener: Listener) -> None:
    """Erase a block whose ops may use each other in any order."""
    for op in reversed(block):
        for each in op.walk(post_order=True):
            listener.erased(each)
    block.erase()
