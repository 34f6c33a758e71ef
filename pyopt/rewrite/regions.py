"""Simplifies regions as a whole: unreachable blocks, dead values, identical blocks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from pyopt.interfaces.branches import Branch
from pyopt.interfaces.effects import is_removable
from pyopt.ir.core import Block, BlockArgument, Op, Region, Value
from pyopt.ir.dominance import depth_first_order
from pyopt.rewrite.block_merging import merge_identical_blocks
from pyopt.rewrite.listeners import NOBODY, Listener, erase_block


def simplify_regions(region: Region, *, merge_blocks: bool = True, listener: Listener = NOBODY) -> bool:
    """Simplify `region` and those inside it. Tells whether anything changed."""
    changed = erase_unreachable_blocks(region, listener)
    changed |= erase_dead_values(region, listener)
    if merge_blocks:
        for each in _regions_with_branches(region):
            while merge_identical_blocks(each, listener):
                changed = True
            for block in each:
                changed |= _drop_redundant_arguments(block)
    return changed


def _regions_with_branches(region: Region) -> list[Region]:
    found, pending = [], [region]
    while pending:
        region = pending.pop()
        if region.first is not region.last:
            found.append(region)
        for block in region:
            op = block.first
            while op:
                if op.regions:
                    pending += op.regions
                op = op.next
    return found


def erase_unreachable_blocks(region: Region, listener: Listener = NOBODY) -> bool:
    changed = False
    for each in _regions_with_branches(region):
        reachable = depth_first_order(each.entry) if each.first else {}
        for block in each:
            if block not in reachable:
                erase_block(block, listener)
                changed = True
    return changed


def erase_block_arguments(block: Block, dropped: Collection[BlockArgument]) -> None:
    """Remove arguments of `block`, and what each branch to it passes for them."""
    kept = [argument for argument in block.arguments if argument not in dropped]
    for branch, index in list(block.uses):
        assert isinstance(branch, Branch)
        passed = branch.successor_operands(index)
        branch.set_successor_operands(index, [passed[argument.index] for argument in kept])
    block.set_arguments(kept)


def erase_dead_values(region: Region, listener: Listener = NOBODY) -> bool:
    """Erase the ops and block arguments on which no effect depends, even if they use each other."""
    ops = region.walk()
    live_ops = {op for op in ops if not is_removable(op)}
    pending = [value for op in live_ops for value in _needed_operands(op)]
    regions = [region, *[inner for op in ops if op.regions for inner in op.regions]]
    blocks = [block for each in regions if each.first is not each.last for block in each if not block.is_entry]
    pending += [argument for block in blocks if _has_opaque_edge(block) for argument in block.arguments]
    live_arguments: set[Value] = set()
    while pending:
        value = pending.pop()
        if value.op:
            if value.op not in live_ops:
                live_ops.add(value.op)
                pending += value.op.operands
        elif isinstance(value, BlockArgument) and value not in live_arguments:
            live_arguments.add(value)
            edges = value.owner.uses
            pending += [op.successor_operands(index)[value.index] for op, index in edges if isinstance(op, Branch)]
    changed = False
    for block in blocks:
        if dead := {argument for argument in block.arguments if argument not in live_arguments}:
            erase_block_arguments(block, dead)
            changed = True
    for op in reversed(ops):
        if op not in live_ops:
            listener.erased(op)
            op.erase()
            changed = True
    return changed


def _needed_operands(op: Op) -> Collection[Value]:
    """The operands of a live op, less those that it merely passes to its successors."""
    if not isinstance(op, Branch):
        return op.operands
    needed = Counter(op.operands)
    for index in range(len(op.successors)):
        needed.subtract(op.successor_operands(index))
    return +needed


def _has_opaque_edge(block: Block) -> bool:
    return any(not isinstance(op, Branch) for op, _ in block.uses)


def _drop_redundant_arguments(block: Block) -> bool:
    """Replace each argument for which all branches pass the same value."""
    if _has_opaque_edge(block):
        return False
    dropped = set()
    for argument in block.arguments:
        values = {op.successor_operands(index)[argument.index] for op, index in block.uses if isinstance(op, Branch)}
        if len(values) == 1 and argument not in values:
            argument.replace_all_uses_with(values.pop())
            dropped.add(argument)
    if dropped:
        erase_block_arguments(block, dropped)
    return bool(dropped)
