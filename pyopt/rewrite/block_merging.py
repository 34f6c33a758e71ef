"""Merges blocks that do the same, turning the values in which they differ into arguments."""

from __future__ import annotations

from pyopt.interfaces.branches import Branch
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.rewrite.listeners import Listener, erase_block


def merge_identical_blocks(region: Region, listener: Listener) -> bool:
    groups: dict[tuple[object, ...], list[Block]] = {}
    for block in region:
        if not block.is_entry and _is_self_contained(block):
            groups.setdefault(_shape(block), []).append(block)
    merged = [_merge(blocks, listener) for blocks in groups.values() if len(blocks) > 1]
    return any(merged)


def _defined_values(block: Block) -> list[Value]:
    return [*block.arguments, *(result for op in block for result in op.results)]


def _is_self_contained(block: Block) -> bool:
    if any(not region.is_empty for op in block for region in op.regions):
        return False
    return all(user.block is block for value in _defined_values(block) for user, _ in value.uses)


def _shape(block: Block) -> tuple[object, ...]:
    """All of the block but the identity of the values that come from outside it."""
    position = {value: index for index, value in enumerate(_defined_values(block))}
    ops = [
        (
            type(op),
            frozenset(op.properties.items()),
            frozenset(op.attributes.items()),
            tuple(position.get(value, value.type) for value in op.operands),
            types_of(op.results),
        )
        for op in block
    ]
    return block.successors, types_of(block.arguments), *ops


def _can_also_pass(op: Op, values: list[Value]) -> bool:
    """A branch of the llvm dialect, say, takes only LLVM's types."""
    lists = [field for field in op.schema.operands if field.arity == "variadic"]
    accepts = all(field.constraint.accepts(value.type) for field in lists for value in values)
    return isinstance(op, Branch) and not op.results and accepts


def _merge(blocks: list[Block], listener: Listener) -> bool:
    leader = blocks[0]
    # For each way in which the blocks' operands differ, the leader's uses that have it.
    differences: dict[tuple[Value, ...], list[tuple[Op, int]]] = {}
    for ops in zip(*blocks, strict=True):
        for index, values in enumerate(zip(*(op.operands for op in ops), strict=True)):
            if values[0].block is not leader and len(set(values)) > 1:
                differences.setdefault(values, []).append((ops[0], index))
    if differences:
        edges = [(number, op, index) for number, block in enumerate(blocks) for op, index in block.uses]
        if not all(_can_also_pass(op, [values[0] for values in differences]) for _, op, _ in edges):
            return False
        for values, uses in differences.items():
            argument = leader.add_argument(values[0].type, values[0].loc)
            for user, index in uses:
                user.set_operand(index, argument)
        for number, branch, index in edges:
            assert isinstance(branch, Branch)
            extra = [values[number] for values in differences]
            branch.set_successor_operands(index, [*branch.successor_operands(index), *extra])
    for block in blocks[1:]:
        for branch, index in list(reversed(block.uses)):
            branch.set_successor(index, leader)
        erase_block(block, listener)
    return True
