"""Turns each outermost cycle of blocks into an `scf.while` whose first region holds them all."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversions.cf_to_scf.edges import (
    Edge,
    Exits,
    Multiplexer,
    Supplies,
    block_like,
    builder_at_end,
    edges_from,
    edges_into,
    single_entry,
)
from pyopt.dialects import arith, func, scf, ub
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.dominance import DominatorTree, depth_first_order
from pyopt.ir.locations import Location
from pyopt.ir.types import I1, I32
from pyopt.rewrite.rewriter import Rewriter
from pyopt.support.graphs import components


def lift_cycles(entry: Block, supplies: Supplies, exits: Exits) -> list[Block]:
    """Gives the first block of each new loop, in which cycles may remain."""
    graph = {block: block.successors for block in depth_first_order(entry)}
    cycles = [blocks for blocks in components(graph) if len(blocks) > 1 or blocks[0] in blocks[0].successors]
    return [_Cycle(blocks, supplies).lift(exits) for blocks in cycles]


class _Cycle:
    def __init__(self, blocks: Sequence[Block], supplies: Supplies) -> None:
        self._blocks, self._supplies = dict.fromkeys(blocks), supplies
        self._entering = [
            edge for block in blocks for edge in edges_into(block) if edge.branch.block not in self._blocks
        ]
        entries = {edge.target for edge in self._entering}
        inner = [edge for block in blocks for edge in edges_from(block)]
        self._repeating = [edge for edge in inner if edge.target in entries]
        self._leaving = [edge for edge in inner if edge.target not in self._blocks]

    def lift(self, exits: Exits) -> Block:
        header, loc = self._entering[0].target, self._repeating[0].branch.loc
        if len(self._entering) > 1:
            header = single_entry(self._entering + self._repeating, self._supplies, header.terminator.loc)
        self._blocks[header] = None
        assert header.region
        outside = header.region.insert(Block(), header)
        latch = self._add_latch(header, outside, exits, loc)
        repeats, carried = latch.arguments[-1], list[Value](latch.arguments[: len(header.arguments)])
        body = Region(header, *[block for block in self._blocks if block is not header], latch)
        escaping = self._carry_out(body, [*self._blocks, latch], carried)

        for argument in block_like(header).arguments:
            outside.add_argument(argument.type, argument.loc)
        for edge in edges_into(header):
            edge.pass_also(map(self._supplies.poison, types_of(header.arguments[len(edge.values) :])))
            edge.lead_to(outside)
        b = builder_at_end(latch, loc)
        b.insert(scf.Condition(b.emit(arith.TruncI(repeats, I1)), carried))
        again = Region()
        b.insert(scf.Yield(b.add_block(again, types_of(carried)).arguments))
        b.at_start(outside)
        loop = b.insert(scf.While(outside.arguments, types_of(carried), body, again))
        for uses, result in zip(escaping, loop.results, strict=True):
            for user, index in uses:
                user.set_operand(index, result)
        return header

    def _add_latch(self, header: Block, outside: Block, exits: Exits, loc: Location) -> Block:
        """One block for all edges back and out; its last argument says which. `outside` goes on to where they led."""
        multiplexer = Multiplexer(self._repeating + self._leaving, self._supplies, loc, [I32])
        for edges, repeats in ((self._repeating, 1), (self._leaving, 0)):
            for edge in edges:
                multiplexer.take_over(edge, self._supplies.number(repeats))
        if self._leaving:
            multiplexer.dispatch(outside, excluded=[header])
        else:
            exits.combine(_end_unreached(outside, loc))
        return multiplexer.block

    def _carry_out(self, body: Region, blocks: list[Block], carried: list[Value]) -> list[list[tuple[Op, int]]]:
        """Add to `carried` what is used after the loop. Gives those uses for each carried value."""

        def uses_outside(value: Value) -> list[tuple[Op, int]]:
            return [use for use in value.uses if not body.contains(use[0].region)]

        escaping, tree, latch = list(map(uses_outside, carried)), DominatorTree(body), blocks[-1]
        defined = [(block, value) for block in blocks for value in _values_of(block) if value not in carried]
        for block, value in defined:
            if uses := uses_outside(value):
                escaping.append(uses)
                body.entry.add_argument(value.type, value.loc)
                edges = [] if block is latch else edges_into(latch)
                carried.append(self._at_latch(value, edges, tree))
        return escaping

    def _at_latch(self, value: Value, edges: list[Edge], tree: DominatorTree) -> Value:
        """It is poison on the ways that go around its definition."""
        assert value.block
        has_value = [edge.branch.block is not None and tree.dominates(value.block, edge.branch.block) for edge in edges]
        if all(has_value):
            return value
        for edge, has_it in zip(edges, has_value, strict=True):
            edge.pass_also([value if has_it else self._supplies.poison(value.type)])
        return edges[0].target.add_argument(value.type, value.loc)


def _values_of(block: Block) -> list[Value]:
    return [*block.arguments, *[result for op in block for result in op.results]]


def _end_unreached(block: Block, loc: Location) -> Op:
    """A terminator for after a loop that never ends."""
    b = Rewriter(loc)
    b.at_end(block)
    if isinstance(function := block.parent, func.Func):
        return b.insert(func.Return([b.emit(ub.Poison(type)) for type in function.result_types]))
    assert block.parent
    raise block.parent.plain_error(f"Cannot create unreachable terminator for '{block.parent.name}'")
