"""Keeps one copy of each constant, at the top of the outermost region that may hold it."""

from __future__ import annotations

from pyopt.interfaces.constants import ConstantLike
from pyopt.ir.attributes import Attribute
from pyopt.ir.core import Block, Op
from pyopt.ir.locations import UNKNOWN_LOCATION
from pyopt.ir.types import Type
from pyopt.rewrite.rewriter import Rewriter


def hoisting_block(block: Block) -> Block:
    """Where the constants used in `block` belong."""
    while (owner := block.parent) and owner.block and owner.registered and not owner.isolated:
        block = owner.block
    assert block.region
    return block.region.entry


class ConstantPool:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._constants: dict[tuple[Block, str, Attribute, Type], Op] = {}
        self._pooled: set[Op] = set()

    def add(self, op: ConstantLike) -> Op:
        """Hoist `op`, or replace it with an equal constant. Gives the one that stays."""
        assert op.block
        home = hoisting_block(op.block)
        kept = self._constants.setdefault((home, op.dialect, op.constant, op.results[0].type), op)
        if kept is not op:
            self._rewriter.replace(op, kept.results)
            kept.loc = UNKNOWN_LOCATION
        elif op.block is not home or (op.previous and op.previous not in self._pooled):
            if op.block is not home:
                op.loc = UNKNOWN_LOCATION
            home.insert(op, home.first)
        self._pooled.add(kept)
        return kept
