"""Dominance between blocks, ops and values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cmp_to_key
from typing import Any, Protocol, TypeVar

from pyopt.ir.core import Block, Op, Region, Value


class _HasSuccessors(Protocol):
    @property
    def successors(self) -> Sequence[Any]: ...


BlockT = TypeVar("BlockT", bound=_HasSuccessors)


def in_block_order(ops: Iterable[Op]) -> list[Op]:
    """Ops of one block, from the first to the last."""

    def compare(first: Op, second: Op) -> int:
        return -1 if first.is_before(second) else 1

    return sorted(ops, key=cmp_to_key(compare))


def reverse_post_order(entry: BlockT) -> list[BlockT]:
    """The blocks reachable from `entry`, each before its successors except along back edges."""
    order, seen = [], {entry}
    stack = [(entry, iter(entry.successors))]
    while stack:
        _, successors = stack[-1]
        following = next((successor for successor in successors if successor not in seen), None)
        if following is None:
            order.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, iter(following.successors)))
    return order[::-1]


def in_dominance_order(region: Region) -> list[Block]:
    """Each block after those that dominate it. Those that cannot be reached come last."""
    order: dict[Block, None] = {}
    for block in region:
        if block not in order:
            order.update(dict.fromkeys(reverse_post_order(block)))
    return list(order)


def depth_first_order(entry: Block) -> dict[Block, Block | None]:
    """The blocks reachable from `entry` in preorder, each with its parent in the search tree."""
    parents: dict[Block, Block | None] = {}
    stack: list[tuple[Block, Block | None]] = [(entry, None)]
    while stack:
        block, parent = stack.pop()
        if block not in parents:
            parents[block] = parent
            stack += [(successor, block) for successor in reversed(block.successors)]
    return parents


def _immediate_dominators(entry: Block) -> dict[Block, Block]:
    """Semi-NCA (Georgiadis), on preorder numbers. The result is in preorder."""
    tree = depth_first_order(entry)
    blocks = list(tree)
    number = {block: index for index, block in enumerate(blocks)}
    dominator = [number[parent] if parent else 0 for parent in tree.values()]
    ancestor, semi, best = list(dominator), list(range(len(blocks))), list(range(len(blocks)))

    def lowest_semi(node: int, first_linked: int) -> int:
        path = []
        top = node
        while ancestor[top] >= first_linked:
            path.append(top)
            top = ancestor[top]
        for step in reversed(path):
            if semi[best[top]] < semi[best[step]]:
                best[step] = best[top]
            ancestor[step], top = ancestor[top], step
        return semi[best[node]]

    for node in range(len(blocks) - 1, 0, -1):
        sources = [number[source] for source in blocks[node].predecessors if source in number]
        semi[node] = min(dominator[node], *[lowest_semi(source, node + 1) for source in sources])
    for node in range(1, len(blocks)):
        while dominator[node] > semi[node]:
            dominator[node] = dominator[dominator[node]]
    return {blocks[node]: blocks[dominator[node]] for node in range(1, len(blocks))}


class DominatorTree:
    """The dominator tree of the reachable blocks of one region."""

    def __init__(self, region: Region) -> None:
        self.root = region.entry
        self.parent = _immediate_dominators(self.root)
        self.children: dict[Block, list[Block]] = {self.root: []}
        self.level = {self.root: 0}
        for block, parent in self.parent.items():
            self.children[block] = []
            self.children[parent].append(block)
            self.level[block] = self.level[parent] + 1
        #: Each block's number in a preorder of the tree; its subtree takes the next `_size` numbers.
        self.number: dict[Block, int] = {}
        pending = [self.root]
        while pending:
            block = pending.pop()
            self.number[block] = len(self.number)
            pending += reversed(self.children[block])
        self._size = dict.fromkeys(self.number, 1)
        for block in reversed(self.parent):
            self._size[self.parent[block]] += self._size[block]

    def is_reachable(self, block: Block) -> bool:
        return block in self.number

    def dominates(self, first: Block, second: Block) -> bool:
        """Every block dominates itself, and every unreachable block."""
        if second not in self.number:
            return True
        return first in self.number and 0 <= self.number[second] - self.number[first] < self._size[first]


def has_ssa_dominance(region: Region) -> bool:
    """False for a graph region, where order within the block means nothing."""
    return not (region.op and region.op.graph_regions and region.has_one_block)


class Dominance:
    """Answers questions across regions. It is stale once a branch or block has changed."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree] = {}

    def tree(self, region: Region) -> DominatorTree:
        if region not in self._trees:
            self._trees[region] = DominatorTree(region)
        return self._trees[region]

    def is_reachable(self, block: Block) -> bool:
        return block.is_entry or (block.region is not None and self.tree(block.region).is_reachable(block))

    def is_available(self, value: Value, user: Op) -> bool:
        """Whether `user` may have `value` as an operand."""
        return self._comes_first(value.block, value.op, user, enclosing=False)

    def properly_dominates(self, first: Op, second: Op) -> bool:
        """An op dominates the ops inside it."""
        return first is not second and self._comes_first(first.block, first, second, enclosing=True)

    def _comes_first(self, block: Block | None, op: Op | None, later: Op, enclosing: bool) -> bool:
        region = block and block.region
        peer: Op | None = later
        while peer and peer.region is not region:
            peer = peer.parent
        if not (block and region and peer and peer.block):
            return False
        if peer.block is not block:
            return self.tree(region).dominates(block, peer.block)
        if op is None or not has_ssa_dominance(region):
            return True
        return enclosing if peer is op else op.is_before(peer)
