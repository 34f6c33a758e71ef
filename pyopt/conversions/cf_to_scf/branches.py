"""Turns the branch that ends a block of a graph without cycles into an `scf.if` or `scf.index_switch`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from pyopt.conversions.cf_to_scf.edges import (
    Edge,
    Supplies,
    block_like,
    builder_at_end,
    edges_from,
    edges_into,
    single_entry,
)
from pyopt.dialects import arith, cf, scf
from pyopt.ir.attributes import to_signed, to_unsigned
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.types import INDEX, Type
from pyopt.rewrite.builder import Builder


def lift_branch(entry: Block, supplies: Supplies) -> list[Block]:
    """Gives the blocks whose branches are to be lifted next."""
    edges = edges_from(entry)
    if not edges:
        return []
    if len(edges) == 1:
        _absorb(entry, edges[0].target, edges[0].values)
        return [entry]
    arms = [_dominated_by(edge) for edge in edges]
    onward, exiting = _ways_out(edges, arms)
    if len(onward) == len(exiting):
        # Each arm leaves the region by an op of another kind.
        return list(entry.successors)
    join = onward[0].target
    if exiting or any(edge.target is not join for edge in onward):
        join = single_entry(onward, supplies, onward[0].branch.loc)
    if exiting:
        return [entry]
    regions = [_region_of(edge, arm, join) for edge, arm in zip(edges, arms, strict=True)]
    choice = _choice(entry.terminator, types_of(join.arguments), regions)
    _absorb(entry, join, choice.results)
    return [*[arm[0] for arm in arms if arm], entry]


def _absorb(block: Block, following: Block, arguments: Sequence[Value]) -> None:
    block.terminator.erase()
    for argument, value in zip(following.arguments, arguments, strict=True):
        argument.replace_all_uses_with(value)
    for op in following:
        block.insert(op)
    following.detach()


def _dominated_by(edge: Edge) -> list[Block]:
    """The blocks that only this edge leads to, in the preorder of their dominator tree."""
    first = edge.target
    if len(first.uses) > 1:
        return []
    parents: dict[Block, Block] = {}
    depths, arrivals, ready = {first: 0}, Counter[Block](), [first]
    for block in ready:
        for successor in block.successors:
            parent, other = parents.get(successor, block), block
            while parent is not other:
                parent, other = (parents[parent], other) if depths[parent] > depths[other] else (parent, parents[other])
            parents[successor] = parent
            arrivals[successor] += 1
            if arrivals[successor] == len(successor.uses):
                depths[successor] = depths[parent] + 1
                ready.append(successor)
    children: defaultdict[Block, list[Block]] = defaultdict(list)
    for block in _preorder(first, {block: [each for each in block.successors if each in depths] for block in ready})[
        1:
    ]:
        children[parents[block]].append(block)
    return _preorder(first, children)


def _preorder(first: Block, graph: dict[Block, list[Block]]) -> list[Block]:
    seen: dict[Block, None] = {}
    pending = [first]
    while pending:
        if (block := pending.pop()) not in seen:
            seen[block] = None
            pending += reversed(graph[block])
    return list(seen)


def _ways_out(edges: list[Edge], arms: list[list[Block]]) -> tuple[list[Edge], list[Edge]]:
    """The edges at which the arms end, and those among them that lead to a block which leaves the region."""
    inside = {block for arm in arms for block in arm}
    onward: list[Edge] = []
    exiting: list[Edge] = []
    for edge, arm in zip(edges, arms, strict=True):
        if not arm:
            onward.append(edge)
        for block in arm:
            if block.successors:
                onward += [each for each in edges_from(block) if each.target not in inside]
            else:
                onward += edges_into(block)
                exiting += edges_into(block)
    return onward, exiting


def _region_of(edge: Edge, arm: list[Block], join: Block) -> Region:
    """The blocks of `arm`, of which one yields what they passed to `join`."""
    if not arm:
        region = Region(Block())
        builder_at_end(region.entry, edge.branch.loc).insert(scf.Yield(edge.values))
        return region
    for argument, value in zip(arm[0].arguments, edge.values, strict=True):
        argument.replace_all_uses_with(value)
    arm[0].set_arguments(())
    region = Region(*arm)
    ends = [each for block in arm for each in edges_from(block) if each.target is join]
    if len(ends) == 1:
        Builder.preceding(ends[0].branch).insert(scf.Yield(ends[0].values))
        ends[0].branch.erase()
        return region
    last = region.insert(block_like(join))
    builder_at_end(last, edge.branch.loc).insert(scf.Yield(last.arguments))
    for each in ends:
        each.lead_to(last)
    return region


def _choice(branch: Op, types: Sequence[Type], regions: list[Region]) -> Op:
    b = Builder.preceding(branch)
    if isinstance(branch, cf.CondBr):
        return b.insert(scf.If(branch.condition, types, *regions))
    assert isinstance(branch, cf.Switch)
    width = arith.element_bits(branch.flag.type)
    numbers = branch.case_values.numbers if branch.case_values else ()
    cases = tuple(to_signed(to_unsigned(number, width), 64) for number in numbers)
    return b.insert(
        scf.IndexSwitch(b.emit(arith.IndexCastUI(branch.flag, INDEX)), cases, types, regions[0], regions[1:])
    )
