"""Reroutes the edges between blocks, so that several places to go become one block and a number."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pyopt.dialects import arith, cf, ub
from pyopt.interfaces.branches import Branch
from pyopt.ir.core import Block, Op, Region, Value, types_of
from pyopt.ir.locations import Location
from pyopt.ir.types import I32, Type
from pyopt.rewrite.builder import Builder


class Edge(NamedTuple):
    branch: Branch
    position: int

    @property
    def target(self) -> Block:
        return self.branch.successors[self.position]

    @property
    def values(self) -> Sequence[Value]:
        return self.branch.successor_operands(self.position)

    def pass_also(self, values: Iterable[Value]) -> None:
        self.branch.set_successor_operands(self.position, [*self.values, *values])

    def lead_to(self, block: Block) -> None:
        self.branch.set_successor(self.position, block)


def edges_from(block: Block) -> list[Edge]:
    last = block.last
    return [Edge(last, position) for position in range(len(last.successors))] if isinstance(last, Branch) else []


def edges_into(block: Block) -> list[Edge]:
    """The newest first."""
    return [Edge(branch, position) for branch, position in reversed(block.uses) if isinstance(branch, Branch)]


def block_like(*blocks: Block) -> Block:
    """A detached block with the arguments of all these."""
    new = Block()
    for argument in [argument for block in blocks for argument in block.arguments]:
        new.add_argument(argument.type, argument.loc)
    return new


def builder_at_end(block: Block, loc: Location) -> Builder:
    b = Builder(loc)
    b.at_end(block)
    return b


class Supplies:
    """The numbers and poison values of a region, each made once, at its start."""

    def __init__(self, region: Region) -> None:
        self._entry = region.entry
        self._made: dict[int | Type, Value] = {}

    def number(self, number: int) -> Value:
        return self._made.get(number) or self._make(number, arith.Constant.of(number, I32))

    def poison(self, type: Type) -> Value:
        return self._made.get(type) or self._make(type, ub.Poison(type))

    def _make(self, key: int | Type, op: Op) -> Value:
        assert self._entry.parent
        op.loc = self._entry.parent.loc
        self._made[key] = self._entry.insert(op, self._entry.first).results[0]
        return self._made[key]


class Multiplexer:
    """A `block` that takes the arguments of all its targets, the number of the one that is meant, and any extras."""

    def __init__(self, edges: Sequence[Edge], supplies: Supplies, loc: Location, extras: Sequence[Type] = ()) -> None:
        self._supplies, self._loc = supplies, loc
        self._numbers = {target: number for number, target in enumerate(dict.fromkeys(edge.target for edge in edges))}
        first = edges[0].target
        assert first.region
        self.block = first.region.insert(block_like(*self._numbers), first.next)
        arguments = iter(self.block.arguments)
        self._shares = {target: [next(arguments) for _ in target.arguments] for target in self._numbers}
        if len(self._numbers) > 1 or extras:
            supplies.number(0)
        self._selector = self.block.add_argument(I32, loc) if len(self._numbers) > 1 else None
        for type in extras:
            self.block.add_argument(type, loc)

    def take_over(self, edge: Edge, *extras: Value) -> None:
        values: list[Value] = []
        for target, share in self._shares.items():
            values += edge.values if target is edge.target else map(self._supplies.poison, types_of(share))
        if self._selector:
            values.append(self._supplies.number(self._numbers[edge.target]))
        edge.lead_to(self.block)
        edge.branch.set_successor_operands(edge.position, [*values, *extras])

    def dispatch(self, at_end_of: Block, excluded: Collection[Block] = ()) -> None:
        *cases, default = [target for target in self._numbers if target not in excluded]
        flag = self._selector if self._selector and cases else self._supplies.number(0)
        values = cf.case_values_attribute([self._numbers[target] for target in cases], flag)
        switch = cf.Switch(flag, default, self._shares[default], values, cases, [self._shares[each] for each in cases])
        builder_at_end(at_end_of, self._loc).insert(switch)


def single_entry(edges: Sequence[Edge], supplies: Supplies, loc: Location) -> Block:
    """Lead all `edges` through one new block."""
    multiplexer = Multiplexer(edges, supplies, loc)
    for edge in edges:
        multiplexer.take_over(edge)
    multiplexer.dispatch(multiplexer.block)
    return multiplexer.block


class Exits:
    """Gives a region one block for each kind of op that leaves it."""

    def __init__(self, region: Region, supplies: Supplies) -> None:
        self._region, self._supplies = region, supplies
        self._blocks: dict[object, Block] = {}

    def combine(self, op: Op) -> None:
        kind = op.name, types_of(op.operands), frozenset({**op.properties, **op.attributes}.items())
        if kind not in self._blocks:
            block = self._blocks[kind] = self._region.insert(Block(types_of(op.operands), op.loc))
            block.insert(op.clone()).set_operands(block.arguments)
        Builder.preceding(op).insert(cf.Switch(self._supplies.number(0), self._blocks[kind], op.operands))
        op.erase()
