"""Changes IR and tells its listener."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pyopt.ir.core import Block, CloneMap, Op, OpT, Region, Value
from pyopt.rewrite.builder import Builder


class Rewriter(Builder):
    """A builder that also replaces and erases ops, and tells the driver of each change."""

    @contextmanager
    def modifying(self, op: Op) -> Iterator[None]:
        """Wraps changes to an op's own operands, properties or types."""
        yield
        self.listener.changed(op)

    def replace_uses(self, old: Value, new: Value, where: Callable[[Op, int], bool] | None = None) -> None:
        """`where` selects uses by their op and operand position."""
        for user, index in list(reversed(old.uses)):
            if where is None or where(user, index):
                user.set_operand(index, new)
                self.listener.changed(user)

    def replace(self, op: Op, replacements: Value | Sequence[Value]) -> None:
        """Replace the results of `op`, and erase it."""
        values = (replacements,) if isinstance(replacements, Value) else replacements
        self.listener.replaced(op, values)
        for result, value in zip(op.results, values, strict=True):
            self.replace_uses(result, value)
        self.erase(op)

    def replace_with(self, op: Op, new: OpT) -> OpT:
        """Insert `new` and let it take the place of `op`."""
        self.replace(op, self.insert(new).results)
        return new

    def erase(self, op: Op) -> None:
        """Remove an op whose results are unused, with all inside it."""
        for region in reversed(op.regions):
            for block in reversed(list(region)):
                self.erase_block(block)
        self.listener.erased(op)
        if self.following is op:
            self.after(op)
        op.erase()

    def erase_block(self, block: Block) -> None:
        for op in reversed(block):
            self.erase(op)
        block.detach()

    def move(self, op: Op) -> None:
        """Move an existing op to where new ones go."""
        if op is self.following:
            self.after(op)
        else:
            self.current_block.insert(op, self.following)
        self.listener.moved(op)

    def inline_block(self, source: Block, before: Op, arguments: Sequence[Value] = ()) -> None:
        """Move the ops of `source` in front of `before`, with values for its arguments, and remove it."""
        assert before.block
        self._move_contents(source, before.block, before, arguments)

    def merge_blocks(self, source: Block, destination: Block, arguments: Sequence[Value] = ()) -> None:
        """Like `inline_block`, at the end of `destination`."""
        self._move_contents(source, destination, None, arguments)

    def _move_contents(self, source: Block, destination: Block, before: Op | None, arguments: Sequence[Value]) -> None:
        for argument, value in zip(source.arguments, arguments, strict=True):
            self.replace_uses(argument, value)
        for op in source:
            self.listener.moved(destination.insert(op, before))
        if self.block is source and self.following is None:
            self.block, self.following = destination, before
        source.detach()

    def split_block(self, first: Op) -> Block:
        """Move `first` and the ops after it to a new block, which follows their old one."""
        old = first.block
        assert old and old.region
        new = old.region.insert(Block(), old.next)
        op: Op | None = first
        while op:
            following = op.next
            self.listener.moved(new.insert(op))
            op = following
        return new

    def split_off_start(self, op: Op) -> Block:
        """A new block takes the place of that of `op`, with its arguments, its predecessors and the ops before `op`."""
        rest = op.block
        assert rest and rest.region
        start = rest.region.insert(Block(), rest)
        start.set_arguments(rest.arguments)
        rest.set_arguments(())
        for branch, position in list(rest.uses):
            branch.set_successor(position, start)
        while rest.first and rest.first is not op:
            start.insert(rest.first)
        return start

    def inline_region(self, source: Region, destination: Region, before: Block | None = None) -> None:
        """Move all blocks of `source`, by default to the end of `destination`."""
        for block in source:
            destination.insert(block, before)

    def clone_region(
        self, source: Region, destination: Region, before: Block | None = None, mapping: CloneMap | None = None
    ) -> None:
        mapping = {} if mapping is None else mapping
        source.clone_into(destination, mapping, before)
        for block in source:
            for op in mapping[block]:
                for inserted in op.walk():
                    self.listener.inserted(inserted)
